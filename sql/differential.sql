-- Random statements must give the same rows, and the same bits in each score, with the custom
-- scans and without.  For a longer run, or another one, change the call at the end.
SET client_min_messages = warning;
CREATE SCHEMA differential;
SET search_path = differential, public;
SELECT FROM setseed(0.25);

CREATE FUNCTION random_text(longest int) RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN random() > 0.05 THEN coalesce(string_agg('w' || floor(40 * random() ^ 2.5), ' '), '') END
    FROM generate_series(1, floor(longest * random() ^ 2)::int) $$;
CREATE VIEW random_rows AS
SELECT id, floor(random() * 5)::int AS board, floor(random() * 60)::int AS thread,
    nullif(floor(random() * 200)::int, 0) AS posted, random_text(5) AS title, random_text(25) AS body
FROM generate_series(1, 500) id;

-- Several segments and a buffer, with dead rows and HOT chains.
CREATE TABLE posts (LIKE random_rows, seen int, PRIMARY KEY (id)) WITH (fillfactor = 80, autovacuum_enabled = off);
INSERT INTO posts SELECT * FROM random_rows WHERE id <= 300;
CREATE INDEX ON posts USING invidx (title, body);
CREATE INDEX ON posts (posted);
CREATE INDEX ON posts (board);
INSERT INTO posts SELECT * FROM random_rows WHERE id BETWEEN 301 AND 450;
DELETE FROM posts WHERE id % 19 = 0;
VACUUM ANALYZE posts;
INSERT INTO posts SELECT * FROM random_rows WHERE id > 450;
UPDATE posts SET seen = 1 WHERE id % 7 = 0 AND id > 200;
UPDATE posts SET body = random_text(25) WHERE id % 23 = 0 AND id > 200;

-- Partitions: one empty, one with other column numbers, one partitioned itself.
CREATE TABLE parts (LIKE posts) PARTITION BY RANGE (id);
CREATE TABLE parts_empty PARTITION OF parts FOR VALUES FROM (MINVALUE) TO (0);
CREATE TABLE parts_low (dropped int, LIKE posts);
ALTER TABLE parts_low DROP dropped;
ALTER TABLE parts ATTACH PARTITION parts_low FOR VALUES FROM (0) TO (200);
CREATE TABLE parts_high PARTITION OF parts FOR VALUES FROM (200) TO (MAXVALUE) PARTITION BY HASH (thread);
CREATE TABLE parts_high0 PARTITION OF parts_high FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parts_high1 PARTITION OF parts_high FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts TABLE posts;
CREATE INDEX ON parts USING invidx (title, body);
CREATE INDEX ON parts (posted DESC NULLS LAST);
VACUUM ANALYZE parts;

CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM posts WHERE board < 4;
CREATE VIEW both_tables AS SELECT * FROM posts WHERE id % 2 = 0 UNION ALL SELECT * FROM parts WHERE id % 2 = 1;
CREATE TABLE boards AS SELECT board AS number, 'w' || board * 3 AS topic FROM generate_series(1, 6) board;
ANALYZE boards;

-- {name} stands for one of that name's expansions.  {name:1} stands for the same one throughout a
-- statement.  $1 is a query and $2 a number.  Statements from "ordered" have one right order.
CREATE TABLE grammar (name text, expansions text[]);
INSERT INTO grammar VALUES
('word', '{w0,w1,w2,w3,w5,w8,w13,w21,w39,absent}'),
('typed', ARRAY['{word}', '{word}', '{word} {word}', '{word} OR {word} OR {word}', '{word} -{word}', '-{word}',
    '"{word} {word}"', 'w1*', 'w21~', '({word} OR {word}) {word}']),
('query', ARRAY[$$'{typed}'$$, $$'{typed}'$$, '$1', '$1', '$1', $$invidx_query($1, 'any')$$, '(SELECT $1)',
    $$nullif($1, 'w1')$$, $$invidx_query($1 || ' {word}', analyzer => 'standard')$$]),
('text', ARRAY['body', 'body', 'body', 'title', 'ARRAY[title, body]', $$ARRAY[coalesce(body, ''), title]$$,
    $$coalesce(body, '')$$]),
