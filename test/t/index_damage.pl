# Damaged pages give an error that says to REINDEX, and invidx_check finds them.
use strict;
use warnings;

use Invidx::Test qw(start_node);
use PostgreSQL::Test::Utils;
use Test::More;

my $PAGE = 8192;
my $CONTENTS = 24;    # where they start in a page
my %KIND = (meta => 1, buffer => 2, data => 3, map => 4, retired => 5);
my $RANDOM_CASES = $ENV{DAMAGE_CASES} || 150;

srand($ENV{SEED} || 1);

# A checksum would stop a damaged page before the index's own code sees it.
my @no_checksums = (run_command([qw(initdb --help)]))[0] =~ /(--no-data-checksums)/;
my $node = start_node('main', extra => [ '--encoding=UTF8', '--no-locale', @no_checksums ],
	conf => "autovacuum = off");

sub sql { return $node->safe_psql('postgres', shift) }

# Two segments, dead rows, buffered rows, and retired blobs, which another session keeps in use.
sql(<<'SQL');
\i test/lib/found.sql
CREATE TABLE docs (id int, body text) WITH (vacuum_truncate = off);
CREATE PROCEDURE add(first int, last int) LANGUAGE sql AS $$
    INSERT INTO docs SELECT i, format('any k%s %s %s', i % 7, md5(i::text), repeat('pad ', i % 9))
    FROM generate_series(first, last) i $$;
CALL add(1, 1000);
CREATE INDEX docs_index ON docs USING invidx (body);
DELETE FROM docs WHERE id % 50 = 0;
VACUUM docs;
DELETE FROM docs WHERE id % 50 = 1;
SQL
my $reader = $node->background_psql('postgres');
$reader->query_safe("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT found('docs', 'any')");
sql('VACUUM docs; CALL add(1001, 1039); SET invidx.buffer_size = 1; CALL add(1040, 1040); '
	  . 'RESET invidx.buffer_size; CALL add(1041, 1300)');
$reader->quit;
sql('VACUUM (FREEZE, INDEX_CLEANUP off) docs; CHECKPOINT');

sub path_of { return $node->data_dir . q{/} . sql("SELECT pg_relation_filepath('$_[0]')") }

sub write_file
{
	my ($path, $bytes) = @_;

	open my $file, '>:raw', $path or die "$path: $!\n";
	print {$file} $bytes;
	close $file or die "$path: $!\n";
	return;
}

my $sound = slurp_file(path_of('docs_index'));
my %blocks;
push @{ $blocks{ unpack 'S', substr $sound, ($_ + 1) * $PAGE - 4, 2 } }, $_ for 0 .. length($sound) / $PAGE - 1;
ok($blocks{ $KIND{$_} }, "the index has a $_ page") for sort keys %KIND;

sub patched
{
	my ($block, $offset, $bytes) = @_;
	my $copy = $sound;

	substr $copy, $block * $PAGE + $offset, length $bytes, $bytes;
	return $copy;
}

sub replaced
{
	my ($old, $new) = @_;
	return patched(0, index($sound, $old), $new);
}

sub used_bytes { return unpack('S', substr $sound, $_[0] * $PAGE + 12, 2) - $CONTENTS }

# Each case is a name, an index file, and what invidx_check must say, if it must fail.
my ($buffer_head) = grep { unpack('L', substr $sound, ($_ + 1) * $PAGE - 8, 4) != 0xFFFF_FFFF } @{ $blocks{ $KIND{buffer} } };
my $segments = index($sound, 'standard') + 128;    # in the metapage, 40 bytes each
my @cases = (
	[ 'an unknown version', patched(0, $CONTENTS, pack 'L', 2), qr/has format version 2/ ],
	[ 'another fingerprint', patched(0, $segments - 128 - 8, 'xxxxxxxx'), qr/is out of date/ ],
	[ 'a segment listed twice', patched(0, $segments + 40, substr $sound, $segments, 40), qr/has two owners/ ],
	[ 'dead rows forgotten', patched(0, $segments + 16, "\0" x 16 . substr($sound, $segments + 32, 4) . "\0" x 4),
		qr/is in the index twice|is in the index but not in the table/ ],
	[ 'a chain in a circle', patched($buffer_head, $PAGE - 8, pack 'L', $buffer_head), qr/runs in a circle/ ],
	[ 'a link past the end', patched($buffer_head, $PAGE - 8, pack 'L', 1e6), qr/out of range/ ],
	[ 'a buffered word changed', replaced("\x06any\x04k3", "\x06and"), qr/has other words/ ],
	[ 'the file cut short', substr($sound, 0, 3 * $PAGE), qr/is damaged/ ]);

