-- A seeded run of writes and upkeep, compared with plain SQL after each step.
-- The table is temporary, so that no other session's snapshot holds VACUUM back.
\set ECHO none
\i test/lib/found.sql
\set ECHO all
SET jit = off;
CREATE TEMP TABLE walk (id serial, title text, body text, other int);
CREATE INDEX walk_index ON walk USING invidx (title, body);
CREATE TEMP TABLE seen (segments bigint, buffered_rows bigint, dead_rows bigint, free_size bigint);

CREATE FUNCTION pg_temp.draw(seed text, n int) RETURNS int IMMUTABLE
RETURN ('x' || left(md5(seed), 7))::bit(28)::int % n;

-- NULL, empty, short, over a page, or too large for the buffer
CREATE FUNCTION pg_temp.prose(seed text) RETURNS text IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE kind WHEN 0 THEN NULL WHEN 1 THEN '' ELSE
        repeat((SELECT string_agg('w' || pg_temp.draw(seed || i, 1 + pg_temp.draw(i || seed, 40)), ' ')
                FROM generate_series(0, pg_temp.draw(seed, 13)) i) || ' ',
               CASE pg_temp.draw('size' || seed, 400) WHEN 0 THEN 9000 WHEN 1 THEN 500 ELSE 1 END) END
    FROM pg_temp.draw('kind' || seed, 12) kind $$;

CREATE FUNCTION pg_temp.compare(step int) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    a text := 'w' || pg_temp.draw('a' || step, 12);
    b text := 'w' || pg_temp.draw('b' || step, 30);
BEGIN
    ASSERT found('walk', format('"%s %s"', b, a))
         = ARRAY(SELECT id FROM walk WHERE strpos(' ' || body, format(' %s %s ', b, a)) > 0 ORDER BY id),
         format('phrase at step %s', step);
    ASSERT ARRAY(SELECT id FROM walk WHERE title @@@ a AND body @@@ ('-' || b) ORDER BY id)
         = ARRAY(SELECT id FROM walk WHERE strpos(' ' || title, format(' %s ', a)) > 0
                                       AND strpos(' ' || body, format(' %s ', b)) = 0 ORDER BY id),
         format('two columns at step %s', step);
    ASSERT found('walk', b)
         = ARRAY(SELECT id FROM walk WHERE strpos(' ' || body, format(' %s ', b)) > 0 ORDER BY id),
         format('word at step %s', step);
    PERFORM invidx_check('walk_index');
    INSERT INTO seen SELECT segments, buffered_rows, dead_rows, free_size FROM invidx_info('walk_index');
END $$;

\set ECHO none
SELECT CASE
    WHEN kind < 8 THEN insertion
    WHEN kind < 10 THEN format('UPDATE walk SET body = pg_temp.prose(%L || id) WHERE %s', step, some_rows)
    WHEN kind < 11 THEN format('UPDATE walk SET other = %s WHERE %s', step, some_rows)
    WHEN kind < 13 THEN format('DELETE FROM walk WHERE %s', some_rows)
    WHEN kind < 14 THEN format('BEGIN; %s; DELETE FROM walk WHERE %s; ROLLBACK', insertion, some_rows)
    WHEN kind < 17 THEN 'VACUUM walk'
    WHEN kind < 18 THEN 'DO $$ BEGIN PERFORM invidx_merge(''walk_index''); END $$'
    ELSE format('SET invidx.buffer_size = %s; SET invidx.insert_merge_size = %s',
                (ARRAY[1, 300, 3000, 30000])[1 + pg_temp.draw('buffer' || step, 4)],
                (ARRAY[0, 12, 1000])[1 + pg_temp.draw('merge' || step, 3)]) END,
    format('DO $$ BEGIN PERFORM pg_temp.compare(%s); END $$', step)
FROM generate_series(1, 300) step,
    pg_temp.draw('step' || step, 20) kind,
    format('INSERT INTO walk (title, body) SELECT pg_temp.prose(%1$L || i), pg_temp.prose(i || %1$L) '
           'FROM generate_series(0, %2$s) i', '.' || step || '.', pg_temp.draw('rows' || step, 25)) insertion,
    format('pg_temp.draw(%L || id, %s) = 0', step, 2 + pg_temp.draw('share' || step, 30)) some_rows
ORDER BY step \gexec
\set ECHO all

-- The run went through every kind of state, and inserts kept the segments few.
SELECT count(*) AS steps, max(segments) BETWEEN 20 AND 40 AS crowded, max(buffered_rows) > 20 AS buffered,
       max(dead_rows) > 0 AS dead, max(free_size) > 0 AS freed
FROM seen;
DROP FUNCTION found, found_by;