('match', ARRAY['{text:1} @@@ {query:1}']),
('score', ARRAY['{ranked:1}', '{ranked:1}', '{ranked:1}', '{ranked:1}', '{ranked:1}', 'invidx_score({text}, {query})',
    'invidx_score({text:1}, {query:1}, k1 => $2, b => 0.5)', $$invidx_score(ARRAY[title, body], {query:1}, '{3, 0.5}')$$,
    '({ranked:1} + invidx_score(title, {query}))', 'invidx_score({text:1}, {query:1}, k1 => board)']),
('ranked', ARRAY['invidx_score({text:1}, {query:1})']),
('filter', ARRAY['board = 2', 'board IN (1, 3)', 'posted < 30', 'id % 10 = 3', 'id > 250', 'board = 1 AND posted > 100',
    '(board = 0 OR posted < 10)', '{text} @@@ {query}', 'NOT title @@@ {query}', '{score:1} > 1', '$2 > 2', 'seen IS NULL',
    'id < $2 * 40', 'board IN (SELECT number FROM boards)', 'board = (SELECT min(number) FROM boards)',
    'NOT EXISTS (SELECT FROM boards WHERE number = thread)']),
('where', ARRAY['{match}', '{match}', '{match}', '{match}', '{match} AND {filter}', '{match} AND {filter}',
    '{match} AND {filter} AND {filter}', '({match} OR {filter})', '{filter}']),
('table', ARRAY['posts', 'posts', 'posts', 'posts', 'parts', 'parts', 'barrier', 'both_tables', '(TABLE posts OFFSET 0)']),
('from', ARRAY['{table} p', '{table} p', '{table} p', '{table} p', '{table} p', '{table} p JOIN boards ON number = board',
    '{table} p LEFT JOIN boards ON number = board', '(SELECT number * 50 AS n FROM boards) b FULL JOIN {table} p ON n = id',
    'boards LEFT JOIN {table} p ON number = board AND id < 300', '{table} p, unnest(ARRAY[1, 2]) u']),
('rows', ARRAY['FROM {from} WHERE {where}']),
('limit', ARRAY['LIMIT 10', 'LIMIT 1', 'LIMIT $2', 'LIMIT $2 OFFSET 5', 'LIMIT 5 OFFSET $2', 'LIMIT 200', 'OFFSET 3', '',
    'FETCH FIRST 3 ROWS WITH TIES', 'LIMIT (SELECT $2)']),
('order', ARRAY['{score:1} DESC', '{score:1} DESC', '{score:1} DESC', '{score:1} DESC NULLS LAST', '{score:1}', 'posted DESC',
    'posted', 'posted DESC NULLS LAST', 'board DESC', 'board, {score:1} DESC', '{score:1} DESC, posted DESC']),
('output', ARRAY['{score:1}', '{score:1}', '{score:1}, {score}', 'title', 'p', 'count(*) OVER ()', 'count(*) OVER (), {score:1}',
    'invidx_snippet(body, {query:1}), {score:1}', 'invidx_highlight(title, {query:1}), count(*) OVER ()', '{match}',
    'rank() OVER (ORDER BY {score:1} DESC)', 'max({score:1}) OVER (PARTITION BY board)', 'generate_series(1, 1), {score:1}',
    '(SELECT {score:1} + number FROM boards ORDER BY number LIMIT 1)', 'count(*) OVER (PARTITION BY board), count(*) OVER ()']),
('aggregate', ARRAY['count(*)', 'count(*)', 'count(*)', 'count(1), count(*) + 1', 'count(title)', 'max({score:1})',
    'count(*), min({score:1})', 'max(posted)', 'count(DISTINCT {score:1})', 'count(*) FILTER (WHERE {score:1} > 1)',
    'array_agg(id ORDER BY {score:1} DESC, id)', 'percentile_disc(0.5) WITHIN GROUP (ORDER BY {score:1})',
    '_invidx_tally_sum(_invidx_tally(body, invidx_query($1, analyzer => ''standard'')))']),
