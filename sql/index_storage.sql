-- Tables are temporary where VACUUM must not be held back by another session's snapshot.
SET enable_seqscan = off;
\set ECHO none
\i test/lib/found.sql
\set ECHO all

-- A slot that is used again: its old row was in the buffer, in a segment, or merged.
CREATE TEMP TABLE fruit (body text, id serial);
CREATE INDEX fruit_index ON fruit USING invidx (body);
INSERT INTO fruit VALUES ('apple') RETURNING ctid;
DELETE FROM fruit;
VACUUM fruit;
INSERT INTO fruit VALUES ('pear') RETURNING ctid;
SELECT found('fruit', 'apple') AS apple, found('fruit', 'pear') AS pear;
INSERT INTO fruit SELECT 'plum' FROM generate_series(1, 19);
SELECT invidx_merge('fruit_index');
DELETE FROM fruit WHERE body = 'pear';
VACUUM fruit;
INSERT INTO fruit VALUES ('quince') RETURNING ctid;
SELECT documents, words, segments, buffered_rows, dead_rows FROM invidx_info('fruit_index');
SELECT found('fruit', 'pear') AS pear, found('fruit', 'quince') AS quince;
SELECT invidx_merge('fruit_index');
SELECT documents, words, segments, buffered_rows, dead_rows, free_size FROM invidx_info('fruit_index');
SELECT found('fruit', 'pear') AS pear, found('fruit', 'quince') AS quince;

-- The table's end is cut off.
INSERT INTO fruit SELECT 'fig ' || i FROM generate_series(1, 5000) i;
DELETE FROM fruit WHERE ctid >= '(20,1)';
VACUUM fruit;
SELECT pg_relation_size('fruit') / current_setting('block_size')::int AS pages;
SELECT found('fruit', 'fig') = array_agg(id ORDER BY id) AS same FROM fruit WHERE body LIKE 'fig%';

-- After most rows are gone, the statistics are those of the rest: ln(1 + 0.5 / 100.5) for a word in all.
TRUNCATE fruit;
INSERT INTO fruit SELECT 'fig ' || i FROM generate_series(1, 1000) i;
DELETE FROM fruit WHERE body NOT LIKE '%0';
VACUUM fruit;
SELECT DISTINCT round((invidx_score(body, 'fig') / ln(1 + 0.5 / 100.5))::numeric, 4) AS ratio
FROM fruit WHERE body @@@ 'fig';
DELETE FROM fruit;
VACUUM fruit;
SELECT documents, words, segments, size - free_size = current_setting('block_size')::int AS only_metapage
FROM invidx_info('fruit_index');

-- Every type; NULL and empty rows; a partial index and an expression.
CREATE TABLE kinds (id int, a text, b varchar(20), c text[], d jsonb);
CREATE INDEX kinds_index ON kinds USING invidx (a, b, c, d);
CREATE INDEX kinds_odd ON kinds USING invidx ((a || ' ' || b)) WHERE id % 2 = 1;
INSERT INTO kinds VALUES
    (1, 'red fox', 'blue jay', '{"one two",NULL,three}', '{"key": ["deep text", 5]}'),
    (2, NULL, NULL, NULL, NULL),
    (3, '', '', '{}', '{}');
PREPARE kinds AS SELECT
    found('kinds', '-fox', 'a') AS not_fox,
    ARRAY(SELECT id FROM kinds WHERE b @@@ 'jay' AND d @@@ '"deep text" -key') AS two_columns,
    found('kinds', '"one two"', 'c') AS in_element,
    found('kinds', '"two three"', 'c') AS across_elements,
    ARRAY(SELECT id FROM kinds WHERE (a || ' ' || b) @@@ '"fox blue"' AND id % 2 = 1) AS expression,
    ARRAY(SELECT id FROM kinds WHERE id % 2 = 1) AS predicate_alone;
EXECUTE kinds;
SELECT documents, buffered_rows FROM invidx_info('kinds_index'), invidx_check('kinds_index');
SELECT invidx_merge('kinds_index'), invidx_merge('kinds_odd');
EXECUTE kinds;
SELECT invidx_check('kinds_index'), invidx_check('kinds_odd');
CREATE INDEX ON kinds USING invidx (id);
CREATE UNIQUE INDEX ON kinds USING invidx (a);
SELECT opcname, amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod
WHERE amname = 'invidx' ORDER BY 1;
CREATE OPERATOR CLASS wrong_ops FOR TYPE int USING invidx AS OPERATOR 1 = (int, int);
SELECT amvalidate(oid) FROM pg_opclass WHERE opcname = 'wrong_ops';
CREATE INDEX ON kinds USING invidx (id wrong_ops);
DROP OPERATOR FAMILY wrong_ops USING invidx;
DROP TABLE kinds;

-- With little memory and many columns, a build writes more segments than the directory holds.
CREATE TEMP TABLE wide AS
SELECT id, CASE WHEN id % 100000 = 0 THEN 'rare' END AS body FROM generate_series(1, 750000) id;
SET maintenance_work_mem = '1MB';
DO $$ BEGIN EXECUTE format('CREATE INDEX wide_index ON wide USING invidx (body%s)', repeat(', body', 31)); END $$;
RESET maintenance_work_mem;
SELECT found('wide', 'rare'), segments < 50 AS merged FROM invidx_info('wide_index');
DROP TABLE wide;