my @in_use = map { @{ $blocks{$_} } } sort values %KIND;
my %listed = map { $_ => 1 } unpack '(Q x8 Q x16)2', substr $sound, $segments;
for my $block (@in_use)
{
	my ($owner, $kind) = unpack 'Q x4 S', substr $sound, ($block + 1) * $PAGE - 16;

	# Nothing reads the contents of a retired blob.
	next if $kind == $KIND{data} && !$listed{$owner};
	push @cases, [ "page $block zeroed", patched($block, 0, "\0" x $PAGE), qr/is damaged/ ];
}
for (1 .. $RANDOM_CASES)
{
	my $block = rand() < 0.15 ? 0 : $in_use[ rand @in_use ];
	my $offset = rand() < 0.1 ? $PAGE - 1 - int rand 16 : $CONTENTS + int rand used_bytes($block);
	my $length = rand() < 0.7 || $offset > $PAGE - 32 ? 1 : 16;

	push @cases, [ "page $block at $offset", patched($block, $offset, pack 'C*', map { rand 256 } 1 .. $length) ];
}

# Each case gets a copy of the table, with the same TIDs, so that one restart serves for all.
my $heap = slurp_file(path_of('docs'));
sql(join q{}, map { "CREATE TABLE t$_ (LIKE docs); CREATE INDEX i$_ ON t$_ USING invidx (body);" } 0 .. $#cases);
my @paths = split /\n/, sql("SELECT pg_relation_filepath(p || i) FROM generate_series(0, $#cases) i, "
	  . "unnest('{t,i}'::text[]) p ORDER BY i, p DESC");
$node->stop;
for my $case (@cases)
{
	write_file($node->data_dir . q{/} . shift @paths, $_) for $heap, $case->[1];
}
$node->start;

my $SEARCH = q{SELECT md5(found('%s', '"any k3" OR (pad -k1 c*)')::text)};
my $right = sql(sprintf $SEARCH, 'docs');
my $session = $node->background_psql('postgres', on_error_stop => 0);
$session->set_query_timer_restart;

# Returns the result, and the message of any error.
sub attempt
{
	my ($result) = $session->query(shift);
	my $message = $session->{stderr};

	$session->{stderr} = q{};
	return ($result, $message =~ /ERROR:/ ? $message : q{});
}

for my $i (0 .. $#cases)
{
	my ($name, undef, $fault) = @{ $cases[$i] };
	my (undef, $verdict) = attempt("SELECT invidx_check('i$i')");
	my ($found, @errors) = attempt(sprintf $SEARCH, "t$i");

	like($verdict, $fault, "$name: invidx_check finds it") if $fault;
	is($found, $right, "$name: what passes invidx_check answers rightly") if !$verdict;
	push @errors, (attempt($_))[1]
	  for "SELECT id FROM t$i WHERE body @@@ 'k2 pad' ORDER BY invidx_score(body, 'k2 pad') DESC LIMIT 5",
	  "INSERT INTO t$i VALUES (0, 'new')", "DELETE FROM t$i WHERE id % 50 = 2; VACUUM t$i",
	  "SELECT invidx_merge('i$i')";

	# Only invidx_check finds all damage; the scans may disagree on an index that it rejects.
	is(join(q{}, grep { !/REINDEX|differs for/ } $verdict, @errors), q{}, "$name: every error says to REINDEX");
}
is((attempt("REINDEX INDEX i0; ${\ sprintf $SEARCH, 't0'}"))[0],
	sql('DELETE FROM docs WHERE id % 50 = 2; ' . sprintf $SEARCH, 'docs'), 'REINDEX mends it');
$session->quit;

done_testing();
