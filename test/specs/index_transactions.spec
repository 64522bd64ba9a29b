# The index under SERIALIZABLE, rewrites of its table, a concurrent build, and a cursor on a temporary table.

setup
{
	CREATE TABLE notes (id int, body text) WITH (autovacuum_enabled = off);
	INSERT INTO notes SELECT i, 'note w' || i FROM generate_series(1, 9) i;
	CREATE INDEX notes_order ON notes (id DESC);
	CREATE INDEX notes_index ON notes USING invidx (body);
	DELETE FROM notes WHERE id < 3;
}

teardown { DROP TABLE notes; }

session a
setup { SET enable_seqscan = off; RESET invidx.debug_pause_at; }
step a_begin_plain	{ BEGIN; SET LOCAL enable_sort = off; }
step a_begin		{ BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_no_pear		{ SELECT id FROM notes WHERE body @@@ 'pear'; }
step a_stop			{ SET invidx.debug_pause_at = 'tokenized'; }
step a_add_apple	{ INSERT INTO notes VALUES (10, 'apple'); }
step a_commit		{ COMMIT; }
step a_search
{
	SELECT id, count(*) OVER () FROM notes WHERE body @@@ 'w4 OR w8 OR pear'
	ORDER BY invidx_score(body, 'w4 OR w8 OR pear') > 0, id;
}
step a_bitmap		{ SET LOCAL enable_indexscan = off; }
step a_count_pears	{ SELECT count(*) FROM notes WHERE body @@@ 'pear'; }
step a_check		{ SELECT documents FROM invidx_info('notes_other'), invidx_check('notes_other'); }
step a_temporary
{
	CREATE TEMP TABLE drafts WITH (vacuum_truncate = off) AS
	SELECT id, 'old ' || repeat('pad ', id % 50) || md5(id::text) AS body FROM generate_series(1, 3000) id;
	CREATE INDEX drafts_index ON drafts USING invidx (body);
	INSERT INTO drafts VALUES (0, 'old ' || repeat('pad ', 99));
}
step a_cursor
{
	DECLARE ranked CURSOR FOR SELECT id FROM drafts WHERE body @@@ 'old' ORDER BY invidx_score(body, 'old') DESC;
	MOVE 1 IN ranked;
}
step a_merge		{ SELECT invidx_merge('drafts_index'); }
step a_add_draft	{ INSERT INTO drafts VALUES (-1, 'new'); }
step a_last			{ MOVE 2999 IN ranked; FETCH ALL FROM ranked; }

session b
setup { SET enable_seqscan = off; }
step b_begin	{ BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_no_apple	{ SELECT id FROM notes WHERE body @@@ 'apple'; }
step b_bitmap	{ SET LOCAL enable_indexscan = off; }
step b_count_apples	{ SELECT count(*) FROM notes WHERE body @@@ 'apple'; }
step b_add_pear	{ INSERT INTO notes VALUES (11, 'pear'); }
step b_commit	{ COMMIT; }
step b_full		{ VACUUM FULL notes; }
step b_cluster	{ CLUSTER notes USING notes_order; }
step b_retype	{ ALTER TABLE notes ALTER body TYPE varchar USING replace(body, 'w5', 'w4'); }
step b_truncate	{ TRUNCATE notes; }
step b_build	{ CREATE INDEX CONCURRENTLY notes_other ON notes USING invidx (body); }

session gate
step close		{ DO $$ BEGIN PERFORM pg_advisory_lock(hashtext('tokenized')); END $$; }
step open		{ DO $$ BEGIN PERFORM pg_advisory_unlock_all(); END $$; }
step g_hold		{ BEGIN; LOCK notes IN ROW EXCLUSIVE MODE; }
step g_release	{ COMMIT; }

# Write skew fails, under each kind of scan.
permutation a_begin b_begin a_no_pear b_no_apple a_add_apple b_add_pear a_commit b_commit
permutation a_begin b_begin a_bitmap b_bitmap a_no_pear b_no_apple a_add_apple b_add_pear a_commit b_commit
permutation a_begin b_begin a_count_pears b_count_apples a_add_apple b_add_pear a_commit b_commit

# It does so even if the search comes while the other's row is on its way into the index.
permutation close a_begin b_begin a_no_pear a_stop a_add_apple b_no_apple open b_add_pear a_commit b_commit

# A session's caches do not outlive a rewrite.
permutation b_add_pear a_search b_full a_search b_cluster a_search b_retype a_search b_truncate b_add_pear a_search

# A concurrent build learns of the rows that went to its buffer, and does not add them again.
permutation a_begin a_add_apple b_build g_hold a_commit a_add_apple g_release a_check

# The horizon of a temporary table ignores its own session's cursor, whose pages must stay all the same.
permutation a_temporary a_begin_plain a_cursor a_merge b_add_pear a_add_draft a_merge a_last a_commit
