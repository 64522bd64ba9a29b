# Words, searches and highlights in databases whose encoding is not UTF-8.
use strict;
use warnings;

use Invidx::Test qw(start_node);
use Test::More;

my $node = start_node('main');

local $ENV{PGCLIENTENCODING} = 'UTF8';

sub words_of
{
	my ($database, $text, $analyzer) = @_;

	return $node->safe_psql($database,
		"SELECT string_agg(word, ' ') FROM invidx_tokenize($text, '$analyzer')");
}

for my $encoding (qw(LATIN1 WIN1251 WIN1252 EUC_JP EUC_TW SQL_ASCII))
{
	$node->safe_psql('postgres', qq{CREATE DATABASE "$encoding" ENCODING '$encoding' TEMPLATE template0});
	$node->safe_psql($encoding, 'CREATE EXTENSION invidx');
}

# database, text, analyzer, words
for my $case (
	[ 'LATIN1', q{'Große ÉCOLE ½'}, 'standard', 'grosse ecole 1 2' ],
	[ 'LATIN1', q{'ÉCOLE 5µm'}, 'keep_accents', 'école 5µm' ],    # the folded µ is Greek
	[ 'LATIN1', q{'a&#x4e2d;b &eacute;'}, 'html, keep_accents', 'a b é' ],
	[ 'LATIN1', q{'Für die Häuser'}, 'german, stopwords', 'haus' ],
	[ 'WIN1251', q{'Красивыми и'}, 'russian, stopwords', 'красив' ],
	[ 'WIN1251', q{'шумама'}, 'serbian', 'шумама' ],              # its stem is in Latin letters
	[ 'WIN1252', q{E'one\x81two'}, 'standard', 'one two' ],       # a byte with no character
	[ 'EUC_JP', q{'東京都 ＡＢＣ ｶﾞｽ'}, 'standard', '東京 京都 abc ガス' ],
	[ 'EUC_JP', q{'東京'}, 'simplified', '東京' ],                # the encoding lacks 东
	[ 'EUC_TW', q{'繁體中文'}, 'whitespace', '繁體中文' ],
	[ 'SQL_ASCII', q{'École ' || E'one\xfftwo\xe4\xb8'}, 'standard', 'ecole one two' ],
	[ 'SQL_ASCII', q{'Красивыми'}, 'russian', 'красив' ])
{
	my ($database, $text, $analyzer, $words) = @{$case};

	is(words_of($database, $text, $analyzer), $words, "$analyzer in $database");
}

is($node->safe_psql('EUC_JP', q{SELECT start_char, end_char FROM invidx_tokenize('あ、東京')}),
	"1|1\n3|4", 'offsets count characters');
is($node->safe_psql('EUC_JP', q{SELECT invidx_snippet('あいう東京都えお', '“京”', '[', ']', max_chars => 3)}),
	'東[京]都', 'a snippet is cut between characters');
is( $node->safe_psql(
		'WIN1252', q{SELECT invidx_highlight(E'caf\xe9\x81x', E'CAFE\x81') = E'<mark>caf\xe9</mark>\x81x'}),
	't',
	'bytes that do not convert stay as they are');

for my $database (qw(LATIN1 WIN1251 WIN1252 SQL_ASCII))
{
	is( $node->safe_psql(
			$database, q{
			SELECT count(*) FILTER (WHERE body @@@ invidx_query(body, 'phrase', analyzer => analyzer))
			FROM generate_series(128, 255) byte,
				convert_from('x'::bytea || decode(to_hex(byte), 'hex'), getdatabaseencoding()) body,
				unnest(ARRAY['standard', 'keep_accents', 'turkish', 'whitespace']) analyzer
			WHERE EXISTS (SELECT FROM invidx_words(body, analyzer) WHERE word <> '')}),
		512,
		"every byte of $database can be searched and returned");
}

done_testing();
