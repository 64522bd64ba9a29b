-- The score as an ordinary expression, its statistics, and the plans of a search page.
SET client_min_messages = warning;
CREATE SCHEMA scoring;
SET search_path = scoring, public;
SET max_parallel_workers_per_gather = 0;

CREATE TABLE posts (id int PRIMARY KEY, board int, posted int, title text, body text) WITH (autovacuum_enabled = off);
INSERT INTO posts
SELECT i, i % 8, i * 7919 % 5000, 't' || i % 500,
    CASE WHEN i % 100 > 0 THEN repeat('apple ', i % 5) || repeat('pear ', (i % 7 = 0)::int) || repeat('filler ', i % 97) END
FROM generate_series(1, 5000) i;

-- Without statistics there is no score.
SELECT invidx_score(body, 'apple') FROM posts;
CREATE INDEX posts_words ON posts USING invidx (title, body);
CREATE INDEX posts_posted ON posts (posted);
VACUUM ANALYZE posts;
SELECT invidx_score('apple', 'apple');
\set VERBOSITY terse
SELECT invidx_score(title || body, 'apple') FROM posts;
SELECT invidx_score(body, invidx_query('apple', analyzer => 'english')) FROM posts;
SELECT invidx_score(ARRAY[body, 'apple'], 'apple') FROM posts;
SELECT invidx_score(body, 'apple', k1 => -1) FROM posts;
SELECT invidx_score(body, 'apple', b => 'NaN') FROM posts;
SELECT invidx_score(ARRAY[title, body], 'apple', weights => '{1}') FROM posts;
SELECT invidx_score(ARRAY[title, body], 'apple', weights => '{1, NULL}') FROM posts;
SELECT invidx_score(ARRAY[title, body], 'apple', weights => '{1, -1}') FROM posts;
\set VERBOSITY default

-- BM25, NULLs, and columns as a weighted sum.
SELECT abs(invidx_score(body, 'apple') / (ln(1 + (n - df + 0.5) / (df + 0.5)) * 3 * 2.2 / (3 + 1.2 * (0.25 + 0.75 * 6 / average))) - 1) < 1e-6 AS is_bm25
FROM posts, (SELECT count(body) AS n, count(*) FILTER (WHERE body ~ 'apple') AS df, avg(regexp_count(body, ' ')) AS average FROM posts) s
WHERE id = 3;
SELECT invidx_score(body, 'apple') AS of_null, invidx_score(title, NULL) AS for_null, invidx_score(title, 'apple') AS absent,
    invidx_score(ARRAY[title, body], 't100') = invidx_score(title, 't100') AS null_adds_nothing
FROM posts WHERE id = 100;
SELECT count(*), max(abs(invidx_score(ARRAY[title, body], 't7 pear', weights => '{3, 0.5}')
    - 3 * invidx_score(title, 't7 pear') - 0.5 * invidx_score(body, 't7 pear'))) < 1e-5 AS is_sum
FROM posts WHERE ARRAY[title, body] @@@ 't7 pear';
SELECT array_agg(id ORDER BY id) FROM posts WHERE ARRAY[title, body] @@@ 't7 -pear -"t7 apple"' AND id < 2000;

-- The same bits wherever it stands.
SET enable_indexscan = off;
CREATE TABLE expected AS SELECT id, invidx_score(body, 'apple pear') AS score FROM posts WHERE body @@@ 'apple pear';
RESET enable_indexscan;
CREATE VIEW hits AS SELECT id, invidx_score(body, 'apple pear') AS score FROM posts WHERE body @@@ 'apple pear';
CREATE MATERIALIZED VIEW stored_hits AS TABLE hits;
CREATE FUNCTION in_sql(q text) RETURNS SETOF expected LANGUAGE sql STABLE
BEGIN ATOMIC SELECT id, invidx_score(body, q) FROM posts WHERE body @@@ q ORDER BY 2 DESC; END;
CREATE FUNCTION in_plpgsql(q invidxquery) RETURNS SETOF expected LANGUAGE plpgsql AS $$
DECLARE
    hit expected;
BEGIN
    FOR hit IN SELECT id FROM posts WHERE body @@@ q LOOP
        SELECT invidx_score(body, q) INTO hit.score FROM posts WHERE id = hit.id;
        RETURN NEXT hit;
    END LOOP;
END $$;
SELECT place, count(*), count(*) FILTER (WHERE s.score = e.score) AS same
FROM (SELECT 'view', * FROM hits
    UNION ALL SELECT 'materialized view', * FROM stored_hits
    UNION ALL SELECT 'SQL function', * FROM in_sql('apple pear')
    UNION ALL SELECT 'PL/pgSQL', * FROM in_plpgsql('apple pear')
    UNION ALL SELECT 'invidx_search', doc::int, score FROM invidx_search('posts', 'body', 'apple pear', k => NULL)
) s (place, id, score) LEFT JOIN expected e USING (id) GROUP BY 1 ORDER BY 1;

