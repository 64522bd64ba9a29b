# A parallel restore of a dump, and pg_upgrade, give the same answers. The old server is the one in
# OLD_INSTALLATION, which scripts/test sets up for OLD_PG_CONFIG, or else the same as the new one.
use strict;
use warnings;

use Cwd qw(abs_path);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

# The default differs between versions, and pg_upgrade needs both sides to agree.
my @INITDB = (extra => [qw(--encoding=UTF8 --no-locale --data-checksums)]);

my $old = PostgreSQL::Test::Cluster->new('old', install_path => $ENV{OLD_INSTALLATION});
$old->init(@INITDB);
$old->start;

# The two servers may have different releases of ICU, on which only "whitespace" does not depend.
$old->safe_psql('postgres', <<'SQL');
CREATE EXTENSION invidx;
\i test/lib/found.sql
CREATE TABLE docs (id int PRIMARY KEY, body text, plain text) WITH (autovacuum_enabled = off);
CREATE PROCEDURE add(first int, last int) LANGUAGE sql AS $$
    INSERT INTO docs SELECT i, body, body
    FROM generate_series(first, last) i, format('dogs k%s %s %s', i % 7, md5(i::text), repeat('pad ', i % 9)) body $$;
CALL add(1, 2000);
CREATE INDEX stems_index ON docs USING invidx (body) WITH (analyzer = 'english');
CREATE INDEX plain_index ON docs USING invidx (plain) WITH (analyzer = 'whitespace');
SELECT invidx_create_views('docs', 'body');
CREATE VIEW best AS SELECT id FROM docs WHERE plain @@@ 'k3 pad' ORDER BY invidx_score(plain, 'k3 pad') DESC, id LIMIT 9;
CREATE TABLE saved AS SELECT invidx_query('k1 dog', match => 'all') AS query;
DELETE FROM docs WHERE id % 50 = 0;
VACUUM docs;
CALL add(2001, 2100);

-- Recent minor releases note a version here, which the earlier ones of a newer major reject.
UPDATE pg_attribute SET attoptions = NULL WHERE attoptions::text LIKE '{pg_attver=%';
SQL

sub answers
{
	my ($node, $database) = @_;

	return $node->safe_psql($database, <<'SQL');
SELECT found('docs', '"dogs k3"', 'plain');
TABLE best;
SELECT count(*), sum(id) FROM docs, saved WHERE body @@@ query;
SELECT * FROM docs_body_postings WHERE word = 'k5';
SQL
}

sub state_of
{
	my ($node, $index) = @_;
	return $node->safe_psql('postgres', "SELECT segments, buffered_rows, dead_rows, outdated FROM invidx_info('$index')");
}

my $expected = answers($old, 'postgres');
is(state_of($old, 'plain_index'), '1|100|40|f', 'the old index has a segment, buffered and dead rows');

my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump';
command_ok([ qw(pg_dump --format=directory --jobs=2 --no-sync --file), $dump, $old->connstr('postgres') ], 'pg_dump');
$old->stop;

my $new = PostgreSQL::Test::Cluster->new('new');
$new->init(@INITDB);
note 'upgrading from ' . $old->pg_version . ' to ' . $new->pg_version;

# pg_upgrade writes to the current directory.
my @directories = map { abs_path($_) } $old->config_data('--bindir'), $old->data_dir, $new->data_dir;
chdir $PostgreSQL::Test::Utils::tmp_check or die "chdir: $!\n";
command_ok(
	[
		qw(pg_upgrade --no-sync), "--old-bindir=$directories[0]", "--old-datadir=$directories[1]",
		"--new-datadir=$directories[2]", '--socketdir=' . $new->host,
		'--old-port=' . $old->port, '--new-port=' . $new->port
	],
	'pg_upgrade');
$new->start;

is(state_of($new, 'plain_index'), '1|100|40|f', 'the index came over as it was');
note 'the index with stems: ' . state_of($new, 'stems_index');
is(answers($new, 'postgres'), $expected, 'the same answers after pg_upgrade, outdated index or not');

$new->safe_psql('postgres', 'CREATE DATABASE restored');
command_ok([ qw(pg_restore --exit-on-error --jobs=3 --dbname), $new->connstr('restored'), $dump ], 'pg_restore');
is(answers($new, 'restored'), $expected, 'the same answers after a parallel restore');

my $WORK = "CALL add(2101, 2500); DELETE FROM docs WHERE id % 3 = 0; VACUUM docs; SELECT invidx_check('plain_index')";
$new->safe_psql($_, $WORK) for qw(postgres restored);
is(answers($new, 'postgres'), answers($new, 'restored'), 'and both take writes');

done_testing();
