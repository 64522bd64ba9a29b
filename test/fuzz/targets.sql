-- What scripts/fuzz runs: each function in the schema "fuzz" is a target.  The database is
-- SQL_ASCII, which invidx reads as UTF-8, so that a text may hold any bytes.
CREATE EXTENSION invidx;
CREATE SCHEMA fuzz;
CREATE FUNCTION run(target regproc, options text) RETURNS int LANGUAGE C AS 'invidx', 'invidx_fuzz';

CREATE FUNCTION analyzer(choice int) RETURNS text LANGUAGE sql IMMUTABLE RETURN (ARRAY[
    'standard', 'whitespace', 'english, stopwords', 'chinese', 'camel', 'html, bbcode, camel',
    'turkish, keep_case, keep_accents', 'simplified, stopwords'])[1 + choice % 8];

CREATE TABLE samples (body text);
INSERT INTO samples VALUES ('a b c'), ('b a'), ('the running of getUserName'), ('酒店的早餐 a'), ('c++ 10.0.0.1'), (''), (NULL);
SELECT format('CREATE INDEX ON samples USING invidx (body) WITH (analyzer = %L)', analyzer(choice))
FROM generate_series(0, 7) choice \gexec

-- A highlight is the text, and a snippet a part of it.  The tags are bytes that are first taken out of it.
CREATE PROCEDURE check_marks(body text, query invidxquery, max_chars int) LANGUAGE plpgsql AS $$
BEGIN
    body := translate(body, E'\1\2', '  ');
    ASSERT translate(invidx_highlight(body, query, E'\1', E'\2', false), E'\1\2', '') = body;
    ASSERT invidx_highlight(body, query, E'\1', E'\2') ~ E'^([^\1\2<>]|\1[^\1\2<>]+\2)*$';
    ASSERT strpos(body, invidx_snippet(body, query, '', '', false, max_chars)) > 0;
END $$;

CREATE PROCEDURE check_query(query invidxquery, other text) LANGUAGE plpgsql AS $$
BEGIN
    ASSERT query::text::invidxquery::text = query::text;
    ASSERT ARRAY(SELECT ctid FROM samples WHERE body @@@ query ORDER BY 1)
        = ARRAY(SELECT ctid FROM samples WHERE (body @@@ query)::int = 1 ORDER BY 1);
    CALL check_marks(other, query, 12);
END $$;

-- The first byte chooses the options, and the lines are a query and a text.
CREATE FUNCTION fuzz.query(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    choice int := ascii(input);
    typed text := split_part(substr(input, 2), E'\n', 1);
BEGIN
    CALL check_query(
        invidx_query(typed, (ARRAY['all', 'any', 'phrase', 'all'])[1 + choice / 8 % 4], choice / 32 % 4 > 0,
            analyzer(choice), CASE WHEN choice >= 128 THEN '[["a", "b c", "酒店"], ["c", "the get"]]'::jsonb END),
        substr(input, 2));
EXCEPTION WHEN program_limit_exceeded THEN
END $$;

CREATE FUNCTION fuzz.stored_query(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    query invidxquery;
BEGIN
    BEGIN
        query := ('{"invidx_query": "' || input || '}')::invidxquery;
    EXCEPTION WHEN data_exception OR program_limit_exceeded OR feature_not_supported THEN
        RETURN;
    END;
    CALL check_query(query, input);
END $$;

CREATE FUNCTION fuzz.analyzer(input text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    ASSERT '<i>Dogs</i> 酒店' @@@ invidx_query('酒店', analyzer => input);
EXCEPTION WHEN invalid_parameter_value THEN
END $$;

-- The first byte chooses the analyzer.  Words lie in order within the text, which finds itself.
CREATE PROCEDURE check_words(body text, name text) LANGUAGE plpgsql AS $$
DECLARE
    query invidxquery := invidx_query(body, 'phrase', analyzer => name);
    words bigint;
BEGIN
    SELECT count(*) INTO words FROM invidx_tokenize(body, name) WITH ORDINALITY
    WHERE pos >= ordinality AND start_char BETWEEN 1 AND end_char AND end_char <= length(body);
    ASSERT words = (SELECT coalesce(sum(count), 0) FROM invidx_words(body, name));
    ASSERT body @@@ query = (words > 0);
    CALL check_marks(body, query, 5);
EXCEPTION WHEN program_limit_exceeded THEN
END $$;

CREATE FUNCTION fuzz.words(input text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    CALL check_words(substr(input, 2), analyzer(ascii(input)));
END $$;

CREATE FUNCTION fuzz.markup(input text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    CALL check_words(input, 'html, bbcode');
END $$;

-- A posting string that is written again holds the same counts.
CREATE FUNCTION fuzz.postings(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    written text;
BEGIN
    BEGIN
        written := (SELECT invidx_agg(doc, count) FROM invidx_unnest(input));
    EXCEPTION WHEN data_exception THEN
        RETURN;
    END;
    ASSERT ARRAY(SELECT (doc, sum(count))::text FROM invidx_unnest(input) GROUP BY doc ORDER BY doc)
        = ARRAY(SELECT (doc, count)::text FROM invidx_unnest(written));
END $$;

CREATE FUNCTION fuzz.hadoop(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    format text;
BEGIN
    FOREACH format IN ARRAY '{postings, counts}'::text[] LOOP
        BEGIN
            ASSERT (SELECT bool_and(starts_with(input, word) AND count >= 0) FROM invidx_parse(input, format)) IS NOT FALSE;
        EXCEPTION WHEN data_exception THEN
        END;
    END LOOP;
END $$;

CREATE FUNCTION fuzz.block(input bytea) RETURNS void LANGUAGE C AS 'invidx', 'invidx_fuzz_block';
CREATE FUNCTION fuzz.node(input bytea) RETURNS void LANGUAGE C AS 'invidx', 'invidx_fuzz_node';
