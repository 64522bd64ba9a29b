
CREATE FUNCTION invidx_tokenize(body text, analyzer text DEFAULT 'standard')
RETURNS TABLE (word text, pos integer, start_char integer, end_char integer)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 100 SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_tokenize(text, text) IS
'each word of a text in order, with its position and the characters that it came from';

CREATE FUNCTION invidx_words(body text, analyzer text DEFAULT 'standard')
RETURNS TABLE (word text, count bigint)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 50
SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_words(text, text) IS 'the distinct words of a text, and how often each occurs';
