-- What a query means, and its type.
SET jit = off; -- A disabled scan costs enough to be compiled.
\pset format unaligned
\pset tuples_only on
SET client_min_messages = warning;
SET enable_seqscan = off;

-- Text that people expect to find, or not.
CREATE TEMP TABLE expectations AS
SELECT body, analyzer, query, query = ANY (found) AS is_found
FROM (VALUES
    ('see www.sample.org/a/chart.png', 'standard', '{sample, chart.png}'::text[], '{chart.org}'::text[]),
    ('mail ann@sample.org', 'standard', '{sample, ann@sample.org}', '{}'),
    ('from 192.168.4.79', 'standard', '{192.168.4.79}', '{192.168.79.4}'),
    ('host europe-dev-west', 'standard', '{dev-west}', '{west-dev}'),
    ('order 1234-5678', 'standard', '{1234-5678}', '{}'),
    ('learning C++', 'standard', '{c++}', '{c#}'),
    ('Große Straße campaña Işık １０', 'standard', '{strasse, campana, ışık, 10}', '{}'),
    ('我喜欢水果', 'standard', '{果, 水果, 欢水, 我}', '{果水}'),
    ('水果，汁 3月份', 'standard', '{3月, 汁}', '{水果汁, 果汁}'),
    ('繁體中文', 'standard, simplified', '{繁体}', '{}'),
    ('酒店的早餐很好', 'chinese', '{酒店早餐}', '{\"酒店早餐\"}'),
    ('exit code -12 from build --verbose', 'standard', '{code -12, build --verbose}', '{code -build}'),
    ('at Dispatcher.read(Dispatcher.java:43)', 'standard', '{at Dispatcher.read(Dispatcher.java:43)}', '{}'),
    ('ripe 🍐', 'standard', '{🍐}', '{ripe -🍐}'),
    (repeat('0123abcd', 8), 'standard', ARRAY[repeat('0123abcd', 8)], ARRAY[repeat('0123abcd', 5)]),
    ('[code]x[/code] <p>if a < b</p>', 'standard, html, bbcode', '{x, b}', '{code, p}'),
    ('running theories of mind', 'english, stopwords',
        '{runs, running*, the*, runing~, \"theory in mind\", mind -the}', '{\"theory mind\", of}'),
    ('call obj.getUserName now', 'camel',
        '{user, getusername, GETUSERNAME, getUsername, userName, get_user_name, obj.getusername, getusern*}',
        '{nameUser, getuser}'),
    ('getusername', 'camel', '{getUserName, getUser*}', '{user}'),
    ('Hello x--y', 'whitespace', '{(Hello), \"Hello x--y\", x-*}', '{hello, x}')
) cases (body, analyzer, found, not_found), unnest(found || not_found) query;
SELECT count(*), string_agg(query, ', ') FILTER (WHERE body @@@ invidx_query(query, analyzer => analyzer) <> is_found)
FROM expectations;

