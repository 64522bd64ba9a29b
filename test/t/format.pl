# The bytes stored for a fixed input. If they change, so must FORMAT_VERSION: see docs/format.md.
use strict;
use warnings;

use Config;
use Digest::SHA qw(sha256_hex);
use Invidx::Test qw(start_node);
use PostgreSQL::Test::Utils;
use Test::More;

my $PAGE = 8192;
my $META = 24;    # where the metapage's contents start

# By format version. Never change a released version's digests; add the next one's.
my %DIGESTS = (
	1 => {
		built => 'a0df87b046ef12865f38e079f18658a34ea4abe4376706b022be346b3df2a9a9',
		written => 'df79aa3de296b40adf644e8ea54ad6c028012897d18694a57fd1a5fb547d879e',
		merged => '8a4069fda65108cf5ecc25f3f388692ca15705038150fd2f8b9d980657cc0275',
		query => 'cfbe6805dc15167326b2cfb8920e83b62a663c8b05c8e0ff0ec7f3f77523a02d',
	});

plan skip_all => 'the digests are those of 64-bit little-endian machines' if $Config{byteorder} ne '12345678';

my $node = start_node('main', conf => "autovacuum = off\nmax_parallel_maintenance_workers = 0");

sub sql { return $node->safe_psql('postgres', shift) }

sub file_of
{
	my $path = sql("CHECKPOINT; SELECT pg_relation_filepath('$_[0]')");

	return slurp_file($node->data_dir . "/$path");
}

# Leaves out what differs by design: LSNs, checksums, the incarnation and the analyzer's fingerprint.
sub index_digest
{
	my $bytes = file_of('docs_index');

	substr $bytes, $_ * $PAGE, 10, "\0" x 10 for 0 .. length($bytes) / $PAGE - 1;
	substr $bytes, $META + $_, 8, "\0" x 8 for 8, 120;
	return sha256_hex($bytes);
}

# Dense, long and short lists, wide counts and lengths, Han text, elements and NULLs. The rows are all
# of one size, so that every server puts them in the same places.
sql(<<'SQL');
CREATE FUNCTION body(i int) RETURNS text IMMUTABLE LANGUAGE sql RETURN CASE WHEN i % 97 > 0 THEN
    'all k' || i % 23 || ' only' || i || repeat(' pad', CASE i WHEN 5 THEN 40000 ELSE i % 9 END) ||
    ' ' || substr(U&'\5012\6392\7D22\5F15', i % 5) END;
CREATE FUNCTION tags(i int) RETURNS text[] IMMUTABLE LANGUAGE sql
    RETURN CASE WHEN i % 3 = 0 THEN ARRAY['tag' || i % 4, 'two words'] END;
CREATE TABLE docs (id int);
CREATE PROCEDURE add(first int, last int) LANGUAGE sql AS 'INSERT INTO docs SELECT generate_series(first, last)';
CALL add(1, 5000);
CREATE INDEX docs_index ON docs USING invidx (body(id), tags(id));
SQL
my $version = unpack 'L', substr file_of('docs_index'), $META, 4;
my $digests = $DIGESTS{$version} // BAIL_OUT("format $version has no digests");

is(index_digest(), $digests->{built}, 'a new index');
sql('SET invidx.enable_simd = off; REINDEX INDEX docs_index');
is(index_digest(), $digests->{built}, 'the same on the portable path');

sql('CALL add(5001, 5100); DELETE FROM docs WHERE id % 50 = 0; VACUUM (TRUNCATE off) docs; CALL add(5101, 5110)');
is(sql(q{SELECT segments, dead_rows, buffered_rows FROM invidx_info('docs_index')}), '2|102|10', 'has every part');
is(index_digest(), $digests->{written}, 'with flushed, dead and buffered rows');

sql(q{SELECT invidx_merge('docs_index')});
is(index_digest(), $digests->{merged}, 'after a merge');

# The only row lies at the end of its page.
sql(<<'SQL');
CREATE TABLE texts AS SELECT body(id) FROM docs;
CREATE INDEX ON texts USING invidx (body);
CREATE TABLE saved AS SELECT invidx_with_statistics('texts', 'body',
    invidx_query('all "k1 only1" -pad*', 'any', analyzer => 'standard', synonyms => '[["all", "every"]]')) AS query;
SQL
my $page = file_of('saved');
is(sha256_hex(substr $page, unpack('S', substr $page, 14, 2) + 24), $digests->{query}, 'a stored query');

done_testing();
