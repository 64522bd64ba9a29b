-- A condition on "word" gives the rows of a full build, and reads only the rows that it must.
SELECT setseed(0.7);
CREATE TABLE texts (id int PRIMARY KEY, file int, body text) WITH (autovacuum_enabled = off);
INSERT INTO texts
SELECT id, id % 50, (SELECT string_agg('w' || floor(power(3000, random())), ' ')
                     FROM generate_series(0, id % 20))
FROM generate_series(1, 4000) id;
INSERT INTO texts VALUES (5001, 1, 'Running runs 水果 rare'), (5002, 1, '果 rare agreed'), (5003, 2, NULL);
CREATE INDEX ON texts USING invidx (body) WITH (analyzer = 'english');
INSERT INTO texts VALUES (5004, 3, 'buffered rare w1');
DELETE FROM texts WHERE id % 10 = 0;
ANALYZE texts;
SELECT invidx_create_views('texts', 'body', doc, prefix => doc) FROM unnest(ARRAY['id', 'file']) doc;

CREATE TABLE sources AS SELECT unnest(ARRAY[
    'id_counts', 'id_postings', 'file_counts', 'file_postings', $$invidx_build('texts', 'body')$$,
    $$invidx_counts('texts', 'body', 'file')$$, $$invidx_vocabulary('texts', 'body')$$]) AS source;

CREATE FUNCTION rows_read() RETURNS bigint LANGUAGE sql AS $$
    SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relid = 'texts'::regclass $$;

-- For each condition, in a custom and in a generic plan: the rows that all the sources gave, how
-- many of those differ from a filtered full build, and whether each query read few rows.
CREATE FUNCTION compare(conditions text[])
RETURNS TABLE (condition text, compared bigint, wrong bigint, few_read bool) LANGUAGE plpgsql AS $$
DECLARE
    source text;
    mode text;
    before bigint;
    got text[];
    wanted text[];
BEGIN
    FOR source IN TABLE sources LOOP
        EXECUTE format('CREATE TEMP TABLE %I AS SELECT * FROM %s', source, source);
        EXECUTE format('ALTER TABLE pg_temp.%I RENAME TO %I', source, md5(source));
    END LOOP;
    FOREACH condition IN ARRAY conditions LOOP
        SELECT 0, 0, true INTO compared, wrong, few_read;
        FOR source, mode IN SELECT * FROM sources, unnest('{custom,generic}'::text[]) LOOP
            PERFORM set_config('plan_cache_mode', format('force_%s_plan', mode), true);
            EXECUTE format('PREPARE q (text, text[]) AS SELECT ARRAY(SELECT r::text FROM
                            (SELECT * FROM %s WHERE %s) r ORDER BY 1)', source, condition);
            before := rows_read();
            EXECUTE $q$EXECUTE q ('rare', '{w2999,rare,NULL,rare}')$q$ INTO got;
            few_read := few_read AND rows_read() - before < 200;
            EXECUTE 'DEALLOCATE q';
            EXECUTE format('SELECT ARRAY(SELECT r::text FROM %I r WHERE %s ORDER BY 1)', md5(source),
                           condition) INTO wanted USING 'rare', '{w2999,rare,NULL,rare}'::text[];
            SELECT compared + cardinality(got), wrong + (got <> wanted)::int
            INTO compared, wrong;
        END LOOP;
        RETURN NEXT;
    END LOOP;
END $$;

SELECT * FROM compare(ARRAY[
    $$word = 'rare'$$, $$'run' = word$$, $$word = 'agre'$$, $$word = 'Running'$$, $$word = ''$$,
    $$word = 'rare w1'$$, $$word = '果'$$, $$word = '水果'$$, $$word = $1$$, $$word = (SELECT $1)$$,
    $$word IN ('rare', 'buffer', NULL)$$, $$word = ANY ($2)$$, $$word = ANY ('{}')$$,
    $$word = nullif($1, $1)$$, $$word LIKE 'w299%'$$, $$word LIKE 'w29_9'$$, $$word LIKE 'r\are'$$,
    $$word LIKE $1 || '%'$$, $$word ^@ '水'$$, $$word ^@ ANY ('{r,ra,w2999}')$$,
    $$word COLLATE "C" = 'rare' AND word LIKE 'r%'$$,
    $$word = $1 OR 'run' = word OR word = nullif($1, $1)$$, $$starts_with(word, 'ra') OR word ^@ '水'$$,
    $$word = 'run' OR word LIKE 'ra%'$$, $$word = 'run' OR word IN ('rare', 'agre')$$, $$starts_with('rarely', word)$$,
    $$word LIKE '%are'$$, $$word <> ALL ('{rare}') AND word < 'c'$$,
    $$word = ANY (ARRAY(SELECT repeat('w', 999) || generate_series(1, 70)) || $2)$$]);

-- Rows of the table that an outer or an anti join keeps are not lost.
SELECT id, word FROM texts LEFT JOIN LATERAL invidx_words(body, 'english') w ON word = 'run'
WHERE id > 5000 ORDER BY id;
SELECT id FROM texts WHERE id > 5000 AND
    NOT EXISTS (SELECT FROM invidx_words(body, 'english') WHERE word = 'run') ORDER BY id;
SELECT n, doc FROM generate_series(5001, 5003) n LEFT JOIN id_counts ON doc = n AND word = 'run'
ORDER BY n;

-- A look-up for each row of another query.
SELECT w, (SELECT postings FROM id_postings WHERE word = w) AS view,
       (SELECT postings FROM invidx_build('texts', 'body') WHERE word = w) AS function
FROM unnest('{rare,none,run,run}'::text[]) w;

-- The index has other words than this analyzer's.
SELECT * FROM invidx_build('texts', 'body', analyzer => 'whitespace') WHERE word = 'Running';

SET client_min_messages = warning;
DROP FUNCTION compare, rows_read;
DROP TABLE texts, sources CASCADE;
