-- A column's analyzer holds under every plan, and is never replaced by "standard" in silence.
SET jit = off; -- A disabled scan costs enough to be compiled.
CREATE SCHEMA binding;
SET search_path = binding, public;

-- With "english", "run" finds "running"; with "standard" it finds nothing.
CREATE TABLE stemmed (id int PRIMARY KEY, body text, short varchar(40), tags text[], data jsonb);
INSERT INTO stemmed VALUES
    (1, 'running', 'running', '{running}', '{"a": "running"}'), (2, 'walked', NULL, '{}', '1'), (3, NULL, NULL, NULL, NULL);
CREATE TABLE plain (body text, id int PRIMARY KEY);
INSERT INTO plain VALUES ('running', 1), ('run', 2);

SELECT invidx_analyzer('stemmed', 'body');
PREPARE cached AS SELECT count(*) FROM stemmed WHERE body @@@ 'run';
EXECUTE cached;
CREATE INDEX stemmed_m ON stemmed USING invidx (body, short, tags, data) WITH (analyzer = 'english');
SELECT invidx_analyzer('stemmed', 'body');
EXECUTE cached;

CREATE VIEW renamed AS SELECT id, body AS words FROM stemmed;
CREATE VIEW barrier WITH (security_barrier) AS SELECT id, words FROM renamed WHERE id > 0;
CREATE VIEW matching AS SELECT id FROM stemmed WHERE body @@@ 'run';
CREATE DOMAIN prose AS text;
CREATE FUNCTION all_rows() RETURNS SETOF stemmed LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE stemmed; END';
CREATE FUNCTION inlined(text) RETURNS TABLE (id int) LANGUAGE sql STABLE AS 'SELECT id FROM stemmed WHERE body @@@ $1';
CREATE FUNCTION finds(t text) RETURNS boolean LANGUAGE sql STABLE AS $$SELECT t @@@ 'run'$$;
SELECT invidx_analyzer('barrier', 'words');

