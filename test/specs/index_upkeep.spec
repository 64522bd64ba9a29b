# VACUUM, flushes, merges and readers against each other.
#
# "gate" holds advisory locks, at which a session stops whose invidx.debug_pause_at names one. The
# row "apple" is dead from the start; once VACUUM has freed its slot, "pear" takes it.

setup
{
	CREATE TABLE fruit (body text) WITH (autovacuum_enabled = off, vacuum_truncate = off);
	CREATE INDEX fruit_index ON fruit USING invidx (body);
	CREATE FUNCTION add_figs(n int) RETURNS void LANGUAGE sql SET invidx.buffer_size = 1
		AS $$ INSERT INTO fruit SELECT 'fig' FROM generate_series(1, n) $$;
	CREATE FUNCTION bitmap_count(word text) RETURNS bigint LANGUAGE sql SET enable_indexscan = off
		AS $$ SELECT count(*) FROM fruit WHERE body @@@ word $$;
	INSERT INTO fruit VALUES ('apple');
	INSERT INTO fruit SELECT 'plum' FROM generate_series(1, 20);
	DELETE FROM fruit WHERE body = 'apple';
}

teardown
{
	DROP TABLE fruit;
	DROP FUNCTION add_figs, bitmap_count;
}

session gate
setup
{
	SET enable_seqscan = off;
	DO $$ BEGIN
		PERFORM pg_advisory_lock(hashtext(step))
		FROM unnest(ARRAY['sealed', 'blob-written', 'claimed', 'compaction-written', 'surveyed',
			'directory-read', 'page-freed', 'idle', 'truncating']) step;
	END $$;
}
step open		{ DO $$ BEGIN PERFORM pg_advisory_unlock_all(); END $$; }
step end_idle	{ DO $$ BEGIN PERFORM pg_advisory_unlock(hashtext('idle')); END $$; }
step next_idle	{ DO $$ BEGIN PERFORM pg_advisory_lock(hashtext('idle')); END $$; }
step end_truncating	{ DO $$ BEGIN PERFORM pg_advisory_unlock(hashtext('truncating')); END $$; }
step truncated	{ SELECT pg_relation_size('fruit_index') < 100000 AS truncated; }
step truncatable	{ ALTER TABLE fruit RESET (vacuum_truncate); }
step add_pear	{ INSERT INTO fruit VALUES ('pear'); }
step verify
{
	SELECT word, bitmap_count(word), (SELECT count(*) FROM fruit WHERE body @@@ word),
		cardinality(ARRAY(SELECT 1 FROM fruit WHERE body @@@ word
			ORDER BY invidx_score(body, word) DESC LIMIT 99)) AS ranked
	FROM unnest(ARRAY['apple', 'fig', 'pear', 'plum']) word, invidx_check('fruit_index');
}

# It queues behind a stopped session, which thus goes on only until it comes to that step again.
session relay
step relay_idle		{ DO $$ BEGIN PERFORM pg_advisory_lock(hashtext('idle')); END $$; }
step relay_open		{ DO $$ BEGIN PERFORM pg_advisory_unlock_all(); END $$; }

session writer
setup { RESET invidx.debug_pause_at; RESET lock_timeout; }
step w_stop_sealed	{ SET invidx.debug_pause_at = 'sealed'; }
step w_stop_written	{ SET invidx.debug_pause_at = 'blob-written'; }
step w_flush		{ SELECT add_figs(1); }
step w_flush_many	{ SELECT add_figs(12); }
step w_buffer		{ INSERT INTO fruit SELECT repeat('fig ', 3000) FROM generate_series(1, 3); }
step w_bloat
{
	INSERT INTO fruit SELECT string_agg(md5(i::text), ' ') FROM generate_series(1, 5000) i;
	DELETE FROM fruit WHERE length(body) > 9;
}
step w_fail_flush
{
	DO $$ BEGIN
		SET LOCAL invidx.debug_pause_at = 'blob-written';
		SET LOCAL lock_timeout = 1;
		PERFORM add_figs(1);
	EXCEPTION WHEN lock_not_available THEN
		RAISE NOTICE 'the flush failed';
	END $$;
}

