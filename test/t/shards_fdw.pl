# The cluster of examples/shards: a table partitioned over postgres_fdw servers.
use strict;
use warnings;

use Invidx::Shards qw(fill_posts check_against_one_table top_ten);
use Invidx::Test qw(start_node);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('coordinator');
my @shards = map { start_node("shard$_", conf => "listen_addresses = '127.0.0.1'\nlog_statement = all") } 0, 1;
my $user = getpwuid $>;
my $query = q{invidx_query('w1', analyzer => 'standard')};
my $search = top_ten($query, 'body', q{'body'});

sub sql { return $node->safe_psql('postgres', shift) }

sub error_of { return ($node->psql('postgres', shift))[2] }

sql('\i examples/shards/coordinator.sql');
for my $number (0, 1)
{
	my $port = $shards[$number]->port;

	$shards[$number]->safe_psql('postgres', '\i examples/shards/shard.sql');
	$node->safe_psql('postgres', '\i examples/shards/attach.sql',
		extra_params => [ "-vnumber=$number", '-vcount=2', '-vhost=127.0.0.1', "-vport=$port" ]);
}
like(sql($search . 'SELECT 1'), qr/^1$/, 'empty shards');
fill_posts($node);
check_against_one_table($node);
is( sql("SELECT id, invidx_score(body, $query) FROM posts WHERE body @@@ $query ORDER BY 2 DESC, 1 LIMIT 10"),
	sql($search), 'a query without statistics gets them for the coordinator to score by');

like(sql(q[SELECT invidx_with_statistics('whole', 'title', '{"invidx_query": ')]),
	qr/"statistics": \[\[1500, 3000, 0/, 'a local table, and text that stays text');

sub remote_sql { return join "\n", sql(shift) =~ /Remote SQL: (.*)/g }

like(remote_sql("EXPLAIN VERBOSE SELECT count(*) FROM posts WHERE body @@@ $query"),
	qr/\A(SELECT NULL FROM .* WHERE .*@@@=.*\n?){2}\z/, 'the shards match');
like(remote_sql(q{EXPLAIN VERBOSE SELECT * FROM posts_body_postings WHERE word = 'w1'}),
	qr/\A(.* FROM public.posts_body_counts WHERE \(\(word = 'w1'.*\n?){2}\z/, 'the shards tokenize');

# The estimates differ in each of these states, and the traffic must not.
for my $state ('SELECT', 'ANALYZE posts', q{ALTER SERVER shard0 OPTIONS (use_remote_estimate 'true')})
{
	sql($state);
	my @offsets = map { -s $_->logfile } @shards;
	sql($search);
	for my $number (0, 1)
	{
		my $log = slurp_file($shards[$number]->logfile, $offsets[$number]);

		is( join(', ', grep { defined } $log =~ /CURSOR FOR\s+.*_invidx_(shard_statistics|score)|(FETCH \d+)/g),
			'shard_statistics, FETCH 10, score, FETCH 10',
			"shard $number sends its statistics and ten rows, after $state");
	}
}

sql('CREATE ROLE ann');
like(error_of("SET ROLE ann; $search"), qr/permission denied for table posts/, 'statistics need SELECT');
sql(<<"SQL") for qw(posts whole);
GRANT SELECT ON ALL TABLES IN SCHEMA public TO ann;
ALTER TABLE $_ ENABLE ROW LEVEL SECURITY;
CREATE POLICY board ON $_ USING (board = 'board1');
SQL
sql(qq{CREATE USER MAPPING FOR ann SERVER shard$_ OPTIONS (user '$user', password_required 'false')})
  for 0, 1;
is( sql("SET ROLE ann; $search"),
	sql(q{SET ROLE ann; SELECT id, invidx_score(body, 'w1') FROM whole WHERE body @@@ 'w1' ORDER BY 2 DESC, 1 LIMIT 10}),
	"the coordinator's row security governs rows and statistics");
like(error_of(q{SELECT FROM posts WHERE body @@@ 'w1'}), qr/Name an analyzer/, 'no analyzer is assumed');
like(error_of($search =~ s/standard/english/r), qr/no invidx index.*"english"/s, 'a shard with no such index');
like(error_of("BEGIN; ALTER SERVER shard1 OPTIONS (DROP extensions); $search"),
	qr/option "extensions"/, 'a server that is sent no invidx calls');

$shards[1]->stop;
for my $statement ($search, "SELECT count(*) FROM posts WHERE body @@@ $query",
	'SELECT count(*) FROM posts_body_postings', q{SELECT * FROM invidx_build('posts', 'body')})
{
	like(error_of($statement), qr/could not connect to server "shard1"/, 'a shard that is down');
}

done_testing;
