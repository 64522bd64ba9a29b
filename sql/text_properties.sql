-- Properties of searches and highlights, on random texts.  Each gives its cases and its failures.
SET jit = off; -- A disabled scan costs enough to be compiled.
\pset format unaligned
\pset tuples_only on
SET client_min_messages = warning;
SET enable_seqscan = off;
SELECT setseed(0.5);
CREATE FUNCTION pg_temp.random_text(pieces text[], length int) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(pieces[1 + floor(random() * cardinality(pieces))], '') FROM generate_series(1, length) $$;

CREATE TEMP TABLE lines AS SELECT pg_temp.random_text(ARRAY[
    ' ', ' ', ' ', 'the', 'Running', 'getUser', 'c', '++', '9', 'OR', 'NOT', '-', '"', '(', ')', '*', '~', '.', '&', '<', '''',
    '&amp;', '<a href="x y">', '</b>', 'ß', U&'e\0301', '½', '水', '果', '酒店', '體', 'ｶﾞ', 'น้ำ', '👍🏽', U&'\00AD'], 1 + i % 25) AS line
FROM generate_series(1, 300) i;
CREATE TEMP VIEW cases AS SELECT line, E'first 行\n' || line || E'\n行 last' AS body, analyzer
FROM lines, unnest(ARRAY['standard', 'whitespace', 'english, stopwords, camel', 'chinese, html']) analyzer;

-- A line pasted from a row finds that row.
SELECT count(*) > 2000, count(*) FILTER (WHERE NOT body @@@ invidx_query(line, match, false, analyzer))
FROM cases, unnest(ARRAY['all', 'phrase']) match WHERE EXISTS (SELECT FROM invidx_words(line, analyzer));

-- An index finds the same rows as the row matcher, for any line taken as a query.
CREATE FUNCTION pg_temp.disagreements(name text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    result bigint;
BEGIN
    CREATE TEMP TABLE bodies AS SELECT body FROM cases WHERE analyzer = name;
    EXECUTE format('CREATE INDEX bodies_index ON bodies USING invidx (body) WITH (analyzer = %L)', name);
    SELECT count(*) INTO result
    FROM lines, LATERAL (VALUES (invidx_query(line, 'phrase')), (invidx_query(left(line, 9), 'any'))) queries (query)
    WHERE ARRAY(SELECT ctid FROM bodies WHERE body @@@ query ORDER BY 1)
        <> ARRAY(SELECT ctid FROM bodies WHERE (body @@@ query)::int = 1 ORDER BY 1);
    ASSERT pg_stat_get_xact_numscans('bodies_index'::text::regclass) > 0;
    DROP TABLE bodies;
    RETURN result;
END $$;
SELECT sum(pg_temp.disagreements(analyzer)) FROM (SELECT DISTINCT analyzer FROM cases) analyzers;

-- Any line is a query.  Without tags and escapes, a highlight is the text and a snippet part of it.
CREATE FUNCTION pg_temp.plain(html text) RETURNS text LANGUAGE sql AS $$
    SELECT replace(replace(replace(replace(replace(regexp_replace(html, '</?mark>', '', 'g'),
        '&lt;', '<'), '&gt;', '>'), '&quot;', '"'), '&#39;', ''''), '&amp;', '&') $$;
SELECT count(*) FILTER (WHERE highlight LIKE '%<mark>%') > 900,
    count(*) FILTER (WHERE pg_temp.plain(highlight) <> body OR highlight !~ '^([^<>]|<mark>[^<>]+</mark>)*$'),
    count(*) FILTER (WHERE strpos(body, snippet) = 0 OR length(snippet) NOT BETWEEN 1 AND 15)
FROM cases, invidx_query(line, 'any', analyzer => analyzer) query, invidx_highlight(body, query) highlight,
    pg_temp.plain(invidx_snippet(body, query, max_chars => 15)) snippet;

-- A stretch of text without spaces finds the rows that hold it, and just that stretch is marked.
CREATE TEMP TABLE han AS
SELECT pg_temp.random_text('{水,果,汁,𠀀,か,한,ก,่,水,果,，,a}', 1 + i % 12) AS body FROM generate_series(1, 200) i;
CREATE TEMP TABLE stretches AS
SELECT DISTINCT pg_temp.random_text('{水,果,汁,𠀀,か,한,ก,่}', 1 + i % 4) AS stretch FROM generate_series(1, 200) i;
SELECT count(*) FILTER (WHERE strpos(body, stretch) > 0) > 500,
    count(*) FILTER (WHERE body @@@ stretch <> (strpos(body, stretch) > 0)),
    count(*) FILTER (WHERE length(stretch) = 1 AND invidx_highlight(body, stretch, '[', ']')
        <> replace(replace(body, stretch, '[' || stretch || ']'), '][', ''))
FROM stretches, han;
CREATE INDEX ON han USING invidx (body);
INSERT INTO han SELECT reverse(body) FROM han;
SELECT count(*) FROM stretches WHERE ARRAY(SELECT ctid FROM han WHERE body @@@ stretch ORDER BY 1)
    <> ARRAY(SELECT ctid FROM han WHERE strpos(body, stretch) > 0 ORDER BY 1);

-- A typo finds the words within its edit distance.
CREATE FUNCTION pg_temp.distance(a text, b text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    d int[] := array_fill(99, ARRAY[length(a) + 2, length(b) + 2], ARRAY[-1, -1]);
BEGIN
    FOR i IN 0 .. length(a) LOOP
        FOR j IN 0 .. length(b) LOOP
            d[i][j] := CASE WHEN i = 0 OR j = 0 THEN i + j ELSE least(
                d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + (substr(a, i, 1) <> substr(b, j, 1))::int,
                CASE WHEN substr(a, i - 1, 2) = reverse(substr(b, j - 1, 2)) THEN d[i - 2][j - 2] + 1 END) END;
        END LOOP;
    END LOOP;
    RETURN d[length(a)][length(b)];
END $$;
CREATE TEMP TABLE spellings AS
SELECT DISTINCT pg_temp.random_text('{a,b,я}', 1 + i % 8) AS word FROM generate_series(1, 130) i;
CREATE TEMP TABLE pairs AS SELECT typed.word AS typed, held.word AS held, pg_temp.distance(typed.word, held.word) AS edits
FROM spellings typed, spellings held;

-- A common start changes no distance, and makes words too long for the sieve.
INSERT INTO pairs SELECT start || typed, start || held, edits FROM pairs, repeat('b', 18) start;
CREATE TEMP VIEW near AS SELECT typed, held,
    edits <= CASE WHEN length(typed) < 3 THEN 0 WHEN length(typed) < 6 THEN 1 ELSE 2 END AS is_near
FROM pairs;
SELECT count(*) FILTER (WHERE is_near) > 400, count(*) FILTER (WHERE held @@@ (typed || '~') <> is_near) FROM near;

CREATE TEMP TABLE words AS SELECT DISTINCT held AS word FROM pairs;
CREATE INDEX ON words USING invidx (word);
INSERT INTO words TABLE words;
SELECT count(*) FROM (SELECT typed, array_agg(held ORDER BY held) FROM near, generate_series(1, 2) WHERE is_near GROUP BY 1)
    expected (typed, found)
WHERE found <> ARRAY(SELECT word FROM words WHERE word @@@ (typed || '~') ORDER BY 1);
DROP TABLE lines, han, stretches, spellings, pairs, words CASCADE;
