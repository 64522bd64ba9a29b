-- BM25. Statistics are frozen in the leader, so only a query that carries its own goes to workers.

CREATE FUNCTION invidx_score(
    body text, query text, k1 float8 DEFAULT 1.2, b float8 DEFAULT 0.75)
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 200 SUPPORT _invidx_bind_score
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_score(text, text, float8, float8) IS
'the BM25 score of the text';

CREATE FUNCTION invidx_score(
    body text, query invidxquery, k1 float8 DEFAULT 1.2, b float8 DEFAULT 0.75)
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 200 SUPPORT _invidx_bind_score
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_score(text, invidxquery, float8, float8) IS
'the BM25 score of the text';

CREATE FUNCTION _invidx_score(
    body text, query invidxquery, weights float8[], k1 float8, b float8, source oid[])
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_score';
COMMENT ON FUNCTION _invidx_score(text, invidxquery, float8[], float8, float8, oid[]) IS
'invidx_score, by the statistics of the source';

CREATE FUNCTION _invidx_score(body text, query invidxquery, weights float8[], k1 float8, b float8)
RETURNS float8 LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_score';
COMMENT ON FUNCTION _invidx_score(text, invidxquery, float8[], float8, float8) IS
'invidx_score, by the statistics that the query carries';

CREATE FUNCTION invidx_score(
    body text[], query text, weights float8[] DEFAULT '{}',
    k1 float8 DEFAULT 1.2, b float8 DEFAULT 0.75)
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 200 SUPPORT _invidx_bind_score
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_score(text[], text, float8[], float8, float8) IS
'the BM25 score of the texts, as a weighted sum';

CREATE FUNCTION invidx_score(
    body text[], query invidxquery, weights float8[] DEFAULT '{}',
    k1 float8 DEFAULT 1.2, b float8 DEFAULT 0.75)
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 200 SUPPORT _invidx_bind_score
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_score(text[], invidxquery, float8[], float8, float8) IS
'the BM25 score of the texts, as a weighted sum';

CREATE FUNCTION _invidx_score(
    body text[], query invidxquery, weights float8[], k1 float8, b float8, source oid[])
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_score';
COMMENT ON FUNCTION _invidx_score(text[], invidxquery, float8[], float8, float8, oid[]) IS
'invidx_score, by the statistics of the source';

CREATE FUNCTION _invidx_score(body text[], query invidxquery, weights float8[], k1 float8, b float8)
RETURNS float8 LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_score';
COMMENT ON FUNCTION _invidx_score(text[], invidxquery, float8[], float8, float8) IS
'invidx_score, by the statistics that the query carries';

CREATE FUNCTION invidx_score(
    body jsonb, query text, k1 float8 DEFAULT 1.2, b float8 DEFAULT 0.75)
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 200 SUPPORT _invidx_bind_score
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_score(jsonb, text, float8, float8) IS
'the BM25 score of the text';

CREATE FUNCTION invidx_score(
    body jsonb, query invidxquery, k1 float8 DEFAULT 1.2, b float8 DEFAULT 0.75)
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 200 SUPPORT _invidx_bind_score
AS 'MODULE_PATHNAME', 'invidx_no_statistics';
COMMENT ON FUNCTION invidx_score(jsonb, invidxquery, float8, float8) IS
'the BM25 score of the text';

CREATE FUNCTION _invidx_score(
    body jsonb, query invidxquery, weights float8[], k1 float8, b float8, source oid[])
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_score';
COMMENT ON FUNCTION _invidx_score(jsonb, invidxquery, float8[], float8, float8, oid[]) IS
'invidx_score, by the statistics of the source';

CREATE FUNCTION _invidx_score(body jsonb, query invidxquery, weights float8[], k1 float8, b float8)
RETURNS float8 LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_score';
COMMENT ON FUNCTION _invidx_score(jsonb, invidxquery, float8[], float8, float8) IS
'invidx_score, by the statistics that the query carries';
