# invidx load, and the command line that all commands share.
use strict;
use warnings;

use Encode qw(decode encode);
use Invidx::Test qw(start_node);
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('main');
my $dir = PostgreSQL::Test::Utils::tempdir;
my $nfiles = 0;

$node->safe_psql('postgres', 'CREATE ROLE ann LOGIN; CREATE SCHEMA ann AUTHORIZATION ann');
local @ENV{qw(PGPORT PGUSER)} = ($node->port, 'ann');

sub sql { return $node->safe_psql('postgres', shift) }

sub file_with
{
	my ($bytes, $path) = @_;

	$path //= "$dir/" . ++$nfiles . '.csv';
	append_to_file($path, $bytes);
	return $path;
}

sub loads
{
	my ($name, $arguments, $expected) = @_;
	my (undef, $stderr) = run_command([ qw(invidx load t), @$arguments ]);

	is(sql('SELECT json_agg(row_to_json(t)) FROM t; DROP TABLE t'), $expected, $name);
	return $stderr;
}

sub refuses
{
	my ($name, $arguments, $message) = @_;

	command_checks_all([ qw(invidx load t), @$arguments ], 1, [qr/^$/], [$message], $name);
	is(sql(q{SELECT to_regclass('t')}), q{}, "$name: no table is left");
	return;
}

my $plain = qq{id,body\n1,"a, ""b""; c"\n2,café\n};
my $rows = '[{"id":1,"body":"a, \"b\"; c"}, {"id":2,"body":"café"}]';
my %spellings = (
	'plain' => $plain,
	'byte-order mark' => "\xEF\xBB\xBF$plain",
	'CR LF' => $plain =~ s/\n/\r\n/gr,
	'CR' => $plain =~ s/\n/\r/gr,
	'no last line end' => $plain =~ s/\n\z//r,
	'semicolons' => qq{id;body\n1;"a, ""b""; c"\n2;café\n},
	'tabs' => qq{id\tbody\n1\ta, "b"; c\n2\tcafé\n},
	'sep line' => qq{sep=:\nid:body\n1:a, "b"; c\n2:café\n},
	'all quoted' => qq{"id","body"\n"1","a, ""b""; c"\n"2","café"\n},
	'spaces' => qq{ID , Body\n1, "a, ""b""; c"\n2, café\n},
	'empty rows and column' => qq{\nid,body,\n1,"a, ""b""; c",\n,,\n  \n2,café,\n,,\n},
	'padded title' => "Report,\n$plain",
	'title and gap' => "Report\n\n$plain",
	'comments' => "# from the forum\n# today\n$plain",
	'no id' => qq{body\n"a, ""b""; c"\ncafé\n});

loads($_, [ file_with($spellings{$_}) ], $rows) for sort keys %spellings;
loads($_, [ "--encoding=$_", file_with(encode($_, decode('UTF-8', $plain))) ], $rows)
  for qw(UTF-16 CP1252);
loads('no header', [ '--columns=id,body', file_with($plain =~ s/.*\n//r) ], $rows);
loads('skipped title', [ '--skip=1', file_with("Report\n$plain") ], $rows);
loads(
	'line breaks, NULL and empty text',
	[ file_with(qq{id,body\n1,"a\r\n\\.\nb"\n2,\n3,""\n4, x\n}) ],
	'[{"id":1,"body":"a\r\n\\\\.\nb"}, {"id":2,"body":null}, {"id":3,"body":""}, {"id":4,"body":" x"}]'
);
loads(
	'only what prints back the same leaves text',
	[ file_with("id,a,b,c,d\n-5,007,1999-12-31,2023-02-30,9223372036854775808\n") ],
	'[{"id":-5,"a":"007","b":"1999-12-31","c":"2023-02-30","d":"9223372036854775808"}]');
like(
	loads('a total', [ file_with("id,n\n1,4\nTotal,4\n") ], '[{"id":"1","n":4}, {"id":"Total","n":4}]'),
	qr/:3: column "id" is loaded as text/,
	'a column that stops being a number is reported');

refuses('two delimiters', [ file_with("a;b,c\nd;e,f\n") ], qr/by "," or by ";".*--delimiter/s);
refuses('title or header', [ file_with("body\na, b\nc, d\n") ], qr/:1: this could be a title/);
refuses('no header', [ file_with("1,a\n2,b\n") ], qr/"1" looks like data.*--columns/s);
refuses('long row', [ file_with("${plain}3,a,b\n") ], qr/:4: expected 2 fields .* found 3/);
refuses('short row', [ file_with("${plain}more\n") ], qr/:4: expected 2 fields .* found 1/);
refuses('open quote', [ file_with(qq{${plain}3,"a\n4,b\n}) ], qr/:4: a quote is never closed/);
refuses('nameless column', [ file_with("a,,c\nd,e,f\n") ], qr/column 2 has values but no name/);
refuses('not UTF-8', [ file_with("${plain}3,caf\xE9\n") ], qr/:4: the text is not UTF-8/);
refuses('empty file', [ file_with(q{}) ], qr/no header/);
refuses('missing file', ["$dir/none"], qr/could not open/);

my $folder = "$dir/my files";
mkdir $_ for $folder, "$folder/sub", "$folder/.git";
file_with("x y\r\nz", "$folder/it's.txt");
file_with(q{}, "$folder/sub/empty");
file_with("\0", "$folder/.git/index");
loads('folder', ["$folder/"], q([{"file":"it's.txt","body":"x y\r\nz"}, {"file":"sub/empty","body":""}]));
loads(
	'lines',
	[ '--lines', $folder ],
	q([{"id":1,"file":"it's.txt","line":1,"body":"x y"}, {"id":2,"file":"it's.txt","line":2,"body":"z"}])
);
file_with("a\0b", "$folder/z.bin");
refuses('binary file', [$folder], qr/z\.bin:1: a NUL byte/);

my $table = q{ann."Odd; ""name"""};
ok(IPC::Run::run([ qw(invidx load -q), $table, '-' ], '<', \$plain, '2>', \my $stderr), 'pipe');
is($stderr, q{}, '--quiet prints nothing');
command_fails_like([ qw(invidx load), $table, file_with("a\nb\n") ], qr/already exists/, 'replacing');
is(sql("SELECT count(*) FROM $table"), 2, 'the table that existed is kept');

command_like([qw(invidx --help)], qr/^Usage:/m, '--help');
command_like([qw(invidx --version)], qr/^invidx \d+\.\d+\.\d+$/, '--version');
command_checks_all([ 'invidx', @$_ ], 2, [], [qr/--help/], "usage: @$_")
  for [], ['fly'], [qw(load t)], [qw(export t --lines)], [qw(search t a -k x)];
command_checks_all([ qw(invidx export t -h), $dir ], 3, [], [qr/connection/], 'no server');

done_testing;
