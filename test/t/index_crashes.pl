# Writers, a reader, VACUUM and merges run until the server is killed: at each step of the index's
# upkeep in turn, and at random moments. After each recovery the index must hold exactly what was
# committed. "make soak" raises KILLS, and SEED varies the run.
use strict;
use warnings;

use IPC::Run ();
use Invidx::Test qw(start_node);
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(sleep);

my @STEPS = qw(chain-page-written sealed merge-opened blob-written published claimed surveyed
  compaction-writing compaction-written blobs-unlisted page-freed idle truncating anywhere);
my $KILLS = $ENV{KILLS} || @STEPS;
my $WRITERS = 2;
my $IDS = 150;           # of each writer
my $STATEMENTS = 1500;   # of each client in a round

srand($ENV{SEED} || 1);

# So few buffers that pages reach the disk in any order.
my $node = start_node('main', conf => <<'CONF');
shared_buffers = 1MB
restart_after_crash = on
autovacuum = off
max_prepared_transactions = 1
invidx.buffer_size = 6kB
CONF
$node->safe_psql('postgres', <<'SQL');
\i test/lib/found.sql
CREATE TABLE docs (id int PRIMARY KEY, version int, body text);
CREATE INDEX docs_index ON docs USING invidx (body);
CREATE TABLE ticks (n int);
CREATE UNLOGGED TABLE scratch (body text);
CREATE INDEX scratch_index ON scratch USING invidx (body);

CREATE PROCEDURE put(id int, version int, words int) LANGUAGE sql AS $$
    INSERT INTO docs SELECT $1, $2, format('any k%s ', $2 % 7) || string_agg(left(md5($2 || '.' || i), 4), ' ')
    FROM generate_series(1, $3) i
    ON CONFLICT (id) DO UPDATE SET version = excluded.version, body = excluded.body $$;

CREATE FUNCTION compare(word text) RETURNS void STABLE LANGUAGE plpgsql AS $$
BEGIN
    ASSERT found('docs', word) = ARRAY(SELECT id FROM docs WHERE strpos(body, word) > 0 ORDER BY id);
END $$;
SQL

my @committed = map { {} } 1 .. $WRITERS;    # by writer: the version of each id
my $version = 0;

sub sql { return $node->safe_psql('postgres', shift) }

# A transaction, and what it does to the committed rows.
sub random_write
{
	my ($writer) = @_;
	my $id = $writer * $IDS + int rand $IDS;
	my $words = rand() < 0.002 ? 30_000 : rand() < 0.03 ? 3000 : 1 + int rand 60;
	my $put = "CALL put($id, ${\ ++$version}, $words);";
	my $kind = rand;

	return { sql => "BEGIN; $put ROLLBACK;" } if $kind < 0.1;
	return { sql => "DELETE FROM docs WHERE id = $id;", id => $id } if $kind < 0.3;
	return { sql => $put, id => $id, version => $version };
}

sub apply
{
	my ($rows, $write) = @_;

	return if !defined $write->{id};
	$rows->{ $write->{id} } = $write->{version};
	delete $rows->{ $write->{id} } if !defined $write->{version};
	return;
}

sub listing
{
	my ($rows) = @_;
	return join "\n", map { "$_|$rows->{$_}" } sort { $a <=> $b } keys %{$rows};
}

# Runs the statements in the background, and prints a line for each that succeeds.
sub start_client
{
	my ($name, $step, @statements) = @_;
	my $base = "$PostgreSQL::Test::Utils::tmp_check/$name";

	unlink "$base.sql";
	append_to_file("$base.sql", join q{}, "SET invidx.debug_pause_at = '$step';\n",
		map { "$_\n\\echo done\n" } @statements);
	my $process = IPC::Run::start(
		[ qw(psql -Xq -v ON_ERROR_STOP=1 -o /dev/null -f), "$base.sql", $node->connstr('postgres') ],
		'>', "$base.out", '2>', "$base.err");
	return { process => $process, base => $base };
}

# Returns how many statements were acknowledged, and any errors.
sub finish_client
{
	my ($client) = @_;

	$client->{process}->finish;
	return (scalar(() = slurp_file("$client->{base}.out") =~ /^done$/gm),
		grep { /ERROR:/ } split /\n/, slurp_file("$client->{base}.err"));
}

