SET enable_seqscan = off;
CREATE TABLE runs (id int, body text) WITH (autovacuum_enabled = off);
INSERT INTO runs VALUES (1, 'running dogs'), (2, 'a dog runs');

-- Options, and the notice for an analyzer that changes what matches.
CREATE INDEX ON runs USING invidx (body) WITH (fillfactor = 50);
\set VERBOSITY sqlstate
CREATE INDEX ON runs USING invidx (body) WITH (analyzer = 'klingon');
\set VERBOSITY default
CREATE INDEX runs_m ON runs USING invidx (body) WITH (analyzer = 'english');
CREATE INDEX runs_n ON runs USING invidx (body) WITH (analyzer = 'english');
CREATE INDEX runs_z ON runs USING invidx (body);
CREATE INDEX CONCURRENTLY runs_a ON runs USING invidx (body);
DROP INDEX runs_a, runs_n, runs_z;
REINDEX INDEX runs_m;
REINDEX INDEX CONCURRENTLY runs_m;
VACUUM FULL runs;

-- A query of another analyzer gets its own answer.
SELECT id FROM runs WHERE body @@@ 'dog' ORDER BY id;
SELECT id FROM runs, (VALUES (invidx_query('dog', analyzer => 'standard')), (NULL)) v (q) WHERE body @@@ q;

-- A changed analyzer takes the index out of use until it is changed back.
PREPARE dogs AS SELECT id FROM runs WHERE body @@@ 'dog' ORDER BY id;
EXECUTE dogs;
ALTER INDEX runs_m RESET (analyzer);
EXECUTE dogs;
SELECT outdated FROM invidx_info('runs_m');
SELECT invidx_check('runs_m');
ALTER INDEX runs_m SET (analyzer = 'english');
EXECUTE dogs;

-- A cached plan that does not use the index follows the change too. Scores need the index.
SET enable_seqscan = on;
PREPARE scanned AS SELECT id FROM runs WHERE (body @@@ 'dog') IS TRUE ORDER BY id;
EXECUTE scanned;
ALTER INDEX runs_m RESET (analyzer);
\set VERBOSITY terse
EXECUTE scanned;
SET enable_seqscan = off;
SELECT count(*) FROM runs WHERE body @@@ 'dogs';
SELECT id FROM runs WHERE body @@@ 'dogs' ORDER BY invidx_score(body, 'dogs') DESC LIMIT 1;
SELECT * FROM invidx_vocabulary('runs', 'body') WHERE word = 'dogs';

-- After an insert, only REINDEX helps.
ALTER INDEX runs_m SET (analyzer = 'german');
INSERT INTO runs VALUES (3, 'hot dogs'), (4, 'cats');
ALTER INDEX runs_m SET (analyzer = 'english');
EXECUTE dogs;
VACUUM runs;
SELECT outdated FROM invidx_info('runs_m');
REINDEX INDEX runs_m;
EXECUTE dogs;
SELECT outdated FROM invidx_info('runs_m'), invidx_check('runs_m');
\set VERBOSITY default

-- The functions take an invidx index of the caller's own.
CREATE INDEX runs_btree ON runs (id);
SELECT invidx_info('runs');
SELECT invidx_check('runs_btree');
SELECT invidx_merge(0);
CREATE ROLE regress_invidx_keeper;
GRANT ALL ON runs TO regress_invidx_keeper;
SET ROLE regress_invidx_keeper;
SELECT invidx_info('runs_m');
SELECT invidx_check('runs_m');
SELECT invidx_merge('runs_m');
SET invidx.debug_pause_at = 'sealed';
RESET ROLE;

-- invidx_check runs expressions as the table's owner, and sees where they have changed.
CREATE FUNCTION runs_text(body text) RETURNS text IMMUTABLE LANGUAGE plpgsql
AS $$ BEGIN RETURN body || ' ' || current_user; END $$;
CREATE FUNCTION runs_wanted(id int) RETURNS boolean IMMUTABLE LANGUAGE plpgsql
AS $$ BEGIN RETURN id < 3; END $$;
ALTER TABLE runs OWNER TO regress_invidx_keeper;
CREATE INDEX runs_expression ON runs USING invidx (runs_text(body)) WHERE runs_wanted(id);
SELECT invidx_check('runs_expression');
CREATE OR REPLACE FUNCTION runs_wanted(id int) RETURNS boolean IMMUTABLE LANGUAGE plpgsql
AS $$ BEGIN RETURN id < 4; END $$;
SELECT invidx_check('runs_expression');
CREATE OR REPLACE FUNCTION runs_text(body text) RETURNS text IMMUTABLE LANGUAGE plpgsql
AS $$ BEGIN RETURN current_user || ' ' || body; END $$;
SELECT invidx_check('runs_expression');
DROP TABLE runs;
DROP FUNCTION runs_text, runs_wanted;
DROP ROLE regress_invidx_keeper;

-- A partitioned index stands for its leaves.
CREATE TABLE parts (id int, body text) PARTITION BY RANGE (id);
CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (0) TO (10);
CREATE TABLE parts_high PARTITION OF parts FOR VALUES FROM (10) TO (30) PARTITION BY RANGE (id);
CREATE TABLE parts_teens PARTITION OF parts_high FOR VALUES FROM (10) TO (20);
CREATE TABLE parts_empty PARTITION OF parts_high FOR VALUES FROM (20) TO (30);
CREATE INDEX parts_index ON parts USING invidx (body) WITH (analyzer = 'english');
INSERT INTO parts SELECT i, 'w' || i FROM generate_series(1, 15) i;
SELECT documents, words, segments, buffered_rows FROM invidx_info('parts_index');
SELECT invidx_merge('parts_index'), invidx_check('parts_index');
SELECT documents, words, segments, buffered_rows FROM invidx_info('parts_index');
ALTER INDEX parts_teens_body_idx RESET (analyzer);
\set VERBOSITY terse
SELECT invidx_check('parts_index');
DROP TABLE parts;
