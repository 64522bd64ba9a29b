# A cancel or a full disk at any step of an index's upkeep loses no row and leaks no page. Nor does
# a free space map that is out of date.
use strict;
use warnings;

use File::Copy qw(copy);
use Invidx::Test qw(start_node);
use PostgreSQL::Test::Utils;
use Test::More;

# WAL files must stay below the limit on a file's size that stands for the full disk.
my $node = start_node('main', extra => [qw(--encoding=UTF8 --no-locale --wal-segsize=1)],
	conf => "autovacuum = off\ninvidx.buffer_size = 8kB\nlog_min_messages = fatal");

sub sql { return $node->safe_psql('postgres', shift) }

# The table is far smaller than its index, so that the index is what meets the limit.
sql(<<'SQL');
\i test/lib/found.sql
CREATE FUNCTION words(id int) RETURNS text IMMUTABLE
RETURN (SELECT 'any ' || string_agg(md5(id || '.' || i), ' ') FROM generate_series(1, 40) i);
CREATE TABLE docs (id serial) WITH (vacuum_truncate = off);
INSERT INTO docs SELECT FROM generate_series(1, 1000);
CREATE INDEX docs_index ON docs USING invidx (words(id));
SQL

my $session = $node->background_psql('postgres', on_error_stop => 0);
my $pid = $session->query_safe('SELECT pg_backend_pid()');

sub outcome
{
	my ($state) = $session->query("\\o /dev/null\n$_[0];\n\\o\n\\echo :SQLSTATE");

	$session->{stderr} = q{};
	return $state;
}

sub is_intact
{
	return is(sql(<<'SQL'), 't', shift);
SELECT found('docs', 'any', 'words(id)') = array_agg(id ORDER BY id) FROM docs, invidx_check('docs_index')
SQL
}

sub size { return sql("SELECT pg_relation_size('docs_index')") }

my $INSERT = 'INSERT INTO docs SELECT FROM generate_series(1, 60)';
my $MERGE = "SELECT invidx_merge('docs_index')";
my $VACUUM = 'UPDATE docs SET id = -id WHERE id % 3 = 0; VACUUM docs';

SKIP:
{
	skip 'prlimit is not installed', 7 if !run_log([qw(prlimit --version)]);

	command_ok([ 'prlimit', "--pid=$pid", '--fsize=' . (size() + 100_000) . q{:} ], 'the disk is nearly full');
	sql('INSERT INTO docs DEFAULT VALUES; DELETE FROM docs WHERE id <= 300');
	like(outcome($_), qr/^(?:53|XX000)/, "a full disk stops: $_")
	  for $MERGE, 'VACUUM docs', 'INSERT INTO docs SELECT FROM generate_series(1, 500)',
	  'CREATE INDEX ON docs USING invidx (words(id), words(-id))';
	is_intact('and loses nothing');
	system_or_bail('prlimit', "--pid=$pid", '--fsize=unlimited:');
	is(outcome("$INSERT; VACUUM docs"), '00000', 'with room again, work goes on');
}

# The session waits at the step until its lock timeout cancels it.
my $gate = $node->background_psql('postgres');
$session->query_safe('SET lock_timeout = 1');

sub cancel_at
{
	my ($step, $statement) = @_;

	$gate->query_safe("SELECT pg_advisory_unlock_all(), pg_advisory_lock(hashtext('$step'))");
	return outcome("SET invidx.debug_pause_at = '$step'; $statement");
}

for my $case (
	(map { [ $_, $INSERT ] } qw(sealed blob-written published page-freed merge-opened blobs-unlisted)),
	(map { ([ $_, $MERGE ], [ $_, $VACUUM ]) } qw(claimed surveyed compaction-written blobs-unlisted page-freed)))
{
	my ($step, $statement) = @{$case};

	sql("$MERGE; INSERT INTO docs DEFAULT VALUES");
	is(cancel_at($step, $statement), '55P03', "cancelled at $step: $statement");
	is_intact('and nothing is lost');
}

# What a failed merge wrote is used again by the next, with no VACUUM between.
sql($INSERT);
cancel_at('compaction-written', $MERGE);
my $size = size();
cancel_at('compaction-written', $MERGE) for 1 .. 3;
is(size(), $size, 'failed merges do not grow the file');

my $used = "SELECT size - free_size FROM invidx_info('docs_index')";
my $before = sql($used);
sql('SET invidx.buffer_size = 1; INSERT INTO docs DEFAULT VALUES');
cmp_ok(sql($used), '<', 0.6 * $before, 'and the next flush frees what they wrote');

cancel_at('blob-written', $INSERT);
$before = sql($used);
cancel_at('blob-written', 'SET invidx.buffer_size = 1; INSERT INTO docs DEFAULT VALUES') for 1 .. 20;
cmp_ok(sql($used), '<', $before + 10 * 8192, 'nor do failed flushes use up its pages');

$_->quit for $gate, $session;

# A crash can leave a map that still lists pages which have been taken since.
sql("$MERGE; CHECKPOINT");
my $map = $node->data_dir . q{/} . sql("SELECT pg_relation_filepath('docs_index')") . '_fsm';
my $old_map = PostgreSQL::Test::Utils::tempdir() . '/map';
copy($map, $old_map) or die "copy: $!\n";
sql("$INSERT; $MERGE");
$node->stop;
copy($old_map, $map) or die "copy: $!\n";
$node->start;
sql("$INSERT; $MERGE");
is_intact('a stale free space map gives away no page in use');

is(sql("DELETE FROM docs; VACUUM docs; $used"), 8192, 'no page has leaked');

done_testing();
