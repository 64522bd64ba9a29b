
-- The planner calls these where a query compares "word" with the operands; see planner/lookup.h.

CREATE FUNCTION _invidx_word_query(analyzer text, kind "char", operands text[]) RETURNS invidxquery
AS 'MODULE_PATHNAME', 'invidx_word_query' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_word_query(text, "char", text[]) IS
'a query for the rows that hold certain words';

CREATE FUNCTION _invidx_words(body text, analyzer text, kind "char", operands text[])
RETURNS TABLE (word text, count bigint)
AS 'MODULE_PATHNAME', 'invidx_words' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT _invidx_stream;
COMMENT ON FUNCTION _invidx_words(text, text, "char", text[]) IS 'invidx_words for certain words';

CREATE FUNCTION _invidx_words(body text[], analyzer text, kind "char", operands text[])
RETURNS TABLE (word text, count bigint)
AS 'MODULE_PATHNAME', 'invidx_words' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT _invidx_stream;
COMMENT ON FUNCTION _invidx_words(text[], text, "char", text[]) IS 'invidx_words for certain words';

CREATE FUNCTION _invidx_words(body jsonb, analyzer text, kind "char", operands text[])
RETURNS TABLE (word text, count bigint)
AS 'MODULE_PATHNAME', 'invidx_words' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT _invidx_stream;
COMMENT ON FUNCTION _invidx_words(jsonb, text, "char", text[]) IS 'invidx_words for certain words';

CREATE FUNCTION _invidx_tallied_words(tally bigint[], query invidxquery)
RETURNS TABLE (word text, count bigint)
AS 'MODULE_PATHNAME', 'invidx_tallied_words' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 1
SUPPORT _invidx_stream;
COMMENT ON FUNCTION _invidx_tallied_words(bigint[], invidxquery) IS
'the words of a query that a tally counts';

CREATE FUNCTION _invidx_counts(regclass, text, text, text, kind "char", operands text[])
RETURNS TABLE (word text, doc text, count bigint)
AS 'MODULE_PATHNAME', 'invidx_counts' LANGUAGE C STABLE SUPPORT _invidx_stream;
COMMENT ON FUNCTION _invidx_counts(regclass, text, text, text, "char", text[]) IS
'invidx_counts for certain words';

CREATE FUNCTION _invidx_build(regclass, text, text, text, kind "char", operands text[])
RETURNS TABLE (word text, postings text, docs bigint, total bigint)
AS 'MODULE_PATHNAME', 'invidx_build' LANGUAGE C STABLE SUPPORT _invidx_stream;
COMMENT ON FUNCTION _invidx_build(regclass, text, text, text, "char", text[]) IS
'invidx_build for certain words';

CREATE FUNCTION _invidx_vocabulary(regclass, text, text, text, kind "char", operands text[])
RETURNS TABLE (word text, docs bigint, total bigint)
AS 'MODULE_PATHNAME', 'invidx_vocabulary' LANGUAGE C STABLE SUPPORT _invidx_stream;
COMMENT ON FUNCTION _invidx_vocabulary(regclass, text, text, text, "char", text[]) IS
'invidx_vocabulary for certain words';