('ordered', ARRAY[
    'SELECT id, {output} {rows} ORDER BY {order}, id {limit}',
    'SELECT id, {output} {rows} ORDER BY {order}, id DESC {limit}',
    'SELECT id, {output} {rows} ORDER BY {order}, id {limit}',
    'SELECT {score:1} {rows} ORDER BY 1 DESC {limit}',
    'SELECT {score:1}, count(*) OVER () {rows} ORDER BY 1 DESC {limit}',
    'SELECT posted {rows} ORDER BY 1 DESC {limit}',
    'SELECT DISTINCT {score:1} {rows} ORDER BY 1 DESC {limit}',
    'SELECT DISTINCT ON (thread) thread, id, {score:1} {rows} ORDER BY thread, {score:1} DESC, id {limit}',
    'SELECT DISTINCT ON (thread) id, invidx_snippet(body, {query:1}) {rows} ORDER BY thread, {score:1} DESC, id {limit}',
    'SELECT invidx_highlight(lower(title) || count(*), {query:1}), {aggregate} {rows} GROUP BY lower(title) ORDER BY lower(title) {limit}',
    'SELECT thread, max({score:1}) {rows} GROUP BY 1 ORDER BY 2 DESC, 1 {limit}',
    'SELECT id, {score:1} FROM posts WHERE {where} ORDER BY {order}, id LIMIT $2 FOR UPDATE',
    'SELECT id, s FROM (SELECT id, {score:1} AS s {rows}) x WHERE s > 0.5 ORDER BY s DESC, id {limit}',
    'WITH c AS MATERIALIZED (SELECT p.* {rows}) SELECT id, {score:1} FROM c ORDER BY 2 DESC, id {limit}']),
('unordered', ARRAY[
    'SELECT id, {output} {rows}',
    'SELECT {aggregate} {rows}',
    'SELECT {aggregate} {rows}',
    'SELECT {aggregate} {rows} HAVING count(*) > 20',
    'SELECT board, {aggregate} {rows} GROUP BY board',
    'SELECT board, {aggregate} {rows} GROUP BY ROLLUP (board) HAVING max({score:1}) > 1',
    'SELECT {score:1}, count(*) {rows} GROUP BY 1',
    'SELECT body, {ranked:1} {rows} GROUP BY title, body',
    'SELECT id, {score:1} {rows} GROUP BY GROUPING SETS ((id, title, body, board), (board))',
    'SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY thread ORDER BY {score:1} DESC, id) n {rows}) x WHERE n <= 1',
    'SELECT * FROM (SELECT id, count(*) OVER () n {rows}) x WHERE n < 50',
    'SELECT * FROM (SELECT id, count({score:1}) OVER (ORDER BY id) n {rows}) x WHERE n < 5',
    'SELECT topic, id, invidx_score(body, topic) FROM boards JOIN {table} p ON body @@@ topic AND {filter}',
    'SELECT topic, (SELECT count(*) FROM {table} p WHERE {text} @@@ topic) FROM boards',
    'SELECT topic, x.* FROM boards o LEFT JOIN LATERAL (SELECT id, invidx_score(body, o.topic), {output} FROM {table} p
     WHERE body @@@ o.topic ORDER BY 2 DESC, id LIMIT o.number) x ON true',
    'SELECT o.number, x.* FROM boards o, LATERAL (SELECT id, {score:1} FROM {table} p WHERE {match} AND board = o.number
     ORDER BY {order}, id LIMIT 2) x',
    'SELECT o.number, x.* FROM boards o LEFT JOIN LATERAL (SELECT id, o.topic, {score:1} FROM {table} p WHERE {where}) x
     ON id % 100 = o.number',
    'SELECT o.number, s FROM boards o LEFT JOIN (SELECT id, coalesce({score:1}, -1) AS s {rows}) x ON id = o.number * 30',
    'SELECT number FROM boards o WHERE EXISTS (SELECT FROM {table} p WHERE thread = o.number AND {where})',
    'SELECT id, {score:1} {rows} UNION SELECT id, {score} {rows}',
    'SELECT * FROM (SELECT id, {score:1} {rows}) a FULL JOIN (SELECT id, {score} {rows}) b USING (id)',
    'DELETE FROM posts p WHERE id < 100 AND {where} RETURNING id, {score:1}']),
('settings', ARRAY['{cache}', '{cache}; SET LOCAL {setting}', '{cache}; SET LOCAL {setting}; SET LOCAL {setting}']),
('cache', ARRAY['SET LOCAL plan_cache_mode = force_generic_plan', 'SET LOCAL plan_cache_mode = force_custom_plan']),
('setting', ARRAY['enable_seqscan = off', 'enable_sort = off', 'enable_hashjoin = off', 'enable_hashagg = off',
    'enable_bitmapscan = off', 'enable_incremental_sort = off', 'work_mem = 64', 'enable_partitionwise_aggregate = on',
    'enable_material = off', 'random_page_cost = 0.1', 'random_page_cost = 0.1',
    'parallel_setup_cost = 0; SET LOCAL parallel_tuple_cost = 0; SET LOCAL min_parallel_table_scan_size = 0']);

