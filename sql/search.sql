-- invidx_search, against BM25 worked out in plain SQL.
SET client_min_messages = warning;
CREATE SCHEMA search;
SET search_path = search, public;

CREATE TABLE lines (id int PRIMARY KEY, file text, body text, seen int) WITH (fillfactor = 70);
INSERT INTO lines VALUES
    (1, 'a.log', 'disk full'), (2, 'a.log', 'retry later'), (3, 'b.log', 'disk fine'),
    (4, 'c.log', 'retry'), (5, 'c.log', 'full stop, disk'), (6, 'd.log', NULL), (7, 'e.log', '');

-- The words may be in different rows; a phrase may not, and an excluded word is in none.
SELECT q, array(SELECT doc FROM invidx_search('lines', 'body', q, 'file'))
FROM unnest(ARRAY['disk retry', '"full retry"', '"disk full"', 'disk -retry', '-disk', '', NULL]) q;
SELECT doc, round(score::numeric, 4) FROM invidx_search('lines', 'body', 'disk');
SELECT doc FROM invidx_search('lines', 'body', invidx_query('later fine', 'any'), 'file', k => 1);
SELECT doc FROM invidx_search('lines', 'body', 'disks', analyzer => 'english');
SELECT doc FROM invidx_search('lines', 'body', invidx_query('disks', analyzer => 'english'));
SELECT count(*) FROM invidx_search('lines', 'body', 'disk', k => 0);

SELECT * FROM invidx_search('lines', 'body', 'disk', k => -1);
SELECT * FROM invidx_search('lines', 'text', 'disk');
SELECT * FROM invidx_search(NULL, 'body', 'disk');
SELECT * FROM invidx_search('lines', 'body', 'disk', 'seen');
SELECT * FROM invidx_search('lines', 'body', invidx_query('x', analyzer => 'english'), NULL, 'german');

TRUNCATE lines;
SELECT FROM setseed(0.5);
CREATE FUNCTION random_text() RETURNS text LANGUAGE sql AS $$
    SELECT string_agg('w' || floor(60 * random() ^ 3), ' ')
    FROM generate_series(1, floor(8 * random())::int) $$;
INSERT INTO lines SELECT i, 'f' || floor(random() * 300), random_text() FROM generate_series(1, 900) i;

-- Each query with its meaning: its scored terms, and a condition on the terms that are present.
CREATE TABLE queries (query text, terms text[], condition text);
INSERT INTO queries VALUES
    ('w1', '{w1}', $$held @> '{w1}'$$),
    ('w0 w7', '{w0,w7}', $$held @> '{w0,w7}'$$),
    ('w3 OR w20 OR w41', '{w3,w20,w41}', $$held && '{w3,w20,w41}'$$),
    ('w2 -w1', '{w2}', $$held @> '{w2}' AND NOT held @> '{w1}'$$),
    ('-w0', '{}', $$NOT held @> '{w0}'$$),
    ('"w0 w1" w2', '{w0 w1,w2}', $$held @> '{w0 w1,w2}'$$),
    ('w5*', '{w5*}', $$held @> '{w5*}'$$);

CREATE FUNCTION oracle(source regclass, doc text, q queries)
RETURNS TABLE (name text, score float8) LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY EXECUTE format($q$
    WITH texts AS (SELECT %I::text AS doc, string_to_array(body, ' ') AS w FROM %s WHERE body IS NOT NULL),
    counts AS (
        SELECT doc, term, count(*) AS tf
        FROM texts, generate_subscripts(w, 1) i,
            unnest(ARRAY[w[i], w[i] || ' ' || w[i + 1], left(w[i], 2) || '*']) term
        GROUP BY 1, 2),
    docs AS (
        SELECT doc, length, coalesce(held, '{}') AS held
        FROM (SELECT doc, sum(cardinality(w)) AS length FROM texts GROUP BY 1) l
        LEFT JOIN (SELECT doc, array_agg(term) AS held FROM counts GROUP BY 1) h USING (doc)),
    totals AS (SELECT count(*) AS n, avg(length) AS average FROM docs),
    idfs AS (
        SELECT term, sum(ln(1 + (n - df + 0.5) / (df + 0.5))) AS idf
        FROM totals, unnest($1) term, string_to_table(term, ' ') word,
            LATERAL (SELECT count(*) AS df FROM counts c WHERE c.term = word) d
        GROUP BY 1)
    SELECT doc, coalesce(sum(idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * length / average))), 0)::float8
    FROM totals, docs LEFT JOIN (counts JOIN idfs USING (term)) USING (doc)
    WHERE %s GROUP BY doc $q$, doc, source, q.condition) USING q.terms;
