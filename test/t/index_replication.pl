# A streaming standby, promotion, point-in-time recovery and a logical subscriber.
use strict;
use warnings;

use Invidx::Test qw(start_node start_standby);
use PostgreSQL::Test::Cluster;
use Test::More;

my $primary = start_node('primary', allows_streaming => 'logical', has_archiving => 1, conf => <<'CONF');
wal_consistency_checking = 'generic'
autovacuum = off
enable_seqscan = off
jit = off
wal_receiver_status_interval = 1
invidx.buffer_size = 8kB
CONF

my $SCHEMA = <<'SQL';
\i test/lib/found.sql
CREATE TABLE docs (id int PRIMARY KEY, body text);
CREATE INDEX docs_index ON docs USING invidx (body);
CREATE PROCEDURE add(first int, last int) LANGUAGE sql AS $$
    INSERT INTO docs SELECT i, format('any k%s %s %s', i % 7, md5(i::text), repeat('pad ', i % 40))
    FROM generate_series(first, last) i $$;
SQL

# The first line is the index's answer and the second the table's.
my $ANSWERS = <<'SQL';
SELECT count(*), sum(id) FROM unnest(found('docs', '"any k3"')) id, invidx_check('docs_index');
SELECT count(*), sum(id) FROM docs WHERE body LIKE 'any k3 %';
SQL

sub sql { return $_[0]->safe_psql('postgres', $_[1]) }

sub expected
{
	my ($node) = @_;
	my $line = (split /\n/, sql($node, $ANSWERS))[1];

	return "$line\n$line";
}

sql($primary, "$SCHEMA CALL add(1, 300); CREATE UNLOGGED TABLE scratch (body text); "
	  . 'CREATE INDEX scratch_index ON scratch USING invidx (body)');
my $standby = start_standby($primary, 'standby');

# A merge commits nothing, so its WAL would otherwise wait for the WAL writer.
sub catch_up
{
	sql($primary, 'CHECKPOINT');
	return $primary->wait_for_catchup($standby);
}

for my $change (
	'CALL add(301, 310)',
	'CALL add(311, 900)',
	"UPDATE docs SET body = body || repeat(' long', 30000) WHERE id IN (3, 4)",
	'DELETE FROM docs WHERE id % 10 = 0; VACUUM docs',
	'DELETE FROM docs WHERE id > 200; VACUUM docs; CALL add(201, 300)',
	"SELECT invidx_merge('docs_index'); SELECT txid_current()",
	"SELECT invidx_merge('docs_index'); SELECT txid_current()",
	'REINDEX INDEX docs_index')
{
	sql($primary, $change);
	catch_up();
	is(sql($standby, $ANSWERS), expected($primary), "the standby follows: $change");
}
like(($standby->psql('postgres', "SELECT invidx_merge('docs_index')"))[2],
	qr/cannot execute invidx_merge\(\) during recovery/, 'a standby does not merge');
like(($standby->psql('postgres', "SELECT invidx_info('scratch_index')"))[2],
	qr/cannot access unlogged index/, 'nor read an unlogged index');

sql($primary, "CALL add(301, 320); SELECT pg_create_restore_point('before_churn')");
my $at_restore_point = expected($primary);

# Holds a ranked cursor on the standby while the primary retires every segment and writes on. No
# row dies and no file is truncated, so the table causes no recovery conflict of its own.
my $next_id = 1000;
sql($primary, 'ALTER TABLE docs SET (vacuum_truncate = off)');

sub read_during_churn
{
	my ($feedback) = @_;
	my $xmin = $feedback eq 'on' ? 'IS NOT NULL' : 'IS NULL';
	my $ranked = "SELECT id FROM docs WHERE body @@@ 'any' ORDER BY invidx_score(body, 'any') DESC, id";

	sql($primary, "CALL add($next_id, $next_id + 2999)");
	$next_id += 3000;
	sql($standby, "ALTER SYSTEM SET hot_standby_feedback = $feedback");
	$standby->restart;
	$primary->poll_query_until('postgres', "SELECT backend_xmin $xmin FROM pg_stat_replication")
	  or BAIL_OUT('the feedback setting did not arrive');
	catch_up();

	my $all = sql($primary, $ranked);
	my $reader = $standby->background_psql('postgres', on_error_stop => 0);
	my $first = $reader->query_safe("BEGIN; DECLARE ranked CURSOR FOR $ranked; FETCH 1 FROM ranked");

	for (1 .. 3)
	{
		sql($primary, "CALL add($next_id, $next_id + 499); SELECT invidx_merge('docs_index'); SELECT txid_current()");
		$next_id += 500;
	}
	catch_up();
	my ($rest) = $reader->query("FETCH ALL FROM ranked;\n\\echo :SQLSTATE");
	$reader->quit;
	return $rest eq '40001' ? 'conflict' : "$first\n$rest" eq "$all\n00000" ? 'right rows' : 'wrong';
}

