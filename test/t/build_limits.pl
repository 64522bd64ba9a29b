# Builds at their limits: many rows, little memory, no disk, and cancels.
use strict;
use warnings;
use Invidx::Test qw(start_node);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('main', conf => "autovacuum = off\nmaintenance_work_mem = 8MB");

sub sql
{
	my ($query) = @_;
	return $node->safe_psql('postgres', $query);
}

sub temporary_files
{
	return [ glob $node->data_dir . '/base/pgsql_tmp/*' ];
}

sql(<<'SQL');
CREATE UNLOGGED TABLE many AS SELECT generate_series(1, 9000000) AS id, text 'word' AS body;
CREATE UNLOGGED TABLE texts AS
SELECT n AS id, concat_ws(' ', n, n % 1000, md5(n::text), 'a b c d e f') AS body
FROM generate_series(1, 500000) n;
SQL

is(sql(q{SELECT docs, total, right(postings, 11) FROM invidx_build('many', 'body')}),
	'9000000|9000000|9000000-->1', 'one word in nine million rows');
is( sql(<<'SQL'), '9000000|t|9000000', 'and its index, whose rows do not fit in one segment');
CREATE INDEX many_index ON many USING invidx (body);
SELECT documents, segments > 1, (SELECT count(*) FROM many WHERE body @@@ 'word')
FROM invidx_info('many_index');
DROP TABLE many;
SQL

my %builds = (
	invidx_build => q{SELECT FROM invidx_build('texts', 'body') OFFSET 1e9},
	invidx_tfidf => q{SELECT FROM invidx_tfidf('texts', 'body') OFFSET 1e9},
	'CREATE INDEX' => q{CREATE INDEX ON texts USING invidx (body)});
my $serial = 'SET max_parallel_workers_per_gather = 0; SET max_parallel_maintenance_workers = 0';
my $parallel = 'ALTER TABLE texts SET (parallel_workers = 2)';

for my $name (sort keys %builds)
{
	for my $workers ($serial, $parallel)
	{
		for my $limit ([ 'statement_timeout = 60', qr/statement timeout/ ],
			[ q{temp_file_limit = '1MB'}, qr/temp_file_limit/ ])
		{
			my ($setting, $expected) = @{$limit};
			my @result = $node->psql('postgres', "$workers; SET $setting; $builds{$name}");

			like($result[2], $expected, "$name stops at $setting");
			is_deeply(temporary_files(), [], 'and leaves no file');
		}
	}
}

SKIP:
{
	skip 'no /proc, or a sanitizer that holds on to freed memory', scalar keys %builds
	  if !-r '/proc/self/status' || $ENV{ASAN_OPTIONS};

	# The peak counts the shared buffers that the process has touched.
	$node->append_conf('postgresql.conf', "shared_buffers = 1MB\nwork_mem = 1GB");
	$node->restart;
	my $peak = q{SELECT substring(pg_read_file('/proc/self/status'), 'VmHWM:\s*(\d+)')};
	for my $name (sort keys %builds)
	{
		my ($before, $after) = split /\n/,
		  sql(  "$serial; CREATE TEMP TABLE texts AS SELECT 1 AS id, text 'a' AS body;"
			  . "$builds{$name}; DROP TABLE pg_temp.texts; $peak; $builds{$name}; $peak");

		cmp_ok($after - $before, '<', 11 * 1024, "$name stays near its 8 MB");
	}
}

done_testing();
