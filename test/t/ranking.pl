# Matches, counts and pruned top-k against brute-force BM25, over seeded random corpora and queries.
use strict;
use warnings;

use List::Util qw(all min shuffle sum0);
use Test::More;

use Invidx::Test qw(start_node);

my $seed = $ENV{SEED} // 20_270_105;
srand $seed;
note "seed $seed";

my $node = start_node('ranking', conf => "autovacuum = off\nmax_parallel_workers_per_gather = 0");

# Words over three letters share prefixes and lie within a typo of one another.
my @vocabulary = shuffle map { glob '{a,b,c}' x $_ } 2 .. 5;

sub pick { my @choices = @_; return $choices[ int rand @choices ] }

# Zipf's law gives lists that are bitmaps, lists that are packed, and lists of one block.
sub random_word { return $vocabulary[ int(@vocabulary**rand) - 1 ] }

sub random_text
{
	my $kind = rand;
	return undef if $kind < 0.02;    ## no critic (ProhibitExplicitReturnUndef)
	return [ (random_word()) x (200 + int rand 200) ] if $kind < 0.023;
	return [ map { random_word() } 1 .. int rand($kind < 0.04 ? 200 : 12) ];
}

# The oracle.  A row is { id, words, positions by word, live }.

my @rows;
my %rows_by_word;

sub edit_distance
{
	my ($from, $to) = @_;
	my @x = split //, $from;
	my @y = split //, $to;
	my @d = map { [$_] } 0 .. @x;
	$d[0] = [ 0 .. @y ];
	for my $i (1 .. @x)
	{
		for my $j (1 .. @y)
		{
			my $swapped = $i > 1 && $j > 1 && $x[ $i - 1 ] eq $y[ $j - 2 ] && $x[ $i - 2 ] eq $y[ $j - 1 ];
			$d[$i][$j] = min(
				$d[ $i - 1 ][$j] + 1,
				$d[$i][ $j - 1 ] + 1,
				$d[ $i - 1 ][ $j - 1 ] + ($x[ $i - 1 ] ne $y[ $j - 1 ]),
				$swapped ? $d[ $i - 2 ][ $j - 2 ] + 1 : ());
		}
	}
	return $d[-1][-1];
}

# A term is { text, slots, typed }: a slot is the set of words that may stand at that place.
sub word_term { my ($word) = @_; return { text => $word, slots => [ { $word => 1 } ] } }

sub prefix_slot
{
	my ($prefix) = @_;
	return { map { $_ => 1 } grep { /^$prefix/ } @vocabulary };
}

sub random_term
{
	my $kind = rand;
	my $word = rand() < 0.5 ? random_word() : pick(@vocabulary);
	return word_term($word) if $kind < 0.6;
	return { text => "$word*", slots => [ prefix_slot($word) ] } if $kind < 0.7;
	if ($kind < 0.77 && length $word > 2)
	{
		my %near = map { $_ => 1 } grep { edit_distance($word, $_) <= 1 } @vocabulary;
		return { text => "$word~", slots => [ \%near ], typed => $word };
	}
	my @words = map { random_word() } 0 .. 1 + int rand 1.4;
	my @slots = map { word_term($_)->{slots}[0] } @words;
	return { text => qq{"@words"}, slots => \@slots } if $kind < 0.94;
	$slots[-1] = prefix_slot($words[-1]);
	return { text => join('_', @words) . '*', slots => \@slots };
}

sub random_tree
{
	my ($depth) = @_;
	return random_term() if $depth == 0 || rand() < 0.25;
	my $op = pick('AND', 'OR');
	my @children = map { random_tree($depth - 1) } 0 .. 1 + int rand($op eq 'OR' ? 4 : 1.5);
	$children[-1] = { op => 'NOT', children => [ $children[-1] ] } if rand() < 0.2;
	return { op => $op, children => \@children };
}

sub tree_text
{
	my ($tree) = @_;
	return $tree->{text} unless $tree->{op};
	my @parts = map { tree_text($_) } @{ $tree->{children} };
	return $tree->{op} eq 'NOT' ? "(NOT @parts)" : '(' . join(" $tree->{op} ", @parts) . ')';
}

