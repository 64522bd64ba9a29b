SELECT tableoid::regclass AS shard, count(*) FROM posts GROUP BY 1 ORDER BY 1;

SELECT * FROM posts_body_postings WHERE word = 'model';

SELECT invidx_with_statistics('posts', 'body', invidx_query('mixed model', analyzer => 'standard'))
    AS q \gset
SELECT id, invidx_score(body, :'q'::invidxquery) AS score, title FROM posts
WHERE body @@@ :'q'::invidxquery ORDER BY score DESC, id LIMIT 10;
