# The postings functions beyond one database: server files, other encodings, dumps and standbys.
use strict;
use warnings;
use Invidx::Test qw(start_node start_standby);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('main', allows_streaming => 1);

sub sql
{
	my ($query, $database) = @_;
	return $node->safe_psql($database // 'postgres', "SET client_encoding = UTF8; $query");
}

sub error_of
{
	my ($query) = @_;
	return ($node->psql('postgres', $query))[2];
}

my $folder = PostgreSQL::Test::Utils::tempdir();
mkdir "$folder/sub dir";
append_to_file("$folder/b.txt", "\xEF\xBB\xBFone\r\n\r\nthree");
append_to_file("$folder/empty.txt", q{});
append_to_file("$folder/blank.txt", "\n");
append_to_file("$folder/sub dir/a.txt", "deep\rer\r");
append_to_file("$folder/old.log", "caf\xE9\n");
is( sql("SELECT * FROM invidx_read_files('$folder', '%.txt')"),
	"b.txt|1|one\nb.txt|2|\nb.txt|3|three\nblank.txt|1|\nsub dir/a.txt|1|deep\nsub dir/a.txt|2|er",
	'lines of the files that match, by relative path');
is(sql("SELECT body FROM invidx_read_files('$folder/', '%.log', 'LATIN1')"),
	"caf\xC3\xA9", 'files in another encoding');
like(
	error_of("SELECT * FROM invidx_read_files('$folder')"),
	qr/invalid byte sequence.*line 1 of file "old[.]log"/s,
	'an error names the file');
like(error_of("SELECT * FROM invidx_read_files('$folder', '%', 'UTF16')"),
	qr/unknown encoding/, 'or the encoding');
append_to_file("$folder/long", join "\r\n", map { 'x' x ($_ * 100) } 1 .. 400);
is( sql(  q{SELECT count(*) FILTER (WHERE body = repeat('x', line::int * 100))}
		  . " FROM invidx_read_files('$folder', 'long')"),
	400,
	'lines of any length');

# Reads are of a power of two, so one of them ends between a CR and its LF.
append_to_file("$folder/ends", "x\r\n" x 40_000);
is(sql("SELECT body, max(line) FROM invidx_read_files('$folder', 'ends') GROUP BY 1"),
	'x|40000', 'CR LF is one line end wherever it falls');
append_to_file("$folder/binary", "text\nx\0y\n");
like(
	error_of("SELECT * FROM invidx_read_files('$folder', 'binary')"),
	qr/0x00.*line 2 of file "binary"/s,
	'a NUL byte is refused');

my $links = PostgreSQL::Test::Utils::tempdir();
mkdir "$links/sub";
append_to_file("$links/sub/a", 'text');
symlink $_->[0], "$links/$_->[1]"
  for [qw(sub other)], [qw(.. sub/up)], [qw(. sub/here)], [qw(loop loop)], [qw(nowhere dangling)];
is(sql("SELECT file FROM invidx_read_files('$links')"),
	"other/a\nsub/a", 'links are followed, but not in circles');

sql('CREATE ROLE reader');
for my $step (
	[ 'EXECUTE ON FUNCTION pg_read_binary_file(text)', qr/denied.*pg_read_binary_file/ ],
	[ 'EXECUTE ON FUNCTION pg_ls_dir(text)', qr/denied.*pg_ls_dir/ ],
	[ 'pg_read_server_files', qr/absolute path not allowed/ ])
{
	my ($privilege, $refusal) = @{$step};

	like(error_of("SET ROLE reader; SELECT * FROM invidx_read_files('$folder', 'b.txt')"),
		$refusal, "reading files needs $privilege");
	sql("GRANT $privilege TO reader");
}
is(sql("SET ROLE reader; SELECT count(*) FROM invidx_read_files('$folder', 'b.txt')"),
	3, 'and nothing more');
sql('REVOKE pg_read_server_files FROM reader');
is(sql(q{SET ROLE reader; SELECT count(*) FROM invidx_read_files('.', 'PG_VERSION')}),
	1, 'the data directory needs no role');
for my $outside (q{..}, 'base/../..', $node->data_dir . '/..', q{})
{
	like(
		error_of("SET ROLE reader; SELECT count(*) FROM invidx_read_files('$outside', 'none')"),
		qr/path must be in or below|absolute path not allowed|could not stat file ""/,
		'and no path leads out of it');
}

sql("CREATE VIEW files AS SELECT * FROM invidx_read_files('$folder', '%.txt')");
is(sql(q{SELECT postings FROM invidx_build('files', 'body', 'file') WHERE word = 'deep'}),
	'sub dir/a.txt-->1', 'a folder as a source');

sql(q{CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0});
sql(<<"SQL", 'latin');
CREATE EXTENSION invidx;
CREATE TABLE notes (id text PRIMARY KEY, body text);
INSERT INTO notes VALUES ('\xC3\xA9', 'Caf\xC3\xA9 caf\xC3\xA9'), ('z', 'caf\xC3\xA9');
CREATE INDEX ON notes USING invidx (body) WITH (analyzer = 'keep_accents');
SELECT invidx_create_views('notes', 'body');
SQL
for my $source (q{invidx_build('notes', 'body')}, 'notes_body_postings')
{
	for my $condition ('true', "word = 'caf\xC3\xA9'")
	{
		is( sql("SELECT * FROM $source WHERE $condition", 'latin'),
			"caf\xC3\xA9|z-->1\t\xC3\xA9-->2|2|3",
			"LATIN1: $source");
	}
}

sql(<<'SQL');
CREATE TABLE posts (id int PRIMARY KEY, thread text, body text);
INSERT INTO posts SELECT n, 't' || n % 2, 'cats ' || n FROM generate_series(9, 11) n;
SELECT invidx_create_views('posts', 'body', analyzer => 'english');
SELECT invidx_create_views('posts', 'body', 'thread', prefix => 'threads');
CREATE DATABASE restored;
SQL
my $views = q{SELECT postings FROM posts_body_postings WHERE word = 'cat';}
  . q{SELECT postings FROM threads_postings WHERE word = 'cats'};
my $postings = "9-->1\t10-->1\t11-->1\nt0-->1\tt1-->2";
my $dump = "$folder/dump";
$node->command_ok([ 'pg_dump', '-Fc', '-f', $dump, 'postgres' ], 'dump');
$node->command_ok([ 'pg_restore', '--exit-on-error', '-j2', '-d', 'restored', $dump ], 'restore');
is(sql($views, 'restored'), $postings, 'restored views keep their analyzers');
is( sql(q{SELECT invidx_create_views('posts', 'body')}, 'restored'),
	"posts_body_counts\nposts_body_postings",
	'restored views can be made again');

my $standby = start_standby($node, 'standby');
is($standby->safe_psql('postgres', $views), $postings, 'views on a standby');
is( $standby->safe_psql(
		'postgres',
		q{SET min_parallel_table_scan_size = 0;}
		  . q{SELECT postings FROM invidx_build('posts', 'body') WHERE docs = 3}),
	"9-->1\t10-->1\t11-->1",
	'a parallel build on a standby');

done_testing();