sub kill_at
{
	my ($step) = @_;
	my $gate = $node->background_psql('postgres');
	my $victim = $gate->query_safe('SELECT pg_backend_pid()');
	my $waiters = "SELECT min(pid) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";

	sleep rand 0.3;
	if ($step ne 'anywhere')
	{
		my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;

		$gate->query_safe("SELECT pg_advisory_lock(hashtext('$step'))");
		until ($victim = $gate->query_safe($waiters))
		{
			BAIL_OUT("no process reached step $step") if time > $deadline;
			sleep 0.01;
		}

		# A commit makes the step's WAL durable. Without one, recovery may end a little earlier.
		$gate->query_safe('INSERT INTO ticks VALUES (1)') if rand() < 0.8;
	}
	kill 'KILL', $victim;
	$node->stop('immediate');
	$gate->{run}->kill_kill;
	return;
}

# The transaction after the last acknowledged one may have committed too.
sub check_writer
{
	my ($writer, $writes, $acknowledged, $round) = @_;
	my $rows = $committed[$writer];
	my $found = sql("SELECT id, version FROM unnest(found('docs', 'any')) id LEFT JOIN docs USING (id) "
		  . "WHERE id / $IDS = $writer ORDER BY id");

	apply($rows, $_) for @{$writes}[ 0 .. $acknowledged - 1 ];
	apply($rows, $writes->[$acknowledged] // {}) if $found ne listing($rows);
	return is($found, listing($rows), "$round: the rows of writer $writer");
}

sub run_round
{
	my ($round, $step) = @_;
	my @upkeep = ('VACUUM docs;', 'VACUUM docs;', "SELECT invidx_merge('docs_index');");
	my @reads = ((map { "SELECT compare('k$_');" } 0 .. 6), "SELECT invidx_check('docs_index');");
	my (@writes, @writers);

	sql("INSERT INTO scratch VALUES ('lost in the crash')");
	sql('CHECKPOINT') if rand() < 0.5;
	for my $writer (0 .. $WRITERS - 1)
	{
		$writes[$writer] = [ map { random_write($writer) } 1 .. $STATEMENTS ];
		push @writers, start_client("writer$writer", $step, map { $_->{sql} } @{ $writes[$writer] });
	}
	my @others = (
		start_client('reader', $step, map { $reads[ rand @reads ] } 1 .. $STATEMENTS),
		start_client('upkeep', $step,
			map { "$upkeep[rand @upkeep] SELECT pg_sleep(${\ rand 0.04});" } 1 .. $STATEMENTS));

	kill_at($step);
	my @results = map { [ finish_client($_) ] } @writers, @others;
	$node->start;
	if (rand() < 0.3)
	{
		$node->stop('immediate');
		$node->start;
	}

	is(join("\n", map { @{$_}[ 1 .. $#{$_} ] } @results), q{}, "$round: no client failed");
	check_writer($_, $writes[$_], $results[$_][0], $round) for 0 .. $WRITERS - 1;
	return is(
		sql("SELECT documents FROM invidx_info('scratch_index'), invidx_check('scratch_index') scratch, "
			  . "invidx_check('docs_index')"),
		0, "$round: the index is sound, and the unlogged one empty");
}

for my $kill (1 .. $KILLS)
{
	my $step = $STEPS[ ($kill - 1) % @STEPS ];

	run_round("kill $kill, at $step", $step);
}

sql("BEGIN; CALL put(-1, 0, 1); UPDATE docs SET body = 'prepared' WHERE id = -1; PREPARE TRANSACTION 'p'");
sql('VACUUM docs');

# Under wal_level = minimal, a build writes no WAL and relies on its commit to flush the file.
sql(<<'SQL');
SET wal_skip_threshold = 0;
INSERT INTO scratch SELECT 'kept ' || md5(i::text) FROM generate_series(1, 20000) i;
ALTER TABLE scratch SET (parallel_workers = 2);
ALTER TABLE scratch SET LOGGED;
INSERT INTO scratch VALUES ('kept too');
SQL
$node->stop('immediate');
$node->start;
is(sql("SELECT documents, current_setting('wal_level') FROM invidx_info('scratch_index'), invidx_check('scratch_index')"),
	'20001|minimal', 'an index that has just become logged survives');

my $prepared = "SELECT cardinality(found('docs', 'prepared'))";
is(sql($prepared), 0, 'a prepared transaction is not seen');
is(sql("COMMIT PREPARED 'p'; $prepared"), 1, 'until it commits');

is(sql(<<'SQL'), 't', 'no page has leaked');
ALTER TABLE docs SET (vacuum_truncate = off);
DELETE FROM docs;
VACUUM docs;
SELECT size - free_size = current_setting('block_size')::int FROM invidx_info('docs_index');
SQL

done_testing();
