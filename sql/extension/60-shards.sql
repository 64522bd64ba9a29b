
-- Ranking over shards; see planner/shards.c.

CREATE FUNCTION invidx_with_statistics(source regclass, body text, query text)
RETURNS invidxquery LANGUAGE C STABLE STRICT COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION invidx_with_statistics(regclass, text, text) IS
'the query, carrying the statistics of a column on all its shards';

CREATE FUNCTION invidx_with_statistics(source regclass, body text[], query text)
RETURNS invidxquery LANGUAGE C STABLE STRICT COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION invidx_with_statistics(regclass, text[], text) IS
'the query, carrying the statistics of several columns on all their shards';

CREATE FUNCTION invidx_with_statistics(source regclass, body text, query invidxquery)
RETURNS invidxquery LANGUAGE C STABLE STRICT COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION invidx_with_statistics(regclass, text, invidxquery) IS
'the query, carrying the statistics of a column on all its shards';

CREATE FUNCTION invidx_with_statistics(source regclass, body text[], query invidxquery)
RETURNS invidxquery LANGUAGE C STABLE STRICT COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION invidx_with_statistics(regclass, text[], invidxquery) IS
'the query, carrying the statistics of several columns on all their shards';

CREATE FUNCTION _invidx_bind_statistics(internal)
RETURNS internal LANGUAGE C STRICT AS 'MODULE_PATHNAME', 'invidx_bind_statistics';
COMMENT ON FUNCTION _invidx_bind_statistics(internal) IS
'planner support: gives the call the statistics of the column that is counted';

-- IMMUTABLE, or postgres_fdw would not send it. It never returns: a shard calls the next instead.
CREATE FUNCTION _invidx_shard_statistics(counted bigint, query invidxquery)
RETURNS invidxquery LANGUAGE C IMMUTABLE STRICT SUPPORT _invidx_bind_statistics
AS 'MODULE_PATHNAME', 'invidx_shard_statistics';
COMMENT ON FUNCTION _invidx_shard_statistics(bigint, invidxquery) IS
'asks a shard for its statistics';

CREATE FUNCTION _invidx_statistics(query invidxquery, source oid[])
RETURNS invidxquery LANGUAGE C STABLE STRICT AS 'MODULE_PATHNAME', 'invidx_statistics';
COMMENT ON FUNCTION _invidx_statistics(invidxquery, oid[]) IS
'the query, carrying the statistics of the source';
