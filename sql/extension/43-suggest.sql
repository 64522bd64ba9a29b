-- Suggestions and similar rows.

-- It reads a relation that the planner cannot see, which may be unsafe in parallel mode.
CREATE FUNCTION invidx_suggest(
    source regclass, body text, typed text, k integer DEFAULT 10, fuzzy boolean DEFAULT false,
    analyzer text DEFAULT NULL)
RETURNS TABLE (word text, docs bigint) LANGUAGE C STABLE COST 10000 ROWS 10
AS 'MODULE_PATHNAME', 'invidx_suggest';
COMMENT ON FUNCTION invidx_suggest(regclass, text, text, integer, boolean, text) IS
'the words of a column that complete, or correct, the last word typed';

CREATE FUNCTION invidx_keywords(body text, k integer DEFAULT 10)
RETURNS TABLE (word text, score float8)
LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 10 SUPPORT _invidx_bind_source
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_keywords(text, integer) IS
'the most telling words of a row, by the statistics of its column';

CREATE FUNCTION _invidx_keywords(body text, analyzer text, source oid[], k integer)
RETURNS TABLE (word text, score float8)
LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 10
AS 'MODULE_PATHNAME', 'invidx_keywords';
COMMENT ON FUNCTION _invidx_keywords(text, text, oid[], integer) IS
'invidx_keywords, by the statistics of the source';

CREATE FUNCTION invidx_like(body text, max_words integer DEFAULT 25)
RETURNS invidxquery
LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 SUPPORT _invidx_bind_source
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_like(text, integer) IS 'a query that finds similar rows';

CREATE FUNCTION _invidx_like(body text, analyzer text, source oid[], max_words integer)
RETURNS invidxquery LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000
AS 'MODULE_PATHNAME', 'invidx_like';
COMMENT ON FUNCTION _invidx_like(text, text, oid[], integer) IS
'invidx_like, by the statistics of the source';

CREATE FUNCTION invidx_keywords(body text[], k integer DEFAULT 10)
RETURNS TABLE (word text, score float8)
LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 10 SUPPORT _invidx_bind_source
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_keywords(text[], integer) IS
'the most telling words of a row, by the statistics of its column';

CREATE FUNCTION _invidx_keywords(body text[], analyzer text, source oid[], k integer)
RETURNS TABLE (word text, score float8)
LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 10
AS 'MODULE_PATHNAME', 'invidx_keywords';
COMMENT ON FUNCTION _invidx_keywords(text[], text, oid[], integer) IS
'invidx_keywords, by the statistics of the source';

CREATE FUNCTION invidx_like(body text[], max_words integer DEFAULT 25)
RETURNS invidxquery
LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 SUPPORT _invidx_bind_source
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_like(text[], integer) IS 'a query that finds similar rows';

CREATE FUNCTION _invidx_like(body text[], analyzer text, source oid[], max_words integer)
RETURNS invidxquery LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000
AS 'MODULE_PATHNAME', 'invidx_like';
COMMENT ON FUNCTION _invidx_like(text[], text, oid[], integer) IS
'invidx_like, by the statistics of the source';

CREATE FUNCTION invidx_keywords(body jsonb, k integer DEFAULT 10)
RETURNS TABLE (word text, score float8)
LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 10 SUPPORT _invidx_bind_source
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_keywords(jsonb, integer) IS
'the most telling words of a row, by the statistics of its column';

CREATE FUNCTION _invidx_keywords(body jsonb, analyzer text, source oid[], k integer)
RETURNS TABLE (word text, score float8)
LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 10
AS 'MODULE_PATHNAME', 'invidx_keywords';
COMMENT ON FUNCTION _invidx_keywords(jsonb, text, oid[], integer) IS
'invidx_keywords, by the statistics of the source';

CREATE FUNCTION invidx_like(body jsonb, max_words integer DEFAULT 25)
RETURNS invidxquery
LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 SUPPORT _invidx_bind_source
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_like(jsonb, integer) IS 'a query that finds similar rows';

CREATE FUNCTION _invidx_like(body jsonb, analyzer text, source oid[], max_words integer)
RETURNS invidxquery LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000
AS 'MODULE_PATHNAME', 'invidx_like';
COMMENT ON FUNCTION _invidx_like(jsonb, text, oid[], integer) IS
'invidx_like, by the statistics of the source';
