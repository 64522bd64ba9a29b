-- Random texts of known words, against a count in plain SQL: in memory and spilled, serial and
-- parallel, through the functions and through the views.
SELECT setseed(0.42);
CREATE TABLE texts (id int PRIMARY KEY, file text NOT NULL, words text[], body text);
INSERT INTO texts
SELECT id, CASE WHEN id % 500 = 0 THEN repeat('long name ', 400) ELSE '' END || floor(random() * 900),
       ARRAY(SELECT CASE WHEN n % 7 = 0 THEN 'averylongsharedbeginning' ELSE 'w' END || n
             FROM (SELECT floor(power(30000, random()))::int n
                   FROM generate_series(1, CASE WHEN id = 777 THEN 40000 ELSE id % 11 END)) s)
FROM generate_series(-50, 15000) id ORDER BY random();
UPDATE texts SET body = array_to_string(words, ' ') WHERE id % 97 <> 0;
VACUUM ANALYZE texts;

CREATE TABLE by_id AS
SELECT word, id AS doc, count(*) FROM texts, unnest(words) word WHERE body IS NOT NULL GROUP BY 1, 2;
CREATE TABLE by_file AS
SELECT word, file COLLATE "C" AS doc, count(*) FROM texts, unnest(words) word
WHERE body IS NOT NULL GROUP BY 1, 2;

-- A digest of a query's rows: in the order given if it is ordered, else sorted.
CREATE FUNCTION digest(query text, ordered bool DEFAULT true) RETURNS text LANGUAGE plpgsql AS $$
DECLARE result text;
BEGIN
    EXECUTE format('SELECT md5(string_agg(md5(q::text), '''' %s)) FROM (%s OFFSET 0) q',
                   CASE WHEN NOT ordered THEN 'ORDER BY q.word COLLATE "C"' END, query) INTO result;
    RETURN result;
END $$;

CREATE TABLE oracle AS
SELECT doc, function, digest(format(query, 'by_' || doc, doc)) AS digest
FROM unnest(ARRAY['id', 'file']) doc, (VALUES
    ('build', $$SELECT word, string_agg(doc || '-->' || count, E'\t' ORDER BY doc), count(*),
                sum(count) FROM %I GROUP BY word ORDER BY word COLLATE "C"$$),
    ('vocabulary', $$SELECT word, count(*), sum(count) FROM %I GROUP BY word
                     ORDER BY word COLLATE "C"$$),
    ('tfidf', $$SELECT *, tf * idf FROM (
                SELECT *, count / (sum(count) OVER (PARTITION BY doc))::float8 AS tf,
                       log((SELECT count(DISTINCT %2$I) FROM texts WHERE body IS NOT NULL)::float8 /
                           count(*) OVER (PARTITION BY word)) AS idf
                FROM %1$I) s ORDER BY word COLLATE "C", doc$$)) v (function, query);
CREATE VIEW comparison AS
SELECT count(*) AS cases, count(*) FILTER (WHERE digest = digest(format(
    'SELECT * FROM invidx_%s(''texts'', ''body'', %L)', function, doc))) AS equal FROM oracle;

SET max_parallel_workers_per_gather = 0;
SET maintenance_work_mem = '64MB';
TABLE comparison;
SET maintenance_work_mem = '1MB';
TABLE comparison;

SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 4;
TABLE comparison;
SET maintenance_work_mem = '64MB';
SET client_min_messages = debug1;
SELECT count(*) FROM invidx_vocabulary('texts', 'body');
-- Fewer workers than were asked for.
SET max_parallel_workers = 1;
SELECT count(*) FROM invidx_vocabulary('texts', 'body');
RESET client_min_messages;
TABLE comparison;
SET max_parallel_workers = 0;
SELECT digest = digest($$SELECT * FROM invidx_build('texts', 'body')$$) AS with_none
FROM oracle WHERE (doc, function) = ('id', 'build');
RESET max_parallel_workers;

-- Workers cannot read a temporary table's out-of-line values, and rows can be written meanwhile.
CREATE TEMP TABLE local_texts AS SELECT id, body FROM texts;
CREATE TABLE built AS SELECT * FROM invidx_build('local_texts', 'body');
SELECT digest = digest('TABLE built', false) AS from_temporary
FROM oracle WHERE (doc, function) = ('id', 'build');

SELECT invidx_create_views('texts', 'body', doc, prefix => doc) FROM unnest(ARRAY['id', 'file']) doc;
CREATE VIEW view_comparison AS
SELECT doc, digest = digest(format('TABLE %s_postings', doc), false) AS view,
       digest = digest(format('SELECT word, invidx_agg(doc, count), count(*), sum(count)
                               FROM by_%s GROUP BY word', doc), false) AS aggregate
FROM oracle WHERE function = 'build';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
EXPLAIN (COSTS OFF) TABLE id_postings;
TABLE view_comparison;
SET max_parallel_workers_per_gather = 0;
SET work_mem = '256kB';
TABLE view_comparison;

-- The batch join carries any columns, NULLs too, and can be run again.
SELECT n, (SELECT sum(hashtext(g::text)) FROM (
           SELECT word, min(nullif(file, '7')), sum(count * id), max(length(body))
           FROM texts, invidx_words(body) WHERE id % 3 = n GROUP BY word) g) =
          (SELECT sum(hashtext(g::text)) FROM (
           SELECT word, min(nullif(file, '7')), sum(id), max(length(body))
           FROM texts, string_to_table(body, ' ') word WHERE id % 3 = n GROUP BY word) g) AS equal
FROM generate_series(1, 2) n;

SET client_min_messages = warning;
DROP TABLE texts, by_id, by_file, oracle, built CASCADE;
DROP FUNCTION digest;