END $$;

-- The number of hits, of those that differ from the oracle, and of top fives that are no prefix.
CREATE FUNCTION compare(source regclass, doc text, OUT hits numeric, OUT wrong numeric, OUT bad_tops bigint)
LANGUAGE sql AS $$
    SELECT sum(hits), sum(wrong), count(*) FILTER (WHERE
        array(SELECT s FROM invidx_search(source, 'body', query, $2, k => 5) s) <>
        array(SELECT s FROM invidx_search(source, 'body', query, $2, k => NULL) s LIMIT 5))
    FROM queries q, LATERAL (
        SELECT count(*) AS hits, count(*) FILTER (
            WHERE (abs(s.score - o.score) <= 1e-5 * o.score) IS NOT TRUE OR s.score > s.before) AS wrong
        FROM (SELECT *, lag(score) OVER () AS before
              FROM invidx_search(source, 'body', query, $2, k => NULL)) s
        FULL JOIN oracle(source, $2, q) o ON s.doc = o.name) c $$;

CREATE FUNCTION index_scans(regclass) RETURNS bigint RETURN pg_stat_get_xact_numscans($1);

SELECT * FROM compare('lines', 'file');
SELECT * FROM compare('lines', 'id');
CREATE TABLE unindexed AS
SELECT query, doc, score FROM queries, invidx_search('lines', 'body', query, 'file', k => 20);

CREATE INDEX lines_body ON lines USING invidx (body);
CREATE VIEW some_lines AS SELECT id / 4 AS thread, body FROM lines WHERE id % 3 > 0;
ANALYZE lines;
SELECT * FROM compare('lines', 'id');
SELECT query, doc, score FROM queries, invidx_search('lines', 'body', query, 'file', k => 20)
EXCEPT TABLE unindexed;

BEGIN;
SELECT index_scans('lines_body') AS before \gset
SELECT count(*) FROM invidx_search('lines', 'body', 'w1');
SELECT count(*) FROM invidx_search('lines', 'body', 'w1', 'file');
SELECT count(*) FROM invidx_search('some_lines', 'body', 'w1', 'thread');
SELECT index_scans('lines_body') - :before AS scans;
COMMIT;

-- Buffered, deleted and HOT-updated rows, the last of which move to another document.
DELETE FROM lines WHERE id % 11 = 0;
VACUUM lines;
UPDATE lines SET body = random_text() WHERE id % 13 = 0;
UPDATE lines SET file = 'f7' WHERE id % 17 = 0;
SET work_mem = '64kB';
SELECT * FROM compare('lines', 'file');
RESET work_mem;
SELECT * FROM compare('some_lines', 'thread');

-- Partitions, of which only one has an index; and a key of two columns.
CREATE TABLE parts (id int, file text, body text, PRIMARY KEY (file, id)) PARTITION BY HASH (id);
CREATE TABLE parts0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parts1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts SELECT id, file, body FROM lines WHERE id < 300;
CREATE INDEX ON parts0 USING invidx (body);
SELECT * FROM compare('parts', 'file');
CREATE TABLE keyed AS SELECT * FROM invidx_search('parts', 'body', 'w0 w1');
CREATE INDEX ON parts USING invidx (body);
SELECT count(*), bool_and(doc ~ '^\(f\d+,\d+\)$') AS as_rows
FROM keyed NATURAL JOIN invidx_search('parts', 'body', 'w0 w1');

-- A column's analyzer, and the other types of text.
CREATE TABLE notes (id int, tags text[], data jsonb);
INSERT INTO notes VALUES (1, '{dogs}', '{"a": "dogs"}'), (1, '{cats}', '["cats"]'), (2, '{dogs}', '"dog"');
CREATE INDEX ON notes USING invidx (tags, data) WITH (analyzer = 'english');
SELECT doc FROM invidx_search('notes', 'tags', 'dog cat');
SELECT doc FROM invidx_search('notes', 'data', 'dog cat');

DROP SCHEMA search CASCADE;
