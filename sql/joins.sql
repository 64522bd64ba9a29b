-- A score whose query comes from another relation, and a look-up's counts, come from the index.
SET client_min_messages = warning;
CREATE SCHEMA joins;
SET search_path = joins, public;

CREATE TABLE posts (id int PRIMARY KEY, title text, body text);
INSERT INTO posts
SELECT i, 'w' || i % 11, CASE WHEN i % 50 > 0 THEN repeat('w' || i % 13 || ' ', i % 4) || 'getUser' || i % 7 || ' 水果 果' END
FROM generate_series(1, 3000) i;
CREATE TABLE parts (LIKE posts INCLUDING ALL) PARTITION BY HASH (id);
CREATE TABLE part0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts TABLE posts;
CREATE INDEX ON posts USING invidx (title, body) WITH (analyzer = 'camel');
CREATE INDEX ON parts USING invidx (title, body) WITH (analyzer = 'camel');
INSERT INTO posts VALUES (3001, 'w1', 'w1 w1 buffered');
CREATE TABLE saved (n int PRIMARY KEY, q text);
INSERT INTO saved VALUES (1, 'w1'), (2, 'w2 OR w3'), (3, NULL), (4, 'nothing'), (5, 'w1'), (6, '"w5 w5"');
ANALYZE posts, parts, saved;
SELECT invidx_create_views(source, 'body') FROM unnest('{posts,parts}'::regclass[]) source;

-- The rows that a statement gives, whether they are those of plans with no index, and whether the index gave the numbers.
CREATE FUNCTION compare(statement text, OUT rows int, OUT same bool, OUT from_index bool) LANGUAGE plpgsql AS $$
DECLARE
    listing text := format('SELECT ARRAY(SELECT r::text FROM (%s) r ORDER BY 1)', statement);
    got text[];
    wanted text[];
    plan json;
BEGIN
    SET LOCAL enable_indexscan = off;
    EXECUTE listing INTO wanted;
    SET LOCAL enable_indexscan = on;
    EXECUTE listing INTO got;
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
    SELECT cardinality(got), got = wanted, plan::text ~ 'Index (Scores|Tallies)' INTO rows, same, from_index;
END $$;

CREATE TABLE cases (name text, statement text);
INSERT INTO cases VALUES
('queries first', 'SELECT n, id, invidx_score(body, q) FROM saved, %s WHERE body @@@ q'),
('table first', 'SELECT n, id, invidx_score(body, q) FROM %s JOIN saved ON body @@@ q'),
('columns', $$SELECT n, id, invidx_score(ARRAY[title, body], q, weights => '{3, 1}') FROM saved, %s WHERE ARRAY[title, body] @@@ q$$),
('two scores', $$SELECT id, invidx_score(body, q, k1 => n) + invidx_score(title, 'w1') FROM saved, %s WHERE body @@@ q$$),
('filter', 'SELECT n, id, invidx_score(body, q) FROM saved, %s WHERE body @@@ q AND invidx_score(body, q) > 3 AND id > n'),
('groups', 'SELECT n, max(invidx_score(body, q)) FROM saved, %s WHERE body @@@ q GROUP BY n HAVING min(invidx_score(body, q)) > 0'),
('window', 'SELECT id, rank() OVER (PARTITION BY n ORDER BY invidx_score(body, q)) FROM saved, %s WHERE body @@@ q'),
('similar', 'SELECT b.id, invidx_score(b.body, q) FROM %s a, invidx_like(a.body, 2) q, %1$s b WHERE a.id = 7 AND b.body @@@ q'),
('subquery', 'SELECT id, invidx_score(body, q) FROM %s, (SELECT invidx_like(body, 2) q FROM %1$s WHERE id = 7) s WHERE body @@@ q'),
('each of the other', 'SELECT invidx_score(a.body, b.title), invidx_score(b.body, a.title) FROM %s a, %1$s b
    WHERE a.body @@@ b.title AND b.body @@@ a.title AND a.id < 30 AND b.id < 30'),
('its own query', 'SELECT id, invidx_score(body, q) FROM %s, lower(title) q WHERE body @@@ q'),
('third table', 'SELECT s.n, o.n, invidx_score(body, s.q) FROM %s LEFT JOIN saved o ON o.n = id JOIN saved s ON body @@@ s.q'),
('union', 'SELECT id, invidx_score(body, q) FROM %s, (SELECT q FROM saved UNION ALL SELECT title FROM posts WHERE id < 3) s WHERE body @@@ q'),
('the same row', 'SELECT a.id, invidx_score(b.body, a.title) FROM %s a JOIN %1$s b USING (id) WHERE b.body @@@ a.title'),
('removed joins', 'SELECT invidx_score(body, s.q) FROM %s LEFT JOIN saved o ON o.n = id, saved s WHERE body @@@ s.q AND s.n IN (SELECT id FROM posts)'),
('removed from a look-up', $$SELECT c.* FROM %s_body_counts c LEFT JOIN saved ON n = doc WHERE word = 'w1'$$),
('removed from a prefix', $$SELECT c.* FROM %s_body_counts c JOIN %1$s ON id = doc LEFT JOIN saved ON n = doc WHERE word ^@ 'w1'$$),
('outer queries', 'SELECT n, id, invidx_score(body, q) FROM saved LEFT JOIN %s ON body @@@ q'),
('outer table', 'SELECT n, id, invidx_score(body, q) FROM %s LEFT JOIN saved ON body @@@ q WHERE id < 99'),
('within an outer join', 'SELECT * FROM saved o LEFT JOIN (SELECT id, invidx_score(body, q) FROM saved, %s WHERE body @@@ q) s ON id = n'),
('look-up', $$SELECT * FROM %s_body_postings WHERE word IN ('w1', 'user1', 'getuser1', '果', '水果', '水', 'buffered', NULL)$$),
('joined look-up', $$SELECT * FROM saved LEFT JOIN %s_body_counts ON doc = n AND word = 'w1'$$),
('unmatched words', $$SELECT * FROM %s_body_counts c LEFT JOIN saved ON doc = n AND word = 'w1' WHERE doc < 9$$);

SELECT name, source, rows, same, from_index FROM cases, unnest('{posts,parts}'::text[]) source, compare(format(statement, source));

-- Repeated texts are cut again, which is faster than a Memoize.
EXPLAIN (COSTS OFF) SELECT word FROM posts, invidx_words(title);

-- The order of joins as it is written can always be planned.
SET join_collapse_limit = 1;
SET from_collapse_limit = 1;
SELECT count(*), bool_and(same) FROM cases, compare(format(statement, 'posts'));

DROP SCHEMA joins CASCADE;