session merger
setup { RESET invidx.debug_pause_at; }
step m_stop_written		{ SET invidx.debug_pause_at = 'compaction-written'; }
step m_stop_surveyed	{ SET invidx.debug_pause_at = 'surveyed'; }
step m_stop_freed		{ SET invidx.debug_pause_at = 'page-freed'; }
step m_stop_idle		{ SET invidx.debug_pause_at = 'idle'; }
step m_merge			{ SELECT invidx_merge('fruit_index'); }

session vacuum
setup { RESET invidx.debug_pause_at; }
step v_stop_claimed	{ SET invidx.debug_pause_at = 'claimed'; }
step v_stop_idle	{ SET invidx.debug_pause_at = 'idle'; }
step v_stop_truncating	{ SET invidx.debug_pause_at = 'truncating'; }
step v_vacuum		{ VACUUM fruit; }

# The query is no constant, so that the planner does not stop at the directory in the scan's stead.
session reader
setup { RESET invidx.debug_pause_at; SET enable_seqscan = off; }
step r_stop		{ SET invidx.debug_pause_at = 'directory-read'; }
step r_search	{ SELECT count(body) FROM fruit WHERE body @@@ (SELECT text 'plum OR apple'); }
step r_count	{ SELECT count(*) FROM fruit WHERE body @@@ (SELECT text 'plum OR apple'); }

# VACUUM reaches a row in the buffer.
permutation v_vacuum open add_pear verify

# VACUUM waits for a flush that is copying the dead row. Readers and inserts do not.
permutation w_stop_written w_flush r_search v_vacuum open add_pear verify
permutation w_stop_sealed w_flush add_pear r_search open verify

# The same for a merge, during which inserts go on flushing and merging.
permutation w_flush w_flush m_stop_written m_merge r_search w_flush_many v_vacuum open add_pear verify

# Inserts do not merge the segments that VACUUM is marking.
permutation w_flush v_stop_claimed v_vacuum w_flush_many open add_pear verify

# A reader whose buffer pages are flushed and reused starts again.
permutation r_stop r_search w_flush w_buffer open verify

# A reader's segments are not reused under it.
permutation w_flush w_flush r_stop r_search m_merge w_flush_many open verify

# Nor are those of a reader who comes just after the index was seen to be idle.
permutation truncatable w_flush m_stop_idle m_merge r_stop r_search end_idle w_flush_many open verify
permutation truncatable w_flush m_stop_idle m_merge w_flush w_flush r_stop r_search w_flush_many end_idle
	open verify

# Nor a segment's dead rows. VACUUM moves those first and then its body, which thus has the newer id.
permutation truncatable w_bloat r_stop v_stop_idle v_vacuum relay_idle end_idle next_idle relay_open
	r_search w_flush_many end_idle open verify

# A count does not trust the visibility map once VACUUM has come between.
permutation w_flush r_stop r_count v_vacuum open verify

# A sweep spares the pages that were taken since its survey: by new segments and the retired list, and
# by the buffer.
permutation w_buffer w_buffer w_buffer w_buffer m_stop_surveyed m_merge w_flush_many open verify
permutation w_flush_many m_stop_surveyed m_merge w_buffer open verify

# The sweep after a failed flush spares a merge's unpublished pages.
permutation w_flush w_flush m_stop_written m_merge w_fail_flush w_flush_many open verify

# Inserts go on while a merge frees its inputs, and a sweep may free and reuse them first.
permutation w_flush w_flush m_stop_freed m_merge w_fail_flush w_flush_many open verify

# The file is not truncated under a reader, nor over pages that were taken at the last moment.
permutation truncatable w_bloat v_stop_truncating v_vacuum r_stop r_search end_truncating open truncated verify
permutation truncatable w_bloat v_stop_truncating v_vacuum w_bloat open verify
permutation truncatable w_bloat v_vacuum open truncated
