# invidx export, import and search.
use strict;
use warnings;

use Invidx::Test qw(start_node);
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('main');
my $dir = PostgreSQL::Test::Utils::tempdir;

sub sql { return $node->safe_psql('postgres', shift) }

sql('CREATE ROLE ann LOGIN; CREATE SCHEMA ann AUTHORIZATION ann; CREATE DATABASE bare');
sql('DROP EXTENSION invidx; CREATE SCHEMA "Ext"; CREATE EXTENSION invidx SCHEMA "Ext"');
sql('GRANT USAGE ON SCHEMA "Ext" TO ann');
local @ENV{qw(PGPORT PGUSER)} = ($node->port, 'ann');

sql(<<'SQL');
CREATE TABLE files (name text PRIMARY KEY, body text);
INSERT INTO files VALUES ('a.txt', 'hello 大資料'), ('b.txt', 'hello hello');
SQL
is( (run_command([qw(invidx export files -a whitespace)]))[0],
	"hello\ta.txt-->1\tb.txt-->2\t\n大資料\ta.txt-->1\t", 'postings');
is( (run_command([qw(invidx export files -a whitespace -f counts)]))[0],
	"hello--a.txt\t1\nhello--b.txt\t2\n大資料--a.txt\t1", 'counts');

# Each file has two words, as 大資料 gives one under "whitespace": BM25's length factor is 1.
my ($hits) = run_command([qw(invidx search files -a whitespace hello)]);
is($hits =~ s/(\.\d{4})\d+/$1/gr, sprintf("b.txt\t%.4f\na.txt\t%.4f", map { int(1e4 * log(1.2) * $_ * 2.2 / ($_ + 1.2)) / 1e4 } 2, 1),
	'search prints documents and scores, best first');
command_like([qw(invidx search files -k 1 -m any 資料 absent)], qr/\Aa\.txt\t\S+\n\z/, '--match and --limit');
command_like([qw(invidx search files -- -資料 hello)], qr/\Ab\.txt\t\S+\n\z/, 'a query with a dash');
command_like([ qw(invidx search files), q{'); DROP TABLE files; --} ], qr/\A\z/, 'no hits are no error');

# Every awkward word in a document of every awkward name, and enough lines for several batches
sql(<<'SQL');
INSERT INTO files
SELECT name, '"quoted" "open x--y x--"y x-- a-->1 \N \. back\slash'
FROM unnest(ARRAY['', '"', E'tab\t1', E'line\nbreak', E'a-->1\t\r\nb', E'c\t1\nd', 'x-->2', 'x--y',
                  '-dash', 'in"side', ' space ', '\N']) name;
INSERT INTO files SELECT 'long', string_agg(md5(i::text), ' ') FROM generate_series(1, 40000) i;
SQL
my $digest = q{SELECT count(*), md5(string_agg(c::text, ',' ORDER BY c::text)) FROM};
my $expected = sql(qq{$digest "Ext".invidx_counts('files', 'body', analyzer => 'whitespace') c});

for my $format (qw(postings counts))
{
	mkdir "$dir/$format";
	append_to_file("$dir/$format/_SUCCESS", 'not a part');
	IPC::Run::run([ qw(invidx export files -a whitespace -f), $format ],
		'>', "$dir/$format/part-r-00000");
	command_ok([ qw(invidx import), $format, "$dir/$format" ], "import $format");
	is(sql("$digest $format c"), $expected, "a round trip through $format loses nothing");
}

append_to_file("$dir/padded", "a--b\t1 \r\n  \n\t\nc--d\t2\t\n");
command_ok([ qw(invidx import padded), "$dir/padded" ], 'padded and blank lines');
is(sql('TABLE ann.padded'), "a|b|1\nc|d|2", 'padding is no part of a count');

append_to_file("$dir/bad", "a\tb-->1\t\nno postings here\n");
command_fails_like([ qw(invidx import bad), "$dir/bad" ], qr/bad:2: .*no postings here/, 'a bad line');
for my $line (1, 65_536, 70_000)
{
	append_to_file("$dir/bad$line", "a--b\t1\n" x ($line - 1) . "a--b\tx\n" x 2);
	command_fails_like(
		[ qw(invidx import bad -f counts), "$dir/padded", "$dir/bad$line" ],
		qr/bad$line:$line: /, "the first bad line is named: $line");
}
is(sql(q{SELECT to_regclass('bad')}), q{}, 'a failed import leaves no table');
command_fails_like([ qw(invidx import files), "$dir/counts" ], qr/already exists/, 'replacing');
command_fails_like([qw(invidx export files -c text)], qr/"text".*body/s, 'an unknown column');
command_fails_like([qw(invidx export files -d bare)], qr/CREATE EXTENSION/, 'no extension');

done_testing;