-- One statement has one set of statistics, though it adds to the index.  The next has new ones.
BEGIN;
CREATE TABLE growing (id int, body text, score float8);
CREATE INDEX ON growing USING invidx (body);
INSERT INTO growing SELECT i, 'apple' FROM generate_series(1, 50) i;
PREPARE one AS SELECT invidx_score(body, 'apple') AS score FROM growing LIMIT 1;
EXECUTE one \gset
WITH changed AS (UPDATE growing SET body = body || '!', score = invidx_score(body, 'apple') RETURNING score, invidx_score(body, 'apple') AS again)
SELECT bool_and(score = :score AND again = :score) AS frozen FROM changed;
EXECUTE one \gset later_
SELECT :later_score < :score AS follows;
ROLLBACK;

-- The planner finds these plans unaided.
CREATE FUNCTION plan(statement text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE 'EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF, BUFFERS OFF) ' || statement LOOP
        CONTINUE WHEN line !~ 'loops=|Order:|Scores:';
        RETURN NEXT regexp_replace(line, 'actual |\.00| loops=1|(?<=Scores: .*), ''.*', '', 'g');
    END LOOP;
END $$;
SELECT plan($$SELECT id, invidx_score(body, 'pear') s FROM posts WHERE body @@@ 'pear' ORDER BY s DESC LIMIT 10$$);
SELECT plan($$SELECT id, invidx_score(body, 'pear') s FROM posts WHERE body @@@ 'pear' AND board < 6 ORDER BY s DESC, id LIMIT 5 OFFSET 5$$);
SELECT plan($$SELECT id FROM posts WHERE ARRAY[title, body] @@@ 'pear' ORDER BY invidx_score(ARRAY[title, body], 'pear', '{3, 1}') DESC LIMIT 10$$);
SELECT plan($$SELECT id FROM posts WHERE body @@@ 'pear' ORDER BY posted DESC LIMIT 10$$);
SELECT plan($$SELECT count(*) FROM posts WHERE coalesce(body, '') @@@ 'pear'$$);
SELECT plan($$SELECT id, invidx_score(body, 'pear') s, count(*) OVER () FROM posts WHERE body @@@ 'pear' ORDER BY s DESC LIMIT 10$$);
SELECT plan($$SELECT board, count(*) FROM posts WHERE body @@@ 'pear' GROUP BY board$$);
SELECT plan($$SELECT DISTINCT ON (title) id, invidx_score(body, 'pear') s FROM posts WHERE body @@@ 'pear' ORDER BY title, s DESC$$);

-- No text is analyzed again, but for the snippets of the rows returned.
BEGIN;
SET LOCAL track_functions = 'all';
SELECT count(snippet) FROM (
    SELECT invidx_snippet(body, 'pear') AS snippet, invidx_score(body, 'pear') s, count(*) OVER ()
    FROM posts WHERE body @@@ 'pear' ORDER BY s DESC, id LIMIT 7 OFFSET 30) page;
SELECT count(snippet) FROM (
    SELECT invidx_snippet(body, 'pear') AS snippet FROM posts WHERE body @@@ 'pear' AND board > 0 ORDER BY posted DESC LIMIT 2) page;
SELECT count(invidx_snippet(body, 'pear')) FROM (
    SELECT * FROM (SELECT DISTINCT ON (title) body, invidx_score(body, 'pear') s FROM posts WHERE body @@@ 'pear' ORDER BY title, s DESC) best
    ORDER BY s DESC LIMIT 1) page;
SELECT count(*) FROM (SELECT b.title, max(invidx_score(a.body, 'pear')) FROM posts a JOIN posts b ON a.id = b.posted WHERE a.body @@@ 'pear' GROUP BY 1) s WHERE max > 0;
SELECT funcname, calls FROM pg_stat_xact_user_functions WHERE funcname ~ 'invidx_(match|score|snippet)$';
COMMIT;

-- Nor are snippets made for the rows that DISTINCT ON or OFFSET skips, whatever the plan below.
CREATE FUNCTION snippets(clauses text, OUT returned bigint, OUT made bigint) LANGUAGE plpgsql SET track_functions = 'all' AS $$
DECLARE
    calls text := $q$SELECT coalesce(sum(calls), 0) FROM pg_stat_xact_user_functions WHERE funcname = '_invidx_snippet'$q$;
    before bigint;
BEGIN
    EXECUTE calls INTO before;
    EXECUTE format('SELECT ' || clauses, $q$invidx_snippet(body, 'pear') FROM posts WHERE body @@@ 'pear'$q$);
    GET DIAGNOSTICS returned = ROW_COUNT;
    EXECUTE calls INTO made;
    made := made - before;
END $$;
SELECT clauses, s.* FROM unnest(ARRAY[
    $$DISTINCT ON (board) %s ORDER BY board, invidx_score(body, 'pear') DESC$$,
    $$DISTINCT ON (board) %s ORDER BY board, invidx_score(body, 'pear') DESC LIMIT 2 OFFSET 3$$,
    $$%s ORDER BY invidx_score(body, 'pear') DESC OFFSET 700$$,
    $$%s ORDER BY id + 1 LIMIT ALL OFFSET 700$$,
    $$id, %s ORDER BY id LIMIT 2 OFFSET 3$$,
    $$posted, %s ORDER BY posted LIMIT 2 OFFSET 3$$,
    $$count(*), %s GROUP BY body ORDER BY body LIMIT 2 OFFSET 3$$,
    $$rank() OVER (ORDER BY id), %s ORDER BY id LIMIT 2 OFFSET 3$$]) clauses, snippets(clauses) s;

-- A prepared search settles on its generic plan.
PREPARE page (text, int) AS SELECT id FROM posts WHERE body @@@ $1 ORDER BY invidx_score(body, $1) DESC, id LIMIT 10 OFFSET $2;
PREPARE top (text) AS SELECT id FROM posts WHERE body @@@ $1 ORDER BY invidx_score(body, $1) DESC LIMIT 10;
DO $$ BEGIN FOR i IN 1..10 LOOP EXECUTE $q$EXECUTE top ('absent')$q$; EXECUTE $q$EXECUTE page ('absent', 10)$q$; END LOOP; END $$;
SELECT name, generic_plans FROM pg_prepared_statements WHERE name IN ('page', 'top') ORDER BY 1;

-- Cursors: backward, held, and as the target of an UPDATE.
BEGIN;
DECLARE scrolling SCROLL CURSOR WITH HOLD FOR SELECT id FROM hits ORDER BY score DESC, id;
FETCH 3 FROM scrolling;
FETCH BACKWARD 2 FROM scrolling;
DECLARE locking CURSOR FOR SELECT id FROM posts WHERE body @@@ 't1 OR pear' AND id = 7 FOR UPDATE;
DECLARE reading CURSOR FOR SELECT id FROM posts WHERE title @@@ 't1';
MOVE locking;
UPDATE posts SET board = board WHERE CURRENT OF locking RETURNING id;
MOVE 2 reading;
UPDATE posts SET board = board WHERE CURRENT OF reading RETURNING id;
COMMIT;
FETCH LAST FROM scrolling;
CLOSE scrolling;
SELECT (array_agg(id ORDER BY score DESC, id))[:3] AS first, (array_agg(id ORDER BY score, id DESC))[1] AS last FROM expected;

-- A cursor, as postgres_fdw opens on a shard, starts at the best rows however many match.
CREATE UNLOGGED TABLE wide WITH (fillfactor = 10) AS SELECT i AS id, text 'apple' AS body FROM generate_series(1, 100000) i;
CREATE INDEX ON wide USING invidx (body);
ANALYZE wide;
SELECT plan($$DECLARE c NO SCROLL CURSOR FOR SELECT id FROM wide WHERE body @@@ 'apple' ORDER BY invidx_score(body, 'apple') DESC$$);

-- A page is full even if only the worst hundredth of over 100,000 ranked rows passes the filter.
CREATE UNLOGGED TABLE many AS SELECT i AS id, 'apple' || repeat(' x', (i % 100 = 0)::int * 9 + i % 9) AS body FROM generate_series(1, 110000) i;
CREATE INDEX ON many USING invidx (body);
ANALYZE many;
SET enable_sort = off;
SET work_mem = '256kB';
SELECT plan($$SELECT id FROM many WHERE body @@@ 'apple' AND id::text LIKE '%00' ORDER BY invidx_score(body, 'apple') DESC LIMIT 10$$);
SELECT count(*), count(DISTINCT id) AS ids, bool_and(score <= before) AS ordered
FROM (SELECT *, lag(score) OVER () AS before FROM (
    SELECT id, invidx_score(body, 'apple') AS score FROM many WHERE body @@@ 'apple' ORDER BY score DESC LIMIT 200000) ranked) s;
RESET enable_sort;
RESET work_mem;

DROP SCHEMA scoring CASCADE;
