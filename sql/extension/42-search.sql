-- Ranking documents that may be of several rows; see postings/ranking.c.

CREATE FUNCTION invidx_search(
    source regclass, body text, query text,
    doc text DEFAULT NULL, analyzer text DEFAULT NULL, k bigint DEFAULT 10)
RETURNS TABLE (doc text, score float8) LANGUAGE C STABLE COST 10000 ROWS 10 SUPPORT _invidx_stream
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION invidx_search(regclass, text, text, text, text, bigint) IS
'the best documents for a query; rows with the same doc are one document';

CREATE FUNCTION invidx_search(
    source regclass, body text, query invidxquery,
    doc text DEFAULT NULL, analyzer text DEFAULT NULL, k bigint DEFAULT 10)
RETURNS TABLE (doc text, score float8) LANGUAGE C STABLE COST 10000 ROWS 10 SUPPORT _invidx_stream
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION invidx_search(regclass, text, invidxquery, text, text, bigint) IS
'the best documents for a query; rows with the same doc are one document';

CREATE FUNCTION _invidx_tally(body text, query invidxquery)
RETURNS bigint[] LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_tally';
COMMENT ON FUNCTION _invidx_tally(text, invidxquery) IS
'the length of the text, then how often each term of the query occurs in it';

CREATE FUNCTION _invidx_tally(body text[], query invidxquery)
RETURNS bigint[] LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_tally';
COMMENT ON FUNCTION _invidx_tally(text[], invidxquery) IS
'the length of the text, then how often each term of the query occurs in it';

CREATE FUNCTION _invidx_tally(body jsonb, query invidxquery)
RETURNS bigint[] LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_tally';
COMMENT ON FUNCTION _invidx_tally(jsonb, invidxquery) IS
'the length of the text, then how often each term of the query occurs in it';

CREATE FUNCTION _invidx_tally_add(bigint[], bigint[])
RETURNS bigint[] LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'invidx_tally_add';
COMMENT ON FUNCTION _invidx_tally_add(bigint[], bigint[]) IS 'the sum of two tallies';

CREATE AGGREGATE _invidx_tally_sum(bigint[]) (
    SFUNC = _invidx_tally_add, COMBINEFUNC = _invidx_tally_add, STYPE = bigint[], SSPACE = 64,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE _invidx_tally_sum(bigint[]) IS 'the sum of tallies';
