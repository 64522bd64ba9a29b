
CREATE TYPE invidxquery;

CREATE FUNCTION _invidx_query_in(cstring) RETURNS invidxquery
AS 'MODULE_PATHNAME', 'invidx_query_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_query_in(cstring) IS 'I/O';

CREATE FUNCTION _invidx_query_out(invidxquery) RETURNS cstring
AS 'MODULE_PATHNAME', 'invidx_query_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_query_out(invidxquery) IS 'I/O';

CREATE FUNCTION _invidx_query_recv(internal) RETURNS invidxquery
AS 'MODULE_PATHNAME', 'invidx_query_recv' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_query_recv(internal) IS 'I/O';

CREATE FUNCTION _invidx_query_send(invidxquery) RETURNS bytea
AS 'MODULE_PATHNAME', 'invidx_query_send' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_query_send(invidxquery) IS 'I/O';

CREATE TYPE invidxquery (
    INPUT = _invidx_query_in,
    OUTPUT = _invidx_query_out,
    RECEIVE = _invidx_query_recv,
    SEND = _invidx_query_send,
    ALIGNMENT = int4,
    STORAGE = extended
);
COMMENT ON TYPE invidxquery IS 'a search query: its text and its options';

CREATE FUNCTION invidx_query(
    query text, match text DEFAULT 'all', operators boolean DEFAULT true,
    analyzer text DEFAULT NULL, synonyms jsonb DEFAULT NULL)
RETURNS invidxquery
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION invidx_query(text, text, boolean, text, jsonb) IS
'a search query with options; any text is valid';

CREATE FUNCTION _invidx_query_cast(text, integer, boolean) RETURNS invidxquery
AS 'MODULE_PATHNAME', 'invidx_query_cast' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_query_cast(text, integer, boolean) IS 'implementation of the casts to invidxquery';

CREATE CAST (text AS invidxquery)
WITH FUNCTION _invidx_query_cast(text, integer, boolean) AS IMPLICIT;
COMMENT ON CAST (text AS invidxquery) IS 'a search query from its text';

CREATE CAST (varchar AS invidxquery)
WITH FUNCTION _invidx_query_cast(text, integer, boolean) AS ASSIGNMENT;
COMMENT ON CAST (varchar AS invidxquery) IS 'a search query from its text';