-- Toasted values that span buffer pages or bypass the buffer, and HOT chains.
CREATE TEMP TABLE large (id int, hits int, body text) WITH (fillfactor = 30);
CREATE INDEX large_index ON large USING invidx (body);
INSERT INTO large SELECT id, 0, (SELECT string_agg(md5(id || '.' || i), ' ') FROM generate_series(1, n) i)
FROM (VALUES (1, 3), (2, 3000), (3, 3000), (4, 30000)) v (id, n);
SELECT segments, buffered_rows FROM invidx_info('large_index');
UPDATE large SET body = body || ' appended' WHERE id IN (2, 4);
UPDATE large SET hits = hits + 1;
VACUUM large;
UPDATE large SET hits = hits + 1;
SELECT invidx_merge('large_index'), invidx_check('large_index');
CREATE TEMP VIEW large_hits AS SELECT id, invidx_score(body, q) AS score
FROM large, format('appended OR "%s %s"', md5('3.2999'), md5('3.3000')) q WHERE body @@@ q;
CREATE TEMP TABLE large_before AS TABLE large_hits;
REINDEX INDEX large_index;
SELECT id, h.score = b.score AS same_score FROM large_before b FULL JOIN large_hits h USING (id) ORDER BY id;
SELECT found('large', 'appended'), invidx_check('large_index');

-- Rounds of updates and VACUUM stay within twice the size of a fresh index.
CREATE TEMP TABLE churn AS
SELECT id, (SELECT string_agg(left(md5(id || '.' || i), 3), ' ') FROM generate_series(1, 30) i) AS body
FROM generate_series(1, 3000) id;
CREATE INDEX churn_index ON churn USING invidx (body);
CREATE TEMP TABLE sizes AS SELECT 0 AS round, size, segments FROM invidx_info('churn_index');
SET invidx.buffer_size = '16kB';
\set ECHO none
SELECT format('UPDATE churn SET body = reverse(body) WHERE (id + %s) %% %s = 0', i, share), 'VACUUM churn',
       format('INSERT INTO sizes SELECT %s, size, segments FROM invidx_info(''churn_index'')', i)
FROM unnest('{10,10,10,10,10,10,1,1,2,2,5,5,5,50,50,3}'::int[]) WITH ORDINALITY u (share, i) \gexec
\set ECHO all
SELECT count(*), max(size) < 2 * min(size) AS bounded, max(segments) <= 3 AS few FROM sizes;
-- Unless the table forbids truncation.
ALTER TABLE churn SET (vacuum_truncate = off);
DELETE FROM churn WHERE id > 10;
VACUUM churn;
SELECT size >= (SELECT size FROM sizes WHERE round = 16) AS kept FROM invidx_info('churn_index');

-- A cursor keeps its pages while its own session merges and writes.
TRUNCATE churn;
INSERT INTO churn SELECT i, 'old ' || repeat('pad ', i % 50) || md5(i::text) FROM generate_series(1, 3000) i;
BEGIN;
DECLARE ranked CURSOR FOR SELECT id FROM churn WHERE body @@@ 'old' ORDER BY invidx_score(body, 'old') DESC;
MOVE 1 IN ranked;
SELECT invidx_merge('churn_index');
INSERT INTO churn SELECT i, 'old ' || md5(i::text) FROM generate_series(3001, 6000) i;
MOVE ALL IN ranked;
\echo :ROW_COUNT
COMMIT;
RESET invidx.buffer_size;

-- Transactions.
CREATE TABLE notes (id int, body text);
INSERT INTO notes VALUES (1, 'first note');
BEGIN;
SAVEPOINT s;
CREATE INDEX notes_index ON notes USING invidx (body);
INSERT INTO notes VALUES (2, 'undone note');
SELECT found('notes', 'note');
ROLLBACK TO s;
CREATE INDEX notes_index ON notes USING invidx (body);
INSERT INTO notes VALUES (3, 'third note');
SELECT id FROM notes WHERE body @@@ 'note' ORDER BY id FOR UPDATE;
COMMIT;
BEGIN;
TRUNCATE notes;
INSERT INTO notes VALUES (4, 'undone note');
SELECT found('notes', 'note');
ROLLBACK;
SELECT found('notes', 'note');

-- A copy of the index's file that is rolled back leaves nothing in the caches.
SET allow_in_place_tablespaces = on;
CREATE TABLESPACE regress_invidx_space LOCATION '';
BEGIN;
ALTER INDEX notes_index SET TABLESPACE regress_invidx_space;
INSERT INTO notes VALUES (5, 'moved');
SELECT found('notes', 'moved');
ROLLBACK;
INSERT INTO notes VALUES (6, 'staid');
SELECT found('notes', 'staid');
DROP TABLESPACE regress_invidx_space;

ALTER TABLE notes SET UNLOGGED;
INSERT INTO notes VALUES (7, 'unlogged note');
ALTER TABLE notes SET LOGGED;
SELECT found('notes', 'note'), invidx_check('notes_index');
DROP TABLE notes;

CREATE TEMP TABLE scratch (body text, id serial) ON COMMIT DELETE ROWS;
CREATE INDEX ON scratch USING invidx (body);
BEGIN;
INSERT INTO scratch VALUES ('apple');
SELECT found('scratch', 'apple');
COMMIT;
BEGIN;
INSERT INTO scratch VALUES ('peach');
SELECT found('scratch', 'apple');
SELECT found('scratch', 'peach');
COMMIT;

DROP FUNCTION found, found_by;
