# A table that Citus distributes over two workers.
use strict;
use warnings;

use Invidx::Shards qw(fill_posts check_against_one_table top_ten);
use Invidx::Test qw(start_node);
use PostgreSQL::Test::Utils;
use Test::More;

my ($share) = run_command([qw(pg_config --sharedir)]);

plan skip_all => 'Citus is not installed' unless -e "$share/extension/citus.control";

my $conf = <<'CONF';
shared_preload_libraries = citus
listen_addresses = '127.0.0.1'
max_connections = 50
citus.local_hostname = '127.0.0.1'
citus.node_conninfo = 'sslmode=disable'
citus.shard_count = 4
CONF
my ($node, @workers) = map { start_node($_, conf => $conf) } qw(coordinator worker0 worker1);
my $query = q{invidx_query('w1', analyzer => 'standard')};
my $search = top_ten($query, 'body', q{'body'});

sub sql { return $node->safe_psql('postgres', shift) }

sub error_of { return ($node->psql('postgres', shift))[2] }

$_->safe_psql('postgres', 'CREATE EXTENSION citus') for $node, @workers;
note sql('SELECT citus_version()');
sql(q{SELECT citus_set_coordinator_host('127.0.0.1', } . $node->port . ')');
sql(q{SELECT citus_add_node('127.0.0.1', } . $_->port . ')') for @workers;
sql(<<'SQL');
CREATE TABLE posts (id integer PRIMARY KEY, board text, posted date, title text, body text);
SELECT create_distributed_table('posts', 'id');
CREATE INDEX ON posts USING invidx (title, body);
SELECT invidx_create_views('posts', 'body');
SQL
fill_posts($node);
check_against_one_table($node);

like(sql(q{EXPLAIN VERBOSE SELECT count(*) FROM posts WHERE body @@@ 'w1'}),
	qr/Query: SELECT count\(\*\).*@@@/, 'the workers match and count');
like(sql('EXPLAIN VERBOSE TABLE posts_body_postings'), qr/Query: SELECT .*invidx_words/, 'the workers tokenize');
like(sql($search =~ s/^SELECT id/EXPLAIN VERBOSE $&/mr),
	qr/Query: SELECT .*ORDER BY .*invidx_score.* LIMIT '10'/, 'a shard sends ten rows');
like(error_of("SELECT invidx_score(body, $query) FROM posts $_"),
	qr/ERROR: .*statistics/, "no score is by one shard's statistics")
  for q{}, 'WHERE id = 7', 'WHERE id IN (7)', 'JOIN posts p USING (id, body) WHERE id = 7';
is( sql($search =~ s/ORDER BY/AND id = 39 $&/r),
	sql(q{SELECT id, invidx_score(body, 'w1') FROM whole WHERE id = 39}), 'a query for one shard');

like(error_of("SELECT invidx_like(body) FROM posts $_"), qr/ERROR: .*(?:statistics|analyzer)/, 'nor are keywords')
  for q{}, 'WHERE id = 7';
like(error_of(q{SELECT invidx_check('posts_title_body_idx')}), qr/in Citus's shards/, 'an empty index is not checked');

sql('CREATE ROLE ann LOGIN');
like(error_of("SET ROLE ann; $search"), qr/permission denied for table posts/, 'statistics need SELECT');
sql('GRANT SELECT ON posts TO ann');
is(sql("SET ROLE ann; $search"), sql($search), 'and nothing more');

$workers[1]->stop;
for my $statement ($search, "SELECT count(*) FROM posts WHERE body @@@ $query",
	'SELECT count(*) FROM posts_body_postings', q{SELECT * FROM invidx_build('posts', 'body')})
{
	like(error_of($statement), qr/ERROR:.*(?:failed to connect|connection to the remote node)/s, 'a worker that is down');
}

done_testing;
