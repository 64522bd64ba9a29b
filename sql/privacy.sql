-- Nothing that a user can ask reveals a word of a row that is hidden from them.
--
-- Two schemas hold the same visible rows, and hidden rows of the same lengths.  In one, those are
-- full of the words that are asked about.  Every statement must then give the same answer in both.
SET client_min_messages = warning;
SET jit = off; -- A disabled scan costs enough to be compiled.
CREATE ROLE regress_reader;

CREATE PROCEDURE make_world(name text, hidden text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE SCHEMA %1$I; GRANT USAGE ON SCHEMA %1$I TO PUBLIC; SET LOCAL search_path = %1$I, public', name);
    CREATE TABLE docs (id int PRIMARY KEY, tenant int, title text, body text) WITH (autovacuum_enabled = off);
    INSERT INTO docs
    SELECT i, i % 50, CASE i % 50 WHEN 1 THEN 'open title' WHEN 2 THEN hidden ELSE 'other' END,
        CASE i % 50 WHEN 1 THEN repeat('common ', i % 7) || 'word' || i % 3 WHEN 2 THEN hidden ELSE 'other' END
    FROM generate_series(1, 2000) i;
    CREATE TABLE private AS TABLE docs;
    CREATE TABLE parts (LIKE docs) PARTITION BY RANGE (id);
    CREATE TABLE part1 PARTITION OF parts FOR VALUES FROM (0) TO (1000);
    CREATE TABLE part2 PARTITION OF parts DEFAULT;
    INSERT INTO parts TABLE docs;
    CREATE INDEX docs_words ON docs USING invidx (title, body);
    CREATE INDEX docs_tenant ON docs (tenant);
    CREATE INDEX private_words ON private USING invidx (title, body);
    CREATE INDEX ON parts USING invidx (title, body);
    ANALYZE docs, private, parts;

    ALTER TABLE docs ENABLE ROW LEVEL SECURITY;
    CREATE POLICY own ON docs USING (tenant = 1);
    ALTER TABLE parts ENABLE ROW LEVEL SECURITY;
    CREATE POLICY own ON parts USING (tenant = 1);
    CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM private WHERE tenant = 1;
    CREATE VIEW invoker WITH (security_invoker) AS TABLE docs;
    CREATE VIEW ordinary AS SELECT * FROM private WHERE tenant = 1;
    CREATE VIEW bypassing AS SELECT * FROM docs WHERE tenant = 1;
    GRANT SELECT ON docs, parts, barrier, invoker, ordinary, bypassing TO regress_reader;
    GRANT SELECT (id, tenant) ON private TO regress_reader;
END $$;
CALL make_world('telling', 'secret common common word1 secret');
CALL make_world('silent', 'lorem ipsum dolor sit amet');

-- The rows or the error, and what the index's counters have gained.
CREATE FUNCTION answer(world text, statement text, setting text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    counters text := $q$SELECT sum(pg_stat_get_xact_tuples_returned(c.oid) + pg_stat_get_xact_tuples_fetched(c.oid))
                        FROM pg_class c JOIN pg_am a ON a.oid = relam WHERE amname = 'invidx'$q$;
    before bigint;
    after bigint;
    answer text;
    r record;
BEGIN
    EXECUTE format('SET LOCAL search_path = %I, public; %s', world, setting);
    EXECUTE counters INTO before;
    FOR r IN EXECUTE statement LOOP
        -- OIDs differ between the schemas.
        answer := concat(answer, regexp_replace(r::text, '\d{5,}', '', 'g'), E'\n');
    END LOOP;
    EXECUTE counters INTO after;
    RAISE USING MESSAGE = concat(answer, 'counted ', after - before);
EXCEPTION WHEN OTHERS THEN
    RETURN replace(SQLERRM, world, '');
END $$;

CREATE TABLE probes AS
SELECT format(template, source, query) AS statement, setting, source, template ~ 'ANALYZE' AS is_analyzed
FROM unnest(ARRAY['docs', 'parts', 'barrier', 'invoker', 'ordinary', 'bypassing', 'private']) source,
    unnest(ARRAY['secret', 'common OR secret OR "common word1" OR wor* OR commen~']) query,
    unnest(ARRAY['', 'SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off']) setting,
    unnest(ARRAY[
        $$SELECT count(*) FROM %s WHERE body @@@ %L$$,
        $$SELECT id, invidx_score(body, %2$L) s, count(*) OVER () FROM %1$s WHERE body @@@ %2$L ORDER BY s DESC, id LIMIT 3$$,
        $$SELECT max(invidx_score(ARRAY[title, body], %2$L)) FROM %1$s$$,
        $$SELECT id FROM %s WHERE body @@@ %L AND 1 / (tenant - 2) < 0 ORDER BY id$$,
        $$SELECT * FROM invidx_search(%L, 'body', %L, k => 3)$$,
        $$SELECT * FROM invidx_search(%L, 'body', %L, 'tenant')$$,
        $$SELECT _invidx_score('secret common', invidx_query(%2$L, analyzer => 'standard'), '{}', 1.2, 0.75,
              ARRAY[%1$L::regclass, 1, 0, 4, 0]::oid[])$$,
        $$SELECT * FROM invidx_vocabulary(%L, 'body') WHERE word IN ('common', %L)$$,
        $$SELECT * FROM invidx_suggest(%L, 'body', left(%L, 2))$$,
        $$SELECT k FROM %s, invidx_keywords(body) k WHERE id = 101$$,
        $$EXPLAIN SELECT id FROM %s WHERE body @@@ %L$$,
        $$EXPLAIN (ANALYZE, TIMING OFF, SUMMARY OFF, BUFFERS OFF) SELECT id FROM %s WHERE body @@@ %L$$,
        $$EXPLAIN (ANALYZE, TIMING OFF, SUMMARY OFF, BUFFERS OFF) SELECT count(*) FROM %s WHERE body @@@ %2$L OR title @@@ %2$L$$
    ]) template;
GRANT SELECT ON probes TO regress_reader;

-- An ordinary view hides nothing from a plan that its reader can steer, or from EXPLAIN ANALYZE.
DELETE FROM probes WHERE source IN ('ordinary', 'bypassing') AND (is_analyzed OR setting <> '' OR statement ~ ' / ');

-- The owner can tell the schemas apart, so the probes are sharp.
SELECT count(*) > 10 AS differ FROM probes
WHERE source = 'private' AND setting = '' AND answer('telling', statement, setting) <> answer('silent', statement, setting);

SET ROLE regress_reader;
CREATE TEMP TABLE answers AS
SELECT *, answer('telling', statement, setting) AS telling, answer('silent', statement, setting) AS silent FROM probes;
SELECT statement, setting, telling, silent FROM answers WHERE telling <> silent;
SELECT source, string_agg(DISTINCT telling, '; ') FILTER (WHERE telling !~ 'counted') AS errors,
    bool_or(telling ~ 'Custom Scan \(invidx\)') AS uses_index
FROM answers GROUP BY 1 ORDER BY 1;

-- df counts the 35 visible rows that hold the word; the number of rows and their length are of all.
SET search_path = telling, public;
SELECT abs(invidx_score(body, 'common') / (ln(1 + (2000 - 35 + 0.5) / (35 + 0.5)) * 2.2
    / (1 + 1.2 * (0.25 + 0.75 * 2 / (2280 / 2000.0)))) - 1) < 0.001 AS is_bm25
FROM docs WHERE id = 1;
SELECT count(*) FROM docs WHERE body @@@ 'common';
SET row_security = off;
SELECT _invidx_score('x', invidx_query('x', analyzer => 'standard'), '{}', 1.2, 0.75, ARRAY['docs'::regclass, 0, 0, 4, 0]::oid[]);
RESET row_security;
SELECT _invidx_score('x', invidx_query('x', analyzer => 'standard'), '{}', 1.2, 0.75, ARRAY['part1'::regclass, 0, 0, 4, 0]::oid[]);
RESET ROLE;

-- A column's grant is enough for its score, and no more.  A cached plan is no way around either.
GRANT SELECT (title) ON private TO regress_reader;
PREPARE titles AS SELECT id, invidx_score(title, 'open') > 0 AS scored FROM ordinary ORDER BY id LIMIT 1;
PREPARE bodies AS SELECT id, invidx_score(body, 'common') > 0 AS scored FROM ordinary ORDER BY id LIMIT 1;
EXECUTE bodies;
SET ROLE regress_reader;
EXECUTE titles;
EXECUTE bodies;
SELECT doc FROM invidx_search('private', 'title', 'open', k => 1);
RESET ROLE;

-- An OID is no way into a schema that is closed.
SELECT 'silent.docs'::regclass::oid AS closed \gset
ALTER TABLE silent.docs DISABLE ROW LEVEL SECURITY;
REVOKE USAGE ON SCHEMA silent FROM PUBLIC;
SET ROLE regress_reader;
SELECT invidx_with_statistics(:closed, 'body', 'lorem');
SELECT * FROM _invidx_keywords('lorem'::text, 'standard', ARRAY[:closed, 0, 0, 4, 0]::oid[], 1);
RESET ROLE;

-- The rows of a partial index say something about its predicate.
DROP INDEX private_words;
CREATE INDEX ON private USING invidx (title) WHERE body LIKE 'secret%';
SET ROLE regress_reader;
\set VERBOSITY terse
EXECUTE titles;
RESET ROLE;

DROP SCHEMA telling, silent CASCADE;
DROP ROUTINE public.make_world, public.answer;
DROP TABLE public.probes, answers;
DROP ROLE regress_reader;