-- The same through the column's index, with each text in a segment and in the buffer.
CREATE FUNCTION pg_temp.surprises(name text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    CREATE TEMP TABLE texts AS SELECT DISTINCT body FROM expectations;
    EXECUTE format('CREATE INDEX texts_index ON texts USING invidx (body) WITH (analyzer = %L)', name);
    INSERT INTO texts TABLE texts;
    RETURN QUERY SELECT query FROM expectations e WHERE analyzer = name
        AND (SELECT count(*) FROM texts t WHERE t.body @@@ query AND t.body = e.body) <> 2 * is_found::int;
    ASSERT pg_stat_get_xact_numscans('texts_index'::text::regclass) > 0;
    DROP TABLE texts;
END $$;
SELECT pg_temp.surprises(analyzer) FROM (SELECT DISTINCT analyzer FROM expectations) analyzers;

CREATE TEMP TABLE docs (id serial, body text);
INSERT INTO docs (body) VALUES ('a b'), ('b a'), ('a c'), ('c'), ('cat or cut'), ('酒店早餐'), ('早餐'), (''), (NULL),
    ('my dataframe join'), ('my data frame join'), ('frame data');
CREATE INDEX ON docs USING invidx (body);

-- The matches, which must be the same without the index and with it.
CREATE FUNCTION pg_temp.hits(query invidxquery) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE
    by_rows int[] := ARRAY(SELECT id FROM docs WHERE (body @@@ query)::int = 1 ORDER BY id);
BEGIN
    ASSERT by_rows = ARRAY(SELECT id FROM docs WHERE body @@@ query ORDER BY id);
    RETURN by_rows;
END $$;

SELECT query, pg_temp.hits(invidx_query(query)) AS "all", pg_temp.hits(invidx_query(query, 'any')) AS "any",
    pg_temp.hits(invidx_query(query, 'phrase')) AS phrase, pg_temp.hits(invidx_query(query, operators => false)) AS plain
FROM unnest(ARRAY[
    'a b', '"a b"', '“b a', 'a-b', 'a b OR c', 'a AND b c', '(a b) OR c', 'cat or cut', 'a -b', 'a NOT b', '-a', 'NOT NOT a',
    'a -"a b"', 'a -(b OR c)', 'c OR -a', 'a --b', 'c*', '"a c*"', '"cat o"*', 'c*t', 'cta~', 'ct~', '酒店早餐', '早餐 -店早餐',
    '餐*', 'OR', 'a OR', 'AND a NOT', '((a) b', 'a) b', '(a(x) OR c)', '', '"" () * ~ -']) query;

SELECT query, pg_temp.hits(invidx_query(query, synonyms => '[["dataframe", "data frame"], ["b", "C", ""]]'))
FROM unnest(ARRAY['dataframe', 'data frame', '"data frame"', '"my dataframe join"', '"my data frame join"', 'data',
    'join -dataframe', '"a b"', 'a c']) query;

INSERT INTO docs (body) VALUES ('read.csv(file) from 10.0.0.1'), ('file: csv read, 1.0.0.10'), ('attempt_0011_m_000003'),
    ('attempt_0012_m_000003 m_0011'), ('regression'), ('regerssoin'), ('digression'), ('x -12 --verbose'), ('x');
SELECT query, pg_temp.hits(invidx_query(query)) FROM unnest(ARRAY[
    'read.csv(file)', '10.0.0.1', 'attempt_0011_m*', 'attempt_001*', 'regress*', 'regresion~', 'regression~', 'reg~ression',
    'x -12', 'x --verbose', 'x -verbose', '早餐~', 'attempt*, 0012', 'regresion~?!', 'regress.*', '*.']) query;

-- A repeat counts in a score only in a long query for any word.
SELECT match, words, round((SELECT invidx_score(body, query) FROM docs WHERE body @@@ query ORDER BY 1 DESC LIMIT 1)::numeric
    / invidx_score(body, 'cut')::numeric, 3), round((invidx_score(body, query) / invidx_score(body, 'cut'))::numeric, 3)
FROM docs, unnest('{all, any}'::text[]) match, unnest('{16, 17}'::int[]) words, invidx_query(repeat('cut ', words), match) query
WHERE id = 5 ORDER BY 1, 2;

-- A phrase never crosses from one element to the next, even over a stop word.
SELECT ARRAY['cats', NULL, 'dogs'] @@@ query, '{"cats": ["cats", 1, "dogs"], "key": 2}'::jsonb @@@ query
FROM unnest(ARRAY['cats dogs', '"cats dogs"', '"cats and dogs"', 'key OR 2']) typed,
    invidx_query(typed, analyzer => 'english, stopwords') query;

-- A pasted line may open tags that its row closes later, or never.
SELECT line, bool_and(('first' || E'\n' || line || rest) @@@ query), bool_or('x y' @@@ query)
FROM unnest(ARRAY['[code]x <- z', 'see [QUOTE=Ann Lee;12]x y', '[b][i]z[/b] x', '[list]水果', 'x[i] y', 'x [foo] y']) line,
    unnest(ARRAY['', E'\n[/code][/quote][/list]']) rest, unnest('{all, phrase}'::text[]) match,
    invidx_query(line, match, false, 'bbcode') query
GROUP BY 1 ORDER BY 1;
SELECT E'[b]title\nend[/b]' @@@ invidx_query('[b]title', 'phrase', analyzer => 'bbcode'),
    'a [code] tag' @@@ invidx_query('[code]', 'phrase', analyzer => 'bbcode');

-- The type
CREATE TEMP TABLE saved (query invidxquery);
INSERT INTO saved VALUES ('a "b'), (invidx_query('a\"b', 'any', false, 'html,english', '[["a", "b"]]')),
    (invidx_query('{"invidx_query": 1')), ('{"invidx_query": "a b", "only_term": 1, "statistics": [[9, 20, 3, 4]]}'),
    (invidx_query('a', NULL, NULL)), (invidx_query(NULL));
SELECT query, query::text::invidxquery::text = query::text, pg_temp.hits(query) FROM saved;
SELECT _invidx_query_send('a b');
SELECT invidx_query('a', 'most');
SELECT invidx_query('a', synonyms => '["a", "b"]');
SELECT '{"invidx_query": "a", "colour": 1}'::invidxquery;
SELECT '{"invidx_query": "a", "statistics": [[1, 1]]}'::invidxquery;
SELECT '{"invidx_query": "a", "only_term": 1}'::invidxquery;

-- At each limit, then past it.
SELECT pg_temp.hits(invidx_query(query)) FROM unnest(ARRAY[
    rpad('c', 65536), repeat('c ', 4096), repeat('(', 64) || 'c', repeat('NOT ', 16000) || 'c']) query;
SELECT invidx_query(rpad('c', 65537));
SELECT invidx_query(repeat('c ', 4097));
SELECT invidx_query(repeat('(', 65));
SELECT invidx_query(repeat('a ', 40), 'phrase', synonyms => '[["a", "b c"]]');
SELECT pg_temp.hits(invidx_query(string_agg(i::text, ' OR ') || ' OR cut')) FROM generate_series(100, 4194) i;
SELECT count(*) FROM docs WHERE body @@@ repeat('c ', 4097);
DROP TABLE expectations, docs, saved;
