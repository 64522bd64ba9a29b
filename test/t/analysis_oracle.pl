# The standard and whitespace analyzers, against Perl's own Unicode tables.
use strict;
use warnings;
use utf8;
use feature qw(fc unicode_strings);

use Encode qw(decode_utf8 encode_utf8);
use Invidx::Test qw(start_node);
use Test::More;
use Unicode::Normalize qw(NFC NFD NFKC);

my $paired = qr/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}]/x;
my $letter = qr/(?!$paired)[\p{L}\p{N}\p{M}]/x;
my $emoji = qr/[\x{1F600}-\x{1F637}]/x;

sub standard_words
{
	my ($text) = @_;
	my @words;

	$text = NFD(fc(NFKC($text =~ s/\p{Cf}//grx)));
	$text = NFC($text =~ s/([\p{Latin}\p{Greek}])\p{M}+/$1/grx);
	while ($text =~ /((?:$paired)+)|((?=\p{L})$letter(?:\+\+|\#)|(?:$letter)+|$emoji)/gx)
	{
		my ($run, $word) = ($1, $2);

		push @words, $word if defined $word;
		push @words, map { substr $run, $_, 2 } 0 .. (length($run) > 1 ? length($run) - 2 : 0)
		  if defined $run;
	}
	return @words;
}

sub whitespace_words
{
	my ($text) = @_;

	return ($text =~ s/\x{FEFF}//grx) =~ /\P{White_Space}+/gx;
}

# Latin letters with a stroke have no decomposition, so Perl cannot say what they fold to.
my @alphabets = (
	[ map {chr} 0x20 .. 0x7E ],
	[ (q{ }) x 6, qw(+ ++ ß ﬁ ， 。), '#', "\n", "\x{A0}", "\x{3000}", "\x{AD}", "\x{FEFF}" ],
	[ 'a' .. 'z', 'A' .. 'Z' ],
	[ map { ($_, NFD($_)) } grep { NFD($_) =~ /^[A-Za-z]/x } map {chr} 0xC0 .. 0x17F, 0x1EA0 .. 0x1EF9 ],
	[ map { ($_, NFD($_)) } map {chr} 0x3AC .. 0x3CE, 0x400 .. 0x45F, 0xAC00 .. 0xAC40, 0x3041 .. 0x3094 ],
	[ map {chr} 0x4E00 .. 0x4F00, 0x20000 .. 0x20010, 0xE01 .. 0xE2E, 0xFF71 .. 0xFF9D ],
	[ map {chr} 0xFF01 .. 0xFF5E, 0x1D400 .. 0x1D433, 0x1F600 .. 0x1F637, 0x627 .. 0x63A ],
	[qw(कि न्दी ｶﾞ น้)]);

sub random_piece
{
	my $alphabet = $alphabets[ rand @alphabets ];

	return join q{}, map { $alphabet->[ rand @{$alphabet} ] } 0 .. rand 4;
}

srand 7;
my @texts = map { join q{}, map { random_piece() } 0 .. rand($_ % 50 ? 40 : 3000) } 1 .. 600;
my $rows = join q{,}, map { sprintf q{(%d, '\x%s')}, $_, unpack 'H*', encode_utf8($texts[$_]) } 0 .. $#texts;
my $node = start_node('main');
my %oracles = (standard => \&standard_words, whitespace => \&whitespace_words);

for my $analyzer (sort keys %oracles)
{
	my $found = $node->safe_psql(
		'postgres', qq{
		SELECT '>' || array_to_string(ARRAY(
			SELECT word FROM invidx_tokenize(convert_from(body::bytea, 'UTF8'), '$analyzer')), ' ')
		FROM (VALUES $rows) texts (id, body) ORDER BY id});

	is_deeply(
		[ split /\n/x, decode_utf8($found) ],
		[ map { '>' . join q{ }, $oracles{$analyzer}->($_) } @texts ], $analyzer);
}

# No character makes the tokenizer fail, and a word is already folded.
is( $node->safe_psql(
		'postgres', q{
		SELECT count(*) > 100000, count(*) FILTER (WHERE ARRAY[w.word] <> ARRAY(SELECT word FROM invidx_tokenize(w.word)))
		FROM generate_series(1, 917999) code, invidx_words(chr(code)) w
		WHERE code NOT BETWEEN 55296 AND 57343 AND code NOT BETWEEN 205744 AND 917504}),
	't|0',
	'every character');

done_testing();
