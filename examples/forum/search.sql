-- The whole logic of the search page, over a table forum(id, board, title, body).
CREATE INDEX ON forum USING invidx (body);

-- A page of hits, and how many each board has. The post "but" is left out.
CREATE FUNCTION forum_results(query invidxquery, in_board text, page integer, but bigint)
RETURNS json STABLE LANGUAGE sql AS $$
    SELECT json_build_object(
        'hits', ARRAY(
            SELECT to_json(hit) FROM (
                SELECT id, board, title, invidx_snippet(body, query, ellipsis => '…') AS snippet,
                       invidx_score(body, query) AS score
                FROM forum
                WHERE body @@@ query AND id IS DISTINCT FROM but AND (in_board = '' OR board = in_board)
                ORDER BY score DESC, id LIMIT 10 OFFSET 10 * (page - 1)) hit),
        'boards', ARRAY(
            SELECT json_build_object('board', board, 'count', count(*))
            FROM forum WHERE body @@@ query AND id IS DISTINCT FROM but
            GROUP BY board ORDER BY count(*) DESC, board))
$$;

CREATE FUNCTION forum_search(typed text, in_board text, page integer) RETURNS json
STABLE LANGUAGE sql AS $$
    SELECT forum_results(invidx_query(typed), in_board, page, NULL)
$$;

CREATE FUNCTION forum_similar(post bigint, in_board text, page integer) RETURNS json
STABLE LANGUAGE sql AS $$
    SELECT forum_results(invidx_like(body), in_board, page, post) FROM forum WHERE id = post
$$;

-- What was typed, with its last word completed.
CREATE FUNCTION forum_complete(typed text) RETURNS json
STABLE LANGUAGE sql AS $$
    SELECT to_json(ARRAY(
        SELECT left(typed, -length(last)) || word
        FROM substring(typed FROM '\w+$') last, invidx_suggest('forum', 'body', last, k => 6)))
$$;

-- The postings of the first word that was typed.
CREATE FUNCTION forum_postings(typed text) RETURNS json
STABLE LANGUAGE sql AS $$
    SELECT json_build_object('word', word, 'docs', docs, 'total', total,
                             'postings', (string_to_array(postings, E'\t'))[:500])
    FROM invidx_build('forum', 'body')
    WHERE word = (SELECT word FROM invidx_tokenize(typed) ORDER BY pos LIMIT 1)
$$;
