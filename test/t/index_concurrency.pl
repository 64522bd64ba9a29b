# Writes, searches, cursors, VACUUM, merges and concurrent builds all run at once, and every answer
# is compared with the table under the same snapshot. "make soak" raises TRANSACTIONS.
use strict;
use warnings;

use Invidx::Test qw(start_node);
use Test::More;

my $TRANSACTIONS = $ENV{TRANSACTIONS} || 120;    # of each client

my $node = start_node('main', conf => "autovacuum = off\ninvidx.buffer_size = 4kB\njit = off");

$node->safe_psql('postgres', <<'SQL');
\i test/lib/found.sql
CREATE TABLE docs (id int PRIMARY KEY, hits int DEFAULT 0, body text) WITH (fillfactor = 70);
CREATE INDEX docs_index ON docs USING invidx (body);

CREATE PROCEDURE put(id int, seed int) LANGUAGE sql AS $$
    INSERT INTO docs (id, body)
    SELECT $1, format('any k%s ', $2 % 7) || string_agg(left(md5($2 || '.' || i), 4), ' ')
    FROM generate_series(0, CASE WHEN $2 % 200 = 0 THEN 20000 ELSE $2 % 50 END) i
    ON CONFLICT (id) DO UPDATE SET body = excluded.body $$;

CREATE FUNCTION holders(word text) RETURNS int[] STABLE
RETURN ARRAY(SELECT id FROM docs WHERE strpos(left(body, 7), word) > 0 ORDER BY id);

CREATE FUNCTION compare(word text) RETURNS void STABLE LANGUAGE plpgsql AS $$
BEGIN
    ASSERT found('docs', word) = holders(word), 'wrong rows';
END $$;

CREATE FUNCTION read_slowly() RETURNS void STABLE LANGUAGE plpgsql SET enable_sort = off AS $$
DECLARE
    ranked CURSOR FOR SELECT id, invidx_score(body, 'any') AS score FROM docs
                      WHERE body @@@ 'any' ORDER BY score DESC;
    ids int[] := '{}';
    previous float8 := 'infinity';
BEGIN
    FOR hit IN ranked LOOP
        ASSERT hit.score <= previous, 'out of order';
        previous := hit.score;
        ids := ids || hit.id;
        PERFORM pg_sleep(0.01) WHERE cardinality(ids) % 50 = 1;
    END LOOP;
    ASSERT ARRAY(SELECT unnest(ids) ORDER BY 1) = holders('any'), 'wrong rows in a cursor';
END $$;

SELECT format('CALL put(%s, %1$s)', id) FROM generate_series(1, 300) id \gexec
SQL

# Two concurrent builds on a table would deadlock, as would a build and a VACUUM.
sub one_at_a_time
{
	my ($statements) = @_;

	return <<"SQL";
SELECT pg_try_advisory_lock(1)::int AS locked \\gset
\\if :locked
$statements
SELECT pg_advisory_unlock(1);
\\endif
SQL
}

my $ID = "\\set id random(1, 400)\n";
my %scripts = (
	'put@30' => "$ID\\set seed random(1, 1000000)\nCALL put(:id, :seed);",
	'rollback@3' => "${ID}BEGIN;\nCALL put(:id, :id);\nROLLBACK;",
	'delete@10' => "${ID}DELETE FROM docs WHERE id = :id;",
	'hot@10' => "${ID}UPDATE docs SET hits = hits + 1 WHERE id = :id;",
	'search@20' => "${ID}SELECT compare('k' || :id % 7);",
	'cursor@1' => 'SELECT read_slowly();',
	'check@2' => "SELECT invidx_check('docs_index');",
	'merge@2' => "SELECT invidx_merge('docs_index');",
	'vacuum@10' => one_at_a_time('VACUUM docs;'),
	'build@1' => one_at_a_time(<<'SQL'));
CREATE INDEX CONCURRENTLY docs_other ON docs USING invidx (body);
SELECT invidx_check('docs_other');
REINDEX INDEX CONCURRENTLY docs_other;
SELECT invidx_check('docs_other');
DROP INDEX CONCURRENTLY docs_other;
SQL

$node->pgbench(
	"--no-vacuum --client=5 --transactions=$TRANSACTIONS --random-seed=" . ($ENV{SEED} || 1),
	0, [qr/number of failed transactions: 0 /], [qr/\Apgbench: setting random seed to \d+\s*\z/],
	'concurrent work', \%scripts);
is($node->safe_psql('postgres', "SELECT found('docs', 'any') = holders('any') FROM invidx_check('docs_index')"),
	't', 'the index is sound afterwards');

done_testing();