is(read_during_churn('on'), 'right rows', 'with feedback, a cursor reads on');
like(read_during_churn('off'), qr/^(?:conflict|right rows)$/, 'without, it is right or cancelled');

# A reader that stops between the directory and the pages that it knows of must be cancelled.
my $gate = $standby->background_psql('postgres');
my $reader = $standby->background_psql('postgres', on_error_stop => 0);
$gate->query_safe("SELECT pg_advisory_lock(hashtext('directory-read'))");
$reader->query_until(qr/started/, <<'SQL');
SELECT count(body) FROM docs WHERE body @@@ 'k3';
SET invidx.debug_pause_at = 'directory-read';
\echo started
SELECT count(body) FROM docs WHERE body @@@ (SELECT text 'k3');
SQL
$standby->poll_query_until('postgres', 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted')
  or BAIL_OUT('the reader did not stop');
sql($primary, "CALL add(-$_, -$_); SELECT invidx_merge('docs_index'); SELECT txid_current()") for 1 .. 2;
catch_up();
$gate->quit;
is(($reader->query('\echo :SQLSTATE'))[0], '40001', 'a reused page is a recovery conflict');
$reader->quit;

# Truncation would cancel the standby's long queries.
sql($primary, "ALTER TABLE docs RESET (vacuum_truncate); REINDEX TABLE docs");
my @sizes = map {
	sql($primary, "UPDATE docs SET body = body || ' ' WHERE id % 5 = $_; VACUUM docs; "
		  . "SELECT pg_relation_size('docs_index')")
} 0 .. 3;
is("@sizes", join(q{ }, sort { $a <=> $b } @sizes), 'routine VACUUMs do not truncate the index');

$standby->promote;
sql($standby, 'DELETE FROM docs WHERE id % 2 = 0; VACUUM docs; CALL add(400, 900)');
is(sql($standby, $ANSWERS), expected($standby), 'a promoted standby takes writes');
is(sql($standby, "INSERT INTO scratch VALUES ('x'); SELECT count(*) FROM scratch WHERE body @@@ 'x'"),
	1, 'in an unlogged table too');
$standby->stop;

my $subscriber = start_node('subscriber', conf => "enable_seqscan = off\njit = off\ninvidx.buffer_size = 8kB");
sql($primary, 'DELETE FROM docs WHERE id > 2000; CREATE PUBLICATION docs FOR TABLE docs');
sql($subscriber, "$SCHEMA CREATE SUBSCRIPTION docs CONNECTION '${\ $primary->connstr} dbname=postgres' PUBLICATION docs");
$subscriber->wait_for_subscription_sync($primary, 'docs');
sql($primary, "CALL add(400, 900); UPDATE docs SET body = 'any k3 changed' WHERE id % 11 = 0; "
	  . 'DELETE FROM docs WHERE id % 13 = 0');
$primary->wait_for_catchup('docs');
is(sql($subscriber, $ANSWERS), expected($primary), 'a logical subscriber keeps its own index');
$subscriber->stop;

# A clean shutdown archives all WAL.
$primary->stop;
my $restored = PostgreSQL::Test::Cluster->new('restored');
$restored->init_from_backup($primary, 'standby', has_restoring => 1, standby => 0);
$restored->append_conf('postgresql.conf',
	"recovery_target_name = 'before_churn'\nrecovery_target_action = promote\narchive_mode = off");
$restored->start;
$restored->poll_query_until('postgres', 'SELECT NOT pg_is_in_recovery()') or BAIL_OUT('no promotion');
is(sql($restored, $ANSWERS), $at_restore_point, 'recovery to a point in time');

done_testing();
