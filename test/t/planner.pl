# What the planner's regression tests cannot show in one session: a connection's first query,
# parallel workers, statistics across a restart, a cursor beside writers, and many partitions.
use strict;
use warnings;

use Test::More;

use Invidx::Test qw(start_node);

my $node = start_node('planner', conf => "autovacuum = off\nmax_locks_per_transaction = 256");

sub sql { my ($statements) = @_; return $node->safe_psql('postgres', $statements) }

sql(<<'SQL');
CREATE TABLE posts (id int PRIMARY KEY, board int, body text);
INSERT INTO posts
SELECT i, i % 8, repeat('apples ', i % 5) || repeat('pear ', (i % 7 = 0)::int) || repeat('x ', i % 97)
FROM generate_series(1, 5000) i;
CREATE INDEX posts_words ON posts USING invidx (body) WITH (analyzer = 'english');
VACUUM ANALYZE posts;
CREATE VIEW hits AS SELECT id, invidx_score(body, 'apple pear') AS score FROM posts WHERE body @@@ 'apple pear';
SQL

my $plain = 'SET enable_indexscan = off; SET enable_bitmapscan = off;';
my $top = 'SELECT * FROM hits ORDER BY score DESC, id LIMIT 20';

# Each call of sql() is a new connection, which has not loaded the library.
like(sql("EXPLAIN $top"), qr/best score first/, 'a first query is ranked by the index');
is(sql($top), sql("$plain $top"), 'and gives the scores of a sequential scan');
for my $condition (q{body @@@ 'pear'}, q{body @@@= invidx_query('pear', analyzer => 'english')})
{
	like(
		sql("EXPLAIN SELECT count(*) FROM posts WHERE $condition"),
		qr/invidx count/,
		"a first query is counted by the index: $condition");
}

my $parallel = 'SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; '
  . 'SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off;';
my $boards = q{SELECT board, count(*), sum(id) FROM posts WHERE body @@@ 'apple' GROUP BY 1 ORDER BY 1};
like(
	sql("$parallel EXPLAIN ANALYZE $boards"),
	qr/Workers Launched: 2.*Parallel Custom Scan/s,
	'workers share a large match');
is(sql("$parallel $boards"), sql("$plain $boards"), 'and find each row once');

sql(<<'SQL');
CREATE TABLE parts (LIKE posts) PARTITION BY RANGE (id);
CREATE TABLE reordered (dropped int, body text, board int, id int NOT NULL);
ALTER TABLE reordered DROP dropped;
ALTER TABLE parts ATTACH PARTITION reordered FOR VALUES FROM (4980) TO (MAXVALUE);
DO $$ BEGIN FOR i IN -1..497 LOOP
    EXECUTE format('CREATE TABLE part%s PARTITION OF parts FOR VALUES FROM (%s) TO (%s)', i + 1, i * 10, i * 10 + 10);
END LOOP; END $$;
INSERT INTO parts TABLE posts;
CREATE INDEX ON parts USING invidx (body) WITH (analyzer = 'english');
SQL
for my $statement (
	q{SELECT id, invidx_score(body, 'apple pear') s FROM posts WHERE body @@@ 'apple pear' ORDER BY s DESC, id LIMIT 20},
	q{SELECT id, invidx_score(body, 'pear') FROM posts WHERE id IN (7, 4998) ORDER BY id},
	q{SELECT count(*) FROM posts WHERE body @@@ 'apple -pear'})
{
	is(sql($statement =~ s/posts/parts/r), sql($statement), "500 partitions as one table: $statement");
}

# Under a small work_mem, the scan ranks again and again while the index changes under it.
my $reader = $node->background_psql('postgres');
my $ranking = q{SELECT invidx_score(body, 'apple') s, id FROM posts WHERE body @@@ 'apple' ORDER BY s DESC};
my @expected = split /\n/, sql("$plain $ranking");
$reader->query_safe("SET work_mem = 64; SET enable_sort = off; BEGIN; DECLARE c CURSOR FOR $ranking");
my @fetched;
for my $round (1 .. 8)
{
	push @fetched, split /\n/, $reader->query_safe('FETCH 500 FROM c');
	sql(<<"SQL");
INSERT INTO posts SELECT $round * 10000 + i, 0, 'apple apple' FROM generate_series(1, 300) i;
UPDATE posts SET body = 'apple' WHERE id % 16 = $round;
VACUUM posts;
SELECT invidx_merge('posts_words');
SQL
}
$reader->quit;
is_deeply([ sort @fetched ], [ sort @expected ], 'a slow cursor gives each row of its snapshot once');
is_deeply([ map { s/\|.*//r } @fetched ], [ map { s/\|.*//r } @expected ], 'and in order');

sql('DELETE FROM posts WHERE id % 10 <> 1');
my $lowest = q{SELECT min(invidx_score(body, 'apple')) > 0 FROM posts WHERE body @@@ 'apple'};
is(sql($lowest), 't', 'scores stay positive when most rows are deleted');
sql('VACUUM posts');
$node->restart;
sql(q{CREATE TABLE fresh AS TABLE posts; CREATE INDEX ON fresh USING invidx (body) WITH (analyzer = 'english')});
my $scores = q{SELECT id, invidx_score(body, 'apple pear') FROM posts ORDER BY id};
is(sql($scores), sql($scores =~ s/posts/fresh/r), 'after VACUUM and a restart they are those of a new index');

done_testing();
