-- What gives a query the analyzer of its column; see planner/bind.h.

CREATE FUNCTION _invidx_bind_query(internal)
RETURNS internal LANGUAGE C STRICT
AS 'MODULE_PATHNAME', 'invidx_bind_query';
COMMENT ON FUNCTION _invidx_bind_query(internal) IS
'planner support: gives the query its column''s analyzer';

CREATE FUNCTION _invidx_bind_match(internal)
RETURNS internal LANGUAGE C STRICT
AS 'MODULE_PATHNAME', 'invidx_bind_match';
COMMENT ON FUNCTION _invidx_bind_match(internal) IS
'planner support: gives the query its column''s analyzer, in a form that an index serves';

CREATE FUNCTION _invidx_bind_score(internal)
RETURNS internal LANGUAGE C STRICT
AS 'MODULE_PATHNAME', 'invidx_bind_score';
COMMENT ON FUNCTION _invidx_bind_score(internal) IS
'planner support: gives the score its column''s analyzer and statistics';

CREATE FUNCTION _invidx_bind_source(internal)
RETURNS internal LANGUAGE C STRICT
AS 'MODULE_PATHNAME', 'invidx_bind_source';
COMMENT ON FUNCTION _invidx_bind_source(internal) IS
'planner support: gives the call its column''s analyzer and statistics';

CREATE FUNCTION _invidx_load(internal)
RETURNS internal LANGUAGE C STRICT
AS 'MODULE_PATHNAME', 'invidx_load';
COMMENT ON FUNCTION _invidx_load(internal) IS
'planner support: loads the library before paths are made';

CREATE FUNCTION _invidx_selectivity(internal, oid, internal, integer)
RETURNS float8 LANGUAGE C STABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'invidx_selectivity';
COMMENT ON FUNCTION _invidx_selectivity(internal, oid, internal, integer) IS
'restriction selectivity of @@@=';

CREATE FUNCTION _invidx_bind(query text, analyzer text)
RETURNS invidxquery LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'invidx_bind_text';
COMMENT ON FUNCTION _invidx_bind(text, text) IS
'the query, with this analyzer unless it names its own';

CREATE FUNCTION _invidx_bind(query invidxquery, analyzer text)
RETURNS invidxquery LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME', 'invidx_bind_value';
COMMENT ON FUNCTION _invidx_bind(invidxquery, text) IS
'the query, with this analyzer unless it names its own';
