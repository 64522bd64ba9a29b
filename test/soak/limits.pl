# An index at its limits, in a process with at most 1 GB of its own memory: huge values, a million
# words under one prefix, a cancel in each long operation, and a million queries.
use strict;
use warnings;

use Invidx::Test qw(start_node);
use List::Util qw(max);
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(time);

my $node = start_node('main', conf => <<'CONF');
shared_buffers = 128MB
max_wal_size = 4GB
autovacuum = off
jit = off
max_parallel_workers = 0
CONF
$node->safe_psql('postgres', '\i test/lib/found.sql');

my $session = $node->background_psql('postgres', on_error_stop => 0, timeout => 1800);
my $pid = $session->query_safe('SELECT pg_backend_pid()');
system_or_bail('prlimit', "--pid=$pid", '--data=' . 2**30);

sub sql { return $session->query_safe(shift) }

sql(<<'SQL');
CREATE TABLE large (id int, body text);
CREATE INDEX large_index ON large USING invidx (body);
INSERT INTO large VALUES (1, repeat('echo ', 70000) || 'end');
INSERT INTO large SELECT 2, string_agg('x' || i, ' ') FROM generate_series(1, 1000000) i;
INSERT INTO large VALUES (3, repeat('to be or not ', 16000000) || 'the end');
SQL
for my $when ('inserted', 'merged', 'built')
{
	sql("SELECT invidx_merge('large_index')") if $when eq 'merged';
	sql("SET maintenance_work_mem = '4GB'; REINDEX TABLE large; RESET maintenance_work_mem") if $when eq 'built';
	is(sql(<<'SQL'), '{1}|{2}|{2}|{3}|{}', "huge values, $when");
SELECT found('large', '"echo echo end"'), found('large', '"x999999 x1000000"'), found('large', 'x*'),
       found('large', '"or not the end"'), found('large', '"be to"')
FROM invidx_check('large_index')
SQL
}
is(sql("SELECT postings FROM invidx_build('large', 'body') WHERE word IN ('be', 'echo')"),
	"3-->16000000\n1-->70000", 'their counts are exact');

sql(<<'SQL');
CREATE TABLE many AS
SELECT id, concat_ws(' ', 'w' || id, md5(id::text), repeat('a b c d ', id % 20)) AS body
FROM generate_series(1, 1000000) id;
CREATE INDEX many_index ON many USING invidx (body);
SQL
is(sql("SELECT cardinality(found('many', 'w*'))"), 1_000_000, 'a prefix that matches a million words');

# Cancels the statement after ever longer times, until it is no longer in time to do so.
sub cancels_promptly
{
	my ($name, $statement) = @_;
	my @delays;

	for (my $timeout = 20;; $timeout *= 3)
	{
		my $start = time;
		my ($state) = $session->query("SET statement_timeout = $timeout;\n\\o /dev/null\n$statement;\n"
			  . "\\o\n\\echo :SQLSTATE\nRESET statement_timeout");

		$session->{stderr} = q{};
		push @delays, time - $start - $timeout / 1000;
		is($state, '00000', "$name ends when it has the time"), last if $state ne '57014';
	}
	note sprintf '%s: %d cancels, the slowest in %.0f ms', $name, $#delays, 1000 * max @delays;
	return ok(@delays > 1 && max(@delays) < 1, "$name stops within a second of a cancel");
}

cancels_promptly('a build', 'REINDEX TABLE many');
cancels_promptly('a count', q{SELECT count(*) FROM many WHERE body @@@ 'w* "a b c d a" 0* OR 1* OR 2*'});
cancels_promptly('a ranking',
	q{SELECT id FROM many WHERE body @@@ 'w* "d a"' ORDER BY invidx_score(body, 'w* "d a"') DESC LIMIT 10});
cancels_promptly('a phrase in a huge value', q{SELECT id FROM large WHERE body @@@ '"not to be or not the"'});
cancels_promptly('an insert of many rows', 'INSERT INTO many SELECT -id, body FROM many WHERE id <= 200000');
cancels_promptly('an insert of a huge value', 'INSERT INTO large SELECT 4, body FROM large WHERE id = 3');
cancels_promptly('a merge', "SELECT invidx_merge('many_index')");
cancels_promptly('a merge of huge values', "SELECT invidx_merge('large_index')");
cancels_promptly('a check', "SELECT invidx_check('many_index')");
sql('DELETE FROM many WHERE id % 3 = 0');
cancels_promptly('VACUUM', 'VACUUM many');
is(sql("SELECT cardinality(found('many', 'w*')) = count(*) FROM many, invidx_check('many_index')"),
	't', 'the cancels lost nothing');
is_deeply([ glob $node->data_dir . '/base/pgsql_tmp/*' ], [], 'and left no file');

# Rows are rewritten between the queries, so that buffers and segments come and go.
sql(<<'SQL');
DROP TABLE many, large;
CREATE TABLE small AS SELECT id, format('k%s k%s w%s', id % 100, id % 37, id) AS body FROM generate_series(1, 2000) id;
CREATE INDEX ON small (id);
CREATE INDEX ON small USING invidx (body);
CREATE PROCEDURE ask(rounds int) LANGUAGE plpgsql AS $$
DECLARE
    query text;
BEGIN
    FOR i IN 1 .. rounds LOOP
        query := format((ARRAY['k%s w%s', '"k%s k%s"', 'w%s%s*', 'w%s OR w%s~'])[1 + i % 4], i % 100, i % 1999);
        PERFORM count(*) FROM small WHERE body @@@ query;
        PERFORM invidx_snippet(body, query) FROM small WHERE body @@@ query
        ORDER BY invidx_score(body, query) DESC LIMIT 2;
        IF i % 50 = 0 THEN
            UPDATE small SET body = format('k%s k%s w%s', i % 100, i % 37, id) WHERE id = 1 + i / 50 % 2000;
            COMMIT;
        END IF;
    END LOOP;
END $$;
SQL
$session->quit;
$session = $node->background_psql('postgres', timeout => 1800);
sql('SET enable_seqscan = off; SET invidx.buffer_size = 200');
my @kilobytes = map {
	sql(q{CALL ask(50000); VACUUM small; SELECT substring(pg_read_file('/proc/self/status'), 'RssAnon:\s*(\d+)')})
} 1 .. 10;
note "kB after each 100,000 queries: @kilobytes";
cmp_ok($kilobytes[-1] - $kilobytes[0], '<', 2048, 'memory stays flat over a million queries');
$session->quit;

SKIP:
{
	skip 'old_snapshot_threshold is gone', 1 if $node->pg_version >= 17;
	$node->append_conf('postgresql.conf', 'old_snapshot_threshold = 0');
	$node->restart;
	$session = $node->background_psql('postgres', on_error_stop => 0);
	sql("SET enable_seqscan = off; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT found('small', 'k1')");

	# With this threshold, a snapshot is old after five seconds.
	$node->safe_psql('postgres', 'DELETE FROM small; SELECT pg_sleep(6); VACUUM (TRUNCATE off) small');
	is(($session->query("SELECT count(*) FROM small WHERE body @@@ 'k1';\n\\echo :SQLSTATE"))[0],
		'72000', 'a snapshot that is too old gets an error, and not fewer rows');
	$session->quit;
}

done_testing();
