# What must hold of a sharded table "posts", whichever engine shards it.
package Invidx::Shards;

use strict;
use warnings;

use Exporter qw(import);
use Test::More;

our @EXPORT_OK = qw(fill_posts check_against_one_table top_ten);

# Fills "posts" and the plain table "whole" with the same rows. Words grow commoner with the id's
# remainder and size, so that no shard's statistics are those of the whole.
sub fill_posts
{
	my ($node) = @_;

	$node->safe_psql('postgres', <<'SQL');
SELECT setseed(0.5);
CREATE TABLE whole (id integer PRIMARY KEY, board text, posted date, title text, body text);
INSERT INTO whole
SELECT id, 'board' || id % 5, date '2024-01-01' + id, 'w' || id % 7 || ' title',
       CASE WHEN id % 50 > 0 THEN
           (SELECT string_agg('w' || (random() ^ 3 * 300)::int, ' ') FROM generate_series(0, id % 40))
           || (ARRAY['', ' 酒店的早餐', ' regression', ' regresion 100%s it''s'])[1 + id % 4] END
FROM generate_series(1, 1500) id;
CREATE INDEX ON whole USING invidx (title, body);
SELECT invidx_create_views('whole', 'body');
INSERT INTO posts TABLE whole;
SQL
	return;
}

# top_ten(QUERY, TEXT, COLUMNS): the documented way to rank, as a script for psql.
sub top_ten
{
	my ($query, $text, $columns) = @_;

	return <<"SQL";
SELECT invidx_with_statistics('posts', $columns, $query) AS q \\gset
SELECT id, invidx_score($text, :'q'::invidxquery) AS score FROM posts
WHERE $text @@@ :'q'::invidxquery ORDER BY score DESC, id LIMIT 10;
SQL
}

sub check_against_one_table
{
	my ($node) = @_;
	my $same = sub {
		my ($name, $sharded, $plain) = @_;
		my $expected = $node->safe_psql('postgres', $plain // $sharded =~ s/\bposts/whole/gr);

		die "nothing to compare for $name" if $expected eq q{};
		return is($node->safe_psql('postgres', $sharded), $expected, $name);
	};

	$same->('the postings view', 'SELECT * FROM posts_body_postings ORDER BY word');
	$same->('a look-up', q{SELECT * FROM posts_body_postings WHERE word IN ('w9', '酒店') ORDER BY 1});
	$same->('invidx_build', q{SELECT * FROM invidx_build('posts', 'body', 'board', 'standard')});
	$same->('its look-up', q{SELECT * FROM invidx_build('posts', 'body', 'id', 'standard') WHERE word = 'w9'});
	$same->('TF-IDF', q{SELECT * FROM invidx_tfidf('posts', 'body', 'board', 'standard')});
	$same->("invidx_search by $_", "SELECT * FROM invidx_search('posts', 'body', 'w1 w7', '$_', 'standard')")
	  for qw(id board);
	$same->('invidx_suggest', q{SELECT * FROM invidx_suggest('posts', 'body', 'w1')});

	for my $typed ('w1', 'w0 w2 -w3', 'w5 OR w250', '"w0 w1"', 'w2*', 'regression~', '店', q{100%s it''s})
	{
		my $query = "invidx_query('$typed', analyzer => 'standard')";

		$same->(
			"matches and counts of $typed",
			"SELECT id FROM posts WHERE body @@@ $query ORDER BY id;
			 SELECT board, count(*) FROM posts WHERE body @@@ $query GROUP BY 1 ORDER BY 1;
			 SELECT count(*) FROM posts WHERE body @@@ $query");
		$same->(
			"top ten of $typed", top_ten($query, 'body', q{'body'}),
			"SELECT id, invidx_score(body, $query) AS score FROM whole
			 WHERE body @@@ $query ORDER BY score DESC, id LIMIT 10");
	}
	$same->(
		'top ten of two columns',
		top_ten(q{invidx_query('w3 w4', analyzer => 'standard')}, 'ARRAY[title, body]', q{ARRAY['title', 'body']}),
		q{SELECT id, invidx_score(ARRAY[title, body], 'w3 w4') AS score FROM whole
		  WHERE ARRAY[title, body] @@@ 'w3 w4' ORDER BY score DESC, id LIMIT 10});
	$same->(
		'a prepared search, with a filter and snippets', q{
		PREPARE page(invidxquery) AS
		SELECT id, invidx_score(body, $1) AS score, invidx_snippet(body, $1) FROM posts
		WHERE body @@@ $1 AND board = 'board2' ORDER BY score DESC, id LIMIT 10 OFFSET 10;
		SELECT invidx_with_statistics('posts', 'body', invidx_query('w1', analyzer => 'standard')) AS q \gset
		} . "EXECUTE page(:'q');\n" x 7);
	return;
}

1;