# How often the slots occur in a row, by id.
sub occurrences
{
	my ($head, @rest) = @_;
	my %count;
	for my $word (keys %$head)
	{
		for my $row (grep { $_->{counted} } @{ $rows_by_word{$word} })
		{
			for my $start (@{ $row->{positions}{$word} })
			{
				$count{ $row->{id} }++
				  if all { $rest[$_]{ $row->{words}[ $start + 1 + $_ ] // '' } } 0 .. $#rest;
			}
		}
	}
	return \%count;
}

sub matching_ids
{
	my ($tree, $all) = @_;
	return $tree->{counts} = occurrences(@{ $tree->{slots} }) unless $tree->{op};
	my @sets = map { matching_ids($_, $all) } @{ $tree->{children} };
	return { map { $_ => 1 } grep { !$sets[0]{$_} } @$all } if $tree->{op} eq 'NOT';
	my %votes;
	$votes{$_}++ for map { keys %$_ } @sets;
	return \%votes if $tree->{op} eq 'OR';
	return { map { $_ => 1 } grep { $votes{$_} == @sets } keys %votes };
}

sub scored_terms
{
	my ($tree) = @_;
	return $tree unless $tree->{op};
	return $tree->{op} eq 'NOT' ? () : map { scored_terms($_) } @{ $tree->{children} };
}

# The scores of the live matches, by id.
sub expected_scores
{
	my ($tree, $k1, $length_weight) = @_;
	my @counted = grep { $_->{counted} && $_->{words} } @rows;
	my $average = sum0(map { scalar @{ $_->{words} } } @counted) / @counted;
	my $matches = matching_ids($tree, [ map { $_->{id} } @counted ]);
	my %score = map { $_ => 0 } grep { $rows[$_]{live} } keys %$matches;
	my %distinct = map { $_->{text} => $_ } scored_terms($tree);

	for my $term (values %distinct)
	{
		my @dfs = map { scalar keys %{ occurrences($_) } } @{ $term->{slots} };
		my $idf = sum0 map { log(1 + (@counted - $_ + 0.5) / ($_ + 0.5)) } @dfs;
		my @shares =
		  $term->{typed}
		  ? ([ 0.98, $term->{counts} ], [ 0.02, occurrences({ $term->{typed} => 1 }) ])
		  : [ 1, $term->{counts} ];
		for my $share (@shares)
		{
			my ($fraction, $counts) = @$share;
			for my $id (grep { exists $score{$_} } keys %$counts)
			{
				my $norm = 1 - $length_weight + $length_weight * @{ $rows[$id]{words} } / $average;
				$score{$id} += $fraction * $idf * $counts->{$id} * ($k1 + 1) / ($counts->{$id} + $k1 * $norm);
			}
		}
	}
	return \%score;
}

# The server.

sub insert_rows
{
	my (@texts) = @_;
	my $data = '';
	for my $words (@texts)
	{
		my $row = { id => scalar @rows, words => $words, live => 1, counted => 1 };
		push @rows, $row;
		push @{ $row->{positions}{ $words->[$_] } }, $_ for $words ? 0 .. $#$words : ();
		push @{ $rows_by_word{$_} }, $row for keys %{ $row->{positions} };
		$data .= "$row->{id}\t" . ($words ? "@$words" : '\N') . "\n";
	}
	return "COPY docs FROM STDIN;\n$data\\.\n";
}

sub close_enough
{
	my ($got, $expected) = @_;
	return abs($got - $expected) <= $expected * 1e-3;
}

# Returns what is wrong, or nothing.
sub judge
{
	my ($case, $count, $ranked, $row_by_row, $ids) = @_;
	my $expected = expected_scores(@$case{qw(tree k1 b)});
	my @best = sort { $b <=> $a } map { $expected->{$_} } grep { $_ % $case->{every} == 0 } keys %$expected;
	my @hits = map { [ split /:/ ] } split / /, $ranked;
	my %seen;

	return "count $count" if $count != keys %$expected;
	return 'matches' if $ids ne join ' ', sort { $a <=> $b } keys %$expected;
	return scalar(@hits) . ' hits' if @hits != min($case->{k}, scalar @best);
	for my $i (0 .. $#hits)
	{
		my ($id, $score) = @{ $hits[$i] };
		return "row $id is no new match" if !exists $expected->{$id} || $seen{$id}++;
		return "row $id has $score, not $expected->{$id}" unless close_enough($score, $expected->{$id});
		return "hit $i has $score, not $best[$i]" unless close_enough($score, $best[$i]);
	}
	return 'scores differ from those of the rows alone'
	  if join(' ', map { $_->[1] } @hits) ne $row_by_row;
	return;
}

sub case_sql
{
	my ($case) = @_;
	my $query = tree_text($case->{tree});
	my $score = "invidx_score(body, '$query', $case->{k1}, $case->{b})";
	my $page = "AND id % $case->{every} = 0 ORDER BY s DESC LIMIT $case->{k}";
	return qq{
		SET invidx.enable_simd = $case->{simd};
		SET enable_seqscan = off;
		SET enable_sort = off;
		SELECT count(*) FROM docs WHERE body @@@ '$query';
		SELECT string_agg(id || ':' || s, ' ')
		FROM (SELECT id, $score s FROM docs WHERE body @@@ '$query' $page) t;
		RESET enable_seqscan;
		RESET enable_sort;
		SELECT string_agg(s::text, ' ')
		FROM (SELECT $score s FROM docs WHERE (body @@@ '$query')::int = 1 $page) t;
		SET enable_seqscan = off;
		SELECT string_agg(id::text, ' ' ORDER BY id) FROM docs WHERE body @@@ '$query';
	};
}

sub check_queries
{
	my ($name, @trees) = @_;
	my @cases = map {
		{
			tree => $_,
			k => pick(1, 3, 10, 10, 1000),
			k1 => pick(1.2, 1.2, 0, 0.3, 9),
			b => pick(0.75, 0.75, 0, 1),
			every => pick(1, 1, 1, 50),
			simd => pick('on', 'on', 'off')
		}
	} @trees, map { random_tree(pick(0, 1, 1, 2)) } 1 .. ($ENV{INVIDX_QUERIES} // 30);
	my @lines = split /\n/,
	  $node->safe_psql('postgres', join '', "SELECT 'start';", (map { case_sql($_) } @cases), "SELECT 'end';");
	my @faults;

	shift @lines;
	for my $case (@cases)
	{
		my $fault = judge($case, splice @lines, 0, 4);
		push @faults, tree_text($case->{tree}) . " k=$case->{k} k1=$case->{k1} b=$case->{b}: $fault"
		  if $fault;
	}
	return is_deeply(\@faults, [], $name) || diag join "\n", @faults;
}

# Very short and very long rows share a block; the longest has a rounded length.
$node->safe_psql('postgres',
	    'CREATE TABLE docs (id int, body text);'
	  . insert_rows((map { random_text() } 1 .. 17_000), [ map { random_word() } 1 .. 40_000 ], [ $vocabulary[0] ])
	  . 'CREATE INDEX docs_body ON docs USING invidx (body); VACUUM ANALYZE docs;');
like(
	$node->safe_psql(
		'postgres', "EXPLAIN SELECT id FROM docs WHERE body @@@ 'ab' ORDER BY invidx_score(body, 'ab') DESC LIMIT 10"),
	qr/Limit.*\n\s*->\s+Custom Scan/,
	'the index ranks');
check_queries('one segment', { op => 'OR', children => [ map { word_term($_) } @vocabulary[ 20 .. 99 ] ] });

$_->{live} = 0 for grep { $_->{id} % 13 == 3 } @rows;
$node->safe_psql('postgres', 'DELETE FROM docs WHERE id % 13 = 3');
check_queries('deleted rows');

$node->safe_psql('postgres', 'VACUUM docs');
cmp_ok($node->safe_psql('postgres', "SELECT dead_rows FROM invidx_info('docs_body')"),
	'==', scalar(grep { !$_->{live} } @rows), 'the deleted rows are marked, and still counted');
check_queries('dead rows');

$node->safe_psql('postgres',
	    "SET invidx.buffer_size = '16kB';\n"
	  . insert_rows(map { random_text() } 1 .. 1500)
	  . "RESET invidx.buffer_size;\n"
	  . insert_rows(map { random_text() } 1 .. 300));
is($node->safe_psql('postgres', "SELECT segments > 1 AND buffered_rows > 0 FROM invidx_info('docs_body')"),
	't', 'there are several segments and buffered rows');
check_queries('several segments and buffered rows');

$_->{counted} = $_->{live} for @rows;
$node->safe_psql('postgres', "SELECT invidx_merge('docs_body'), invidx_check('docs_body')");
check_queries('merged');

done_testing();
