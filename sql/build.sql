-- CREATE INDEX in memory and spilled, serial and parallel, and past the sizes of small integers.
-- invidx_check compares every posting and position with the table.
SELECT setseed(0.3);
CREATE TABLE texts (id int, title text, body text, tags text[]) WITH (autovacuum_enabled = off);
INSERT INTO texts
SELECT id, CASE WHEN id % 3 > 0 THEN 't' || id % 100 || ' 倒排索引' END,
       (SELECT string_agg('w' || floor(power(50000, random())), ' ')
        FROM generate_series(1, CASE WHEN id = 999 THEN 60000 ELSE id % 9 END)),
       ARRAY['a b', 'c' || id % 5]
FROM generate_series(1, 30000) id;

CREATE FUNCTION build(memory text, workers int, available int, OUT documents bigint,
                      OUT words bigint, OUT segments bigint) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('maintenance_work_mem', memory, true),
            set_config('max_parallel_maintenance_workers', workers::text, true),
            set_config('max_parallel_workers', available::text, true);
    CREATE INDEX texts_index ON texts USING invidx (title, (body || ''), tags);
    PERFORM invidx_check('texts_index');
    SELECT i.documents, i.words, i.segments INTO documents, words, segments
    FROM invidx_info('texts_index') i;
    DROP INDEX texts_index;
END $$;

ALTER TABLE texts SET (parallel_workers = 4);
SELECT * FROM (VALUES ('64MB', 0, 0), ('1MB', 0, 0), ('64MB', 4, 4), ('1MB', 4, 4), ('64MB', 4, 1),
                      ('64MB', 4, 0)) s (memory, workers, available),
              build(memory, workers, available);
SELECT (SELECT count(DISTINCT word) FROM texts, string_to_table(body, ' ') word) + 100 + 3 + 7 AS words;

SET max_parallel_maintenance_workers = 2;
CREATE INDEX CONCURRENTLY texts_index ON texts USING invidx (body);
SELECT invidx_check('texts_index');
DROP INDEX texts_index;

-- One word 70,000 times in a row, and 5 MB of distinct words.
TRUNCATE texts;
INSERT INTO texts (id, body)
VALUES (1, repeat('same ', 70000)), (2, 'same'),
       (3, (SELECT string_agg('distinct' || n, ' ') FROM generate_series(1, 350000) n));
SELECT memory, build.* FROM unnest(ARRAY['1MB', '4GB']) memory, build(memory, 0, 0);
SET maintenance_work_mem = '1MB';
SELECT count(*), sum(total), max(postings) FILTER (WHERE docs = 2) FROM invidx_build('texts', 'body');
SET maintenance_work_mem = '4GB';
SELECT count(*), sum(total), max(postings) FILTER (WHERE docs = 2) FROM invidx_build('texts', 'body');

DROP FUNCTION build;
DROP TABLE texts;