-- The distinct outcomes of a statement that gives ids, under several kinds of plan.
CREATE FUNCTION outcome(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    settings text[];
    setting text;
    outcomes text[];
    ids int[];
    r record;
BEGIN
    FOREACH settings SLICE 1 IN ARRAY '{{seqscan,hashjoin}, {seqscan,indexscan}, {indexscan,bitmapscan}}'::text[] LOOP
        BEGIN
            FOREACH setting IN ARRAY settings LOOP
                PERFORM set_config('enable_' || setting, 'off', true);
            END LOOP;
            ids := '{}';
            FOR r IN EXECUTE statement LOOP ids := ids || r.id; END LOOP;
            RAISE USING MESSAGE = array(SELECT unnest(ids) ORDER BY 1)::text;
        EXCEPTION WHEN OTHERS THEN
            outcomes := outcomes || SQLERRM;
        END;
    END LOOP;
    RETURN (SELECT string_agg(DISTINCT o, ' | ') FROM unnest(outcomes) o);
END $$;

CREATE FUNCTION exceptions(expected text, VARIADIC statements text[])
RETURNS TABLE (statement text, outcome text) LANGUAGE sql AS $$
    SELECT * FROM unnest(statements) s, outcome(s) o WHERE o <> expected $$;

SELECT * FROM exceptions('{1}',
    -- The forms of a match and of a query.
    $$SELECT id FROM stemmed WHERE body @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE invidx_match(body, 'run')$$,
    $$SELECT id FROM stemmed WHERE invidx_match(query => 'run', body => body)$$,
    $$SELECT id FROM stemmed WHERE body @@@ invidx_query('run x', 'any')$$,
    $$SELECT id FROM stemmed WHERE body @@@ 'run'::varchar$$,
    $$SELECT id FROM stemmed WHERE body @@@ (SELECT 'run')$$,
    $$SELECT id FROM stemmed WHERE body @@@ concat('r', 'un')$$,
    $$SELECT id FROM stemmed WHERE body @@@ 'run' OR id < 0$$,
    $$SELECT id FROM stemmed WHERE NOT body @@@ 'walk'$$,
    $$SELECT s.id FROM stemmed s JOIN plain p ON s.body @@@ p.body AND p.id = 2$$,
    -- Types and expressions.
    $$SELECT id FROM stemmed WHERE short @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE tags @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE tags[1] @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE data @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE data ->> 'a' @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE coalesce(body, '') @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE (body || ' ' || short || ' ' || id) @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE upper(body) COLLATE "C" @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE body::prose @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE body::char(20) @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE convert_from(body::bytea, 'UTF8') @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE ARRAY[body, short] @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE ARRAY[short] @@@ 'run'$$,
    $$SELECT id FROM stemmed s WHERE (s).body @@@ 'run'$$,
    $$SELECT id FROM stemmed s WHERE to_jsonb(s) @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE finds(body)$$,
    $$SELECT s.id FROM stemmed s JOIN plain p USING (id) WHERE CASE WHEN p.body > '' THEN s.body END @@@ 'run'$$,
    -- Views, subqueries and CTEs.
    $$SELECT id FROM renamed WHERE words @@@ 'run'$$,
    $$SELECT id FROM barrier WHERE words @@@ 'run'$$,
    $$TABLE matching$$,
    $$SELECT id FROM (SELECT * FROM stemmed OFFSET 0) s WHERE body @@@ 'run'$$,
    $$SELECT id FROM (SELECT DISTINCT id, lower(body) AS b FROM stemmed) s WHERE b @@@ 'run'$$,
    $$SELECT (s).id FROM (SELECT s FROM stemmed s OFFSET 0) x WHERE (s).body @@@ 'run'$$,
    $$WITH c AS MATERIALIZED (TABLE stemmed) SELECT id FROM c WHERE body @@@ 'run'$$,
    $$WITH c AS (TABLE stemmed), d AS MATERIALIZED (SELECT id FROM c WHERE body @@@ 'run') TABLE d$$,
    $$WITH c AS MATERIALIZED (TABLE stemmed) SELECT * FROM (SELECT id FROM c WHERE body @@@ 'run' OFFSET 0) s$$,
    $$WITH c AS MATERIALIZED (TABLE stemmed) SELECT id FROM (TABLE c UNION ALL SELECT * FROM c WHERE id > 1) s WHERE body @@@ 'run'$$,
    $$WITH RECURSIVE r AS (SELECT id, body FROM stemmed UNION SELECT id, body FROM r WHERE body @@@ 'x') SELECT id FROM r WHERE body @@@ 'run'$$,
    $$WITH RECURSIVE r AS (SELECT id + 1 AS id, body FROM stemmed UNION SELECT 1, body FROM r WHERE body @@@ 'run') SELECT id FROM r WHERE id = 1$$,
    $$SELECT id FROM (SELECT id, body FROM stemmed UNION ALL SELECT 9, 'x') s WHERE body @@@ 'run'$$,
    $$SELECT id FROM (SELECT id, body FROM stemmed UNION SELECT id, short FROM stemmed) s WHERE body @@@ 'run'$$,
    $$SELECT * FROM (SELECT id FROM stemmed WHERE body @@@ 'run' UNION ALL SELECT id FROM plain WHERE body @@@ 'runs') s$$,
    $$SELECT id FROM (SELECT id, body FROM stemmed EXCEPT SELECT id, short FROM stemmed WHERE id > 1) s WHERE body @@@ 'run'$$,
    $$SELECT id FROM all_rows() WHERE body @@@ 'run'$$,
    $$SELECT id FROM inlined('run')$$,
    -- Joins and sublinks.
    $$SELECT id FROM plain p LEFT JOIN (SELECT id, coalesce(body, '') AS b FROM stemmed) s USING (id) WHERE b @@@ 'run'$$,
    $$SELECT a.id FROM stemmed a FULL JOIN stemmed b USING (body) WHERE body @@@ 'run'$$,
    $$SELECT id FROM stemmed, unnest(tags) tag WHERE tag @@@ 'run'$$,
    $$SELECT id FROM stemmed, LATERAL (VALUES (body), ('x')) v (b) WHERE b @@@ 'run'$$,
    $$SELECT id FROM stemmed, LATERAL (SELECT body @@@ 'run' AS hit) l WHERE hit$$,
    $$SELECT id FROM stemmed, LATERAL (SELECT body @@@ 'run' AS hit OFFSET 0) l WHERE hit$$,
    $$SELECT id FROM stemmed, LATERAL (SELECT body AS b OFFSET 0) l WHERE b @@@ 'run'$$,
    $$SELECT id FROM stemmed, invidx_match(body, 'run') hit WHERE hit$$,
    $$SELECT id FROM plain p JOIN (SELECT id, hit FROM stemmed, invidx_match(body, 'run') hit) s USING (id) WHERE hit$$,
    $$SELECT id FROM stemmed, LATERAL (SELECT hit FROM invidx_match(body, 'run') hit) l WHERE hit$$,
    $$SELECT id FROM plain p WHERE EXISTS (SELECT FROM stemmed s WHERE s.id = p.id AND s.body @@@ 'run')$$,
    $$SELECT id FROM plain p WHERE id < 0 OR EXISTS (SELECT FROM stemmed s WHERE s.id = p.id AND s.body @@@ 'run')$$,
    $$SELECT id FROM stemmed s WHERE id < 0 OR EXISTS (SELECT FROM plain p WHERE p.id = s.id AND s.body @@@ 'run')$$,
    $$SELECT id FROM stemmed s WHERE id < 0 OR EXISTS (SELECT FROM plain p WHERE (p.id = 1) = (s.body @@@ 'run') AND p.id = 1)$$,
    $$SELECT id FROM stemmed s WHERE EXISTS (SELECT FROM plain) AND body @@@ 'run'$$,
    $$SELECT id, (SELECT 1 FROM plain LIMIT 1), EXISTS (SELECT FROM plain p WHERE p.id = s.id) FROM stemmed s WHERE body @@@ 'run'$$,
    $$SELECT id FROM plain WHERE id IN (SELECT id FROM stemmed WHERE body @@@ 'run')$$,
    $$SELECT id FROM stemmed s WHERE (SELECT s.body @@@ 'run')$$,
    $$SELECT id FROM plain p WHERE (SELECT body FROM stemmed s WHERE s.id = p.id) @@@ 'run'$$,
    $$SELECT id FROM (SELECT id, (SELECT body FROM stemmed s WHERE s.id = p.id) AS b FROM plain p) x WHERE b @@@ 'run'$$,
    $$SELECT id FROM (SELECT id, (SELECT body FROM stemmed s WHERE s.id = p.id) AS b FROM plain p OFFSET 0) x WHERE b @@@ 'run'$$,
    $$WITH unused AS MATERIALIZED (TABLE plain) SELECT s.id FROM stemmed s, unused u WHERE s.body @@@ 'run' AND u.id = 1$$,
    -- Grouping and windows.
    $$SELECT id FROM stemmed GROUP BY id HAVING string_agg(body, ' ') @@@ 'run'$$,
    $$SELECT min(id) AS id FROM stemmed GROUP BY body HAVING body @@@ 'run'$$,
    $$SELECT min(id) AS id FROM stemmed GROUP BY ROLLUP (body) HAVING body @@@ 'run'$$,
    $$SELECT min(id) AS id FROM stemmed GROUP BY body @@@ 'run' HAVING body @@@ 'run'$$,
    $$SELECT min(id) FILTER (WHERE body @@@ 'run') AS id FROM stemmed$$,
    $$SELECT max(id) AS id FROM stemmed WHERE body @@@ 'run'$$,
    $$SELECT id - 1 AS id FROM (SELECT id, lag(body) OVER (ORDER BY id) @@@ 'run' AS hit FROM stemmed) s WHERE hit$$,
    $$SELECT id FROM stemmed ORDER BY body @@@ 'run' DESC NULLS LAST, id DESC LIMIT 1$$,
    -- Writes.
    $$UPDATE stemmed SET id = id WHERE body @@@ 'run' RETURNING id$$,
    $$UPDATE renamed SET id = id WHERE words @@@ 'run' RETURNING id$$,
    $$DELETE FROM plain p USING stemmed s WHERE s.id = p.id AND s.body @@@ 'run' RETURNING p.id$$,
    $$INSERT INTO stemmed VALUES (4, 'runs') RETURNING (body @@@ 'run')::int AS id$$,
    $$INSERT INTO stemmed VALUES (1, 'runs') ON CONFLICT (id) DO UPDATE SET id = 1
      WHERE stemmed.body @@@ 'run' AND excluded.body @@@ 'run' RETURNING id$$,
    $$WITH gone AS (DELETE FROM stemmed RETURNING *) SELECT id FROM gone WHERE body @@@ 'run'$$,
    -- A named analyzer overrides the column's, and serves where there is none.
    $$SELECT id FROM plain WHERE body @@@ invidx_query('run', analyzer => 'english') AND id = 1$$,
    $$SELECT id FROM stemmed WHERE body @@@ ANY (ARRAY[invidx_query('run', analyzer => 'english')])$$,
    $$SELECT s.id FROM stemmed s JOIN plain p USING (id) WHERE ARRAY[s.body, p.body] @@@ invidx_query('running', analyzer => 'standard')$$,
    $$SELECT id FROM stemmed, (VALUES (invidx_query('running', analyzer => 'standard')), (NULL)) v (q) WHERE body @@@ q$$);

SELECT * FROM exceptions('{}',
    $$SELECT id FROM stemmed WHERE body @@@ invidx_query('run', analyzer => 'standard')$$,
    $$SELECT id FROM stemmed, (VALUES (invidx_query('run', analyzer => 'standard')), (NULL)) v (q) WHERE body @@@ q$$,
    $$SELECT id FROM stemmed WHERE body @@@ NULL::text$$,
    $$SELECT id FROM stemmed WHERE 'running' @@@ 'run'$$,
    $$SELECT id FROM (VALUES (1, 'running'), (2, 'runs')) v (id, b) WHERE b @@@ 'run'$$,
    $$SELECT 1 AS id FROM unnest('{running}'::text[]) b WHERE b @@@ 'run'$$,
    $$SELECT id FROM plain p WHERE id < 0 OR EXISTS (SELECT FROM stemmed s WHERE s.id = p.id AND p.body @@@ 'runs')$$,
    $$SELECT id FROM stemmed s WHERE id < 0 OR EXISTS (SELECT FROM plain p WHERE p.id = s.id AND p.body @@@ 'runs')$$);

-- Where the analyzer cannot be known, or could change.
CREATE FOREIGN DATA WRAPPER binding_wrapper;
CREATE SERVER binding_server FOREIGN DATA WRAPPER binding_wrapper;
CREATE FOREIGN TABLE remote (id int, body text) SERVER binding_server;
SELECT * FROM exceptions('could not determine which analyzer to use',
    $$SELECT id FROM stemmed WHERE body @@@ ANY ('{run}'::text[])$$,
    $$SELECT id FROM stemmed WHERE body @@@ ALL (ARRAY[invidx_query('run')])$$,
    $$SELECT id FROM remote WHERE body @@@ 'run'$$,
    $$SELECT s.id FROM stemmed s, plain p WHERE ARRAY[s.body, p.body] @@@ 'run'$$,
    $$SELECT s.id FROM stemmed s, plain p WHERE coalesce(s.body, p.body) @@@ invidx_query(p.body)$$,
    $$SELECT id FROM (SELECT id, body FROM stemmed UNION ALL SELECT id, body FROM plain) s WHERE body @@@ 'run'$$);
SELECT s.id FROM stemmed s, plain p WHERE s.body || p.body @@@ 'run';
DROP FOREIGN DATA WRAPPER binding_wrapper CASCADE;

\set VERBOSITY terse
ALTER TABLE stemmed ADD CHECK (NOT body @@@ 'spam');
ALTER TABLE stemmed ADD hit boolean GENERATED ALWAYS AS (body @@@ 'run') STORED;
CREATE INDEX ON stemmed (id) WHERE body @@@ 'run';
CREATE INDEX ON stemmed ((body @@@ 'run'));
ALTER DOMAIN prose ADD CHECK (NOT VALUE @@@ 'spam');
CREATE TABLE checked (body text CHECK (NOT body @@@ 'spam'));
INSERT INTO checked VALUES ('ham');
\set VERBOSITY default

-- With its name, all of those work.
BEGIN;
ALTER TABLE stemmed ADD CHECK (NOT body @@@ invidx_query('spam', analyzer => 'english'));
ALTER TABLE stemmed ADD hit boolean GENERATED ALWAYS AS (body @@@ invidx_query('run', analyzer => 'english')) STORED;
CREATE INDEX runners ON stemmed (id) WHERE body @@@ invidx_query('run', analyzer => 'english');
SELECT id, hit FROM stemmed ORDER BY id;
\set VERBOSITY sqlstate
INSERT INTO stemmed VALUES (5, 'spams');
\set VERBOSITY default
ROLLBACK;

-- MERGE, rules, triggers and policies.
BEGIN;
MERGE INTO plain p USING stemmed s ON s.id = p.id WHEN MATCHED AND s.body @@@ 'run' THEN DELETE;
MERGE INTO stemmed s USING (VALUES (1), (2)) v (id) ON s.id = v.id WHEN MATCHED AND s.body @@@ 'walk' THEN DELETE;
SELECT (SELECT array_agg(id) FROM plain) AS plain, (SELECT array_agg(id ORDER BY id) FROM stemmed) AS stemmed;
CREATE FUNCTION report() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE 'inserted: %', (SELECT count(*) FROM inserted WHERE body @@@ 'run');
    RETURN NULL;
END $$;
CREATE TRIGGER report AFTER INSERT ON stemmed REFERENCING NEW TABLE AS inserted EXECUTE FUNCTION report();
INSERT INTO stemmed VALUES (6, 'runs');
CREATE ROLE regress_binding;
GRANT USAGE ON SCHEMA binding TO regress_binding;
GRANT ALL ON stemmed TO regress_binding;
ALTER TABLE stemmed ENABLE ROW LEVEL SECURITY;
CREATE POLICY runners ON stemmed USING (body @@@ 'run');
SET ROLE regress_binding;
INSERT INTO stemmed VALUES (7, 'running');
SELECT id FROM stemmed ORDER BY id;
ROLLBACK;

-- Of several indexes the first by name counts, if it is valid.  Cached plans follow.
CREATE INDEX stemmed_z ON stemmed USING invidx (body);
EXECUTE cached;
ALTER INDEX stemmed_z RENAME TO stemmed_a;
EXECUTE cached;
UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'stemmed_a'::regclass;
SELECT invidx_analyzer('stemmed', 'body');
DROP INDEX stemmed_a;
EXECUTE cached;
SET client_min_messages = error;
ALTER INDEX stemmed_m SET (analyzer = 'standard');
EXECUTE cached;
ALTER INDEX stemmed_m SET (analyzer = 'english');
EXECUTE cached;
DROP INDEX stemmed_m;
EXECUTE cached;

-- Other types are indexed by a cast, and have that index's analyzer, under row security too.
BEGIN;
CREATE TABLE casts (id int, page xml, data json, labels varchar[], code char(9));
INSERT INTO casts VALUES (1, '<p>running</p>', '["running"]', '{running}', 'running');
SET LOCAL client_min_messages = warning;
CREATE INDEX ON casts USING invidx ((page::text), (data::jsonb), (labels::text[]), (code::text)) WITH (analyzer = 'english');
CREATE ROLE regress_binding;
GRANT USAGE ON SCHEMA binding TO regress_binding;
GRANT SELECT ON casts TO regress_binding;
ALTER TABLE casts ENABLE ROW LEVEL SECURITY;
CREATE POLICY everything ON casts USING (true);
SET ROLE regress_binding;
SELECT e.* FROM unnest('{page::text, data::jsonb, labels, code}'::text[]) body,
    exceptions('{1}', format($$SELECT id FROM casts WHERE %1$s @@@ 'run' AND invidx_score(%1$s, 'run') > 0$$, body)) e;
ROLLBACK;

-- A virtual column, from PostgreSQL 18 on, is its expression under every plan.
DO $$ BEGIN
    IF current_setting('server_version_num')::int < 180000 THEN RETURN; END IF;
    CREATE TABLE computed (id int, body text);
    EXECUTE $q$ALTER TABLE computed ADD loud text GENERATED ALWAYS AS (upper(body)) VIRTUAL$q$;
    INSERT INTO computed VALUES (1, 'running');
    CREATE INDEX ON computed USING invidx (body) WITH (analyzer = 'english');
    ASSERT invidx_analyzer('computed', 'loud') = 'english';
    ASSERT NOT EXISTS (SELECT FROM exceptions('{1}',
        $q$SELECT id FROM computed WHERE loud @@@ 'run'$q$,
        $q$SELECT id FROM (TABLE computed OFFSET 0) s WHERE loud @@@ 'run'$q$,
        $q$SELECT id FROM (SELECT id, to_jsonb(c) AS data FROM computed c OFFSET 0) s WHERE data @@@ 'run'$q$,
        $q$WITH c AS MATERIALIZED (TABLE computed) SELECT id FROM c WHERE invidx_score(loud || '', 'run') > 0$q$,
        $q$SELECT doc::int AS id FROM invidx_search('computed', 'loud', 'run')$q$));
END $$;

-- An indexed expression has its own analyzer, and a partial index gives one to all rows.
CREATE INDEX ON stemmed USING invidx ((body || ' ' || short)) WITH (analyzer = 'english');
CREATE INDEX ON stemmed USING invidx (tags) WITH (analyzer = 'english') WHERE id > 1;
SELECT * FROM exceptions('{1}',
    $$SELECT id FROM stemmed WHERE body || ' ' || short @@@ 'run'$$,
    $$SELECT id FROM (SELECT id, body || ' ' || short AS b FROM stemmed OFFSET 0) s WHERE b @@@ 'run'$$,
    $$SELECT id FROM (SELECT * FROM stemmed OFFSET 0) s WHERE body || ' ' || short @@@ 'run'$$,
    $$SELECT id FROM stemmed WHERE tags @@@ 'run'$$);

-- Partitions must agree, unless the parent's index speaks for them.
CREATE TABLE parts (id int, body text) PARTITION BY LIST (id);
CREATE TABLE part1 PARTITION OF parts FOR VALUES IN (1);
CREATE TABLE part2 (body text, id int);
ALTER TABLE parts ATTACH PARTITION part2 FOR VALUES IN (2);
INSERT INTO parts VALUES (1, 'running'), (2, 'runs');
PREPARE in_parts AS SELECT count(*) FROM parts WHERE body @@@ 'run' AND id = 1;
EXECUTE in_parts;
CREATE INDEX ON part2 USING invidx (body) WITH (analyzer = 'english');
EXECUTE in_parts;
CREATE INDEX ON part1 USING invidx (body) WITH (analyzer = 'english');
EXECUTE in_parts;
CREATE INDEX parts_body ON parts USING invidx (body) WITH (analyzer = 'english');
SELECT outcome($$SELECT id FROM parts WHERE body @@@ 'run'$$);

DROP SCHEMA binding CASCADE;
