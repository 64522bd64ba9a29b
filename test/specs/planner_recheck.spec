# A scan that locks or writes a row rechecks and rescores it if another transaction has changed it.

setup
{
	CREATE TABLE notes (id int PRIMARY KEY, kind int, body text, score float8) WITH (autovacuum_enabled = off);
	INSERT INTO notes VALUES (1, 0, 'apple apple apple'), (2, 0, 'apple apple x'), (3, 0, 'apple x x'), (4, 0, 'x x x');
	CREATE INDEX ON notes USING invidx (body);
	CREATE INDEX ON notes (kind);
	CREATE TABLE topics AS SELECT 'apple' AS topic;
}

teardown { DROP TABLE notes, topics; }

session writer
setup { BEGIN; }
step unmatch	{ UPDATE notes SET body = 'x x x' WHERE id = 1; }
step weaken		{ UPDATE notes SET body = 'x apple x' WHERE id = 1; }
step refile		{ UPDATE notes SET kind = 1 WHERE id = 1; }
step delete		{ DELETE FROM notes WHERE id = 1; }
step commit		{ COMMIT; }

session reader
setup { SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; }
step best
{
	WITH page AS (
		SELECT id, invidx_score(body, 'apple') AS score FROM notes WHERE body @@@ 'apple' AND kind = 0
		ORDER BY score DESC LIMIT 3 FOR UPDATE)
	SELECT id, dense_rank() OVER (ORDER BY score DESC) FROM page ORDER BY id;
}
step last		{ SELECT id FROM notes WHERE body @@@ 'apple' ORDER BY id LIMIT 2 FOR UPDATE; }
step joined
{
	WITH hits AS (SELECT id FROM topics JOIN notes ON body @@@ topic FOR UPDATE OF notes)
	SELECT id FROM hits ORDER BY id;
}
step counted
{
	SELECT id, total FROM notes, (SELECT count(*) AS total FROM notes WHERE body @@@ 'apple') c
	WHERE body @@@ 'apple' AND id < total FOR UPDATE OF notes;
}
step rescore	{ UPDATE notes SET score = invidx_score(body, 'apple') WHERE body @@@ 'apple'; }
step scores		{ SELECT id, dense_rank() OVER (ORDER BY score DESC) FROM notes WHERE score > 0 ORDER BY id; }
step repeatable	{ BEGIN ISOLATION LEVEL REPEATABLE READ; }
step count		{ SELECT count(*) FROM notes WHERE body @@@ 'apple'; }
step end		{ ROLLBACK; }

permutation unmatch best commit
permutation weaken best commit
permutation refile best commit
permutation delete best commit
permutation unmatch last commit
permutation weaken last commit
permutation unmatch joined commit
permutation weaken joined commit
permutation weaken counted commit
permutation unmatch rescore commit scores
permutation weaken rescore commit scores
permutation repeatable count unmatch commit count best end