CREATE FUNCTION expand(template text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    symbol text[];
    choice text;
    kept jsonb := '{}';
BEGIN
    LOOP
        symbol := regexp_match(template, '\{([a-z]+)(:1)?\}');
        IF symbol IS NULL THEN
            RETURN template;
        END IF;
        SELECT expansions[1 + floor(random() * cardinality(expansions))] INTO choice FROM grammar WHERE name = symbol[1];
        IF symbol[2] IS NOT NULL THEN
            -- What it refers to that is not itself kept is chosen now, once.
            choice := expand(regexp_replace(choice, '\{([a-z]+:1)\}', '<\1>', 'g'));
            choice := coalesce(kept ->> symbol[1], regexp_replace(choice, '<([a-z]+:1)>', '{\1}', 'g'));
            kept := kept || jsonb_build_object(symbol[1], choice);
        END IF;
        template := regexp_replace(template, '\{[a-z]+(:1)?\}', choice);
    END LOOP;
END $$;

-- Rolls back whatever it sets or writes.
CREATE FUNCTION run(statement text, arguments text, settings text, OUT rows text[], OUT plan text)
LANGUAGE plpgsql AS $$
DECLARE
    r record;
    line text;
BEGIN
    EXECUTE 'PREPARE statement (text, int) AS ' || statement;
    BEGIN
        EXECUTE settings;
        FOR line IN EXECUTE 'EXPLAIN (VERBOSE, COSTS OFF) EXECUTE statement' || arguments LOOP
            plan := concat(plan, line);
        END LOOP;
        FOR r IN EXECUTE 'EXECUTE statement' || arguments LOOP
            rows := rows || r::text;
        END LOOP;
        RAISE SQLSTATE 'ZZ000';
    EXCEPTION WHEN SQLSTATE 'ZZ000' THEN
        DEALLOCATE statement;
    END;
EXCEPTION WHEN OTHERS THEN
    DEALLOCATE ALL;
    RAISE WARNING E'%\n%; PREPARE s (text, int) AS %; EXECUTE s%', SQLERRM, settings, statement, arguments;
END $$;

-- Warns of each difference, and tells which features of the scans the plans have used.
CREATE FUNCTION compare(seed float8, statements int) RETURNS TABLE (feature text, used boolean) LANGUAGE plpgsql AS $$
DECLARE
    plans text[];
    answered int := 0;
BEGIN
    PERFORM setseed(seed);
    FOR i IN 1..statements LOOP
        DECLARE
            is_ordered boolean := random() < 0.5;
            statement text := expand(CASE WHEN is_ordered THEN '{ordered}' ELSE '{unordered}' END);
            arguments text := format('(%L, %s)', expand('{typed}'), floor(random() * 12));
            settings text := expand('{settings}');
            got record := run(statement, arguments, settings);
            expected record := run(statement, arguments, 'SET LOCAL enable_indexscan = off; SET LOCAL enable_bitmapscan = off');
        BEGIN
            IF NOT is_ordered THEN
                got.rows := array(SELECT unnest(got.rows) ORDER BY 1);
                expected.rows := array(SELECT unnest(expected.rows) ORDER BY 1);
            END IF;
            IF got.rows IS DISTINCT FROM expected.rows OR expected.plan LIKE '%Custom Scan%' THEN
                RAISE WARNING E'rows differ\n%; PREPARE s (text, int) AS %; EXECUTE s%', settings, statement, arguments;
            END IF;
            plans := plans || got.plan;
            answered := answered + (cardinality(got.rows) > 0 IS TRUE)::int;
        END;
    END LOOP;
    RETURN QUERY SELECT 'rows, in most statements', answered > statements / 2;
    RETURN QUERY SELECT f, EXISTS (SELECT FROM unnest(plans) p WHERE p ~ f) FROM unnest(ARRAY['Index Cond: \(ARRAY',
        'Index Scores', 'Index Tallies', 'Order: best score first', 'Order: \w+_idx', 'invidx count', 'Parallel Custom Scan',
        'Merge Append', 'Index Name[^>]*->  Bitmap']) f;
END $$;

SELECT * FROM compare(0.5, 1000);

DROP SCHEMA differential CASCADE;
