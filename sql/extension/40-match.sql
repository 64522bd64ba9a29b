-- Whether a row matches. The planner replaces @@@ and invidx_match by @@@=.

CREATE FUNCTION _invidx_match(body text, query invidxquery)
RETURNS boolean LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_match';
COMMENT ON FUNCTION _invidx_match(text, invidxquery) IS
'implementation of @@@=';

CREATE OPERATOR @@@= (
    LEFTARG = text, RIGHTARG = invidxquery, FUNCTION = _invidx_match,
    RESTRICT = _invidx_selectivity, JOIN = contjoinsel);
COMMENT ON OPERATOR @@@= (text, invidxquery) IS 'matches a query that names its analyzer';

CREATE FUNCTION invidx_match(body text, query text)
RETURNS boolean LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_bind_match
AS 'MODULE_PATHNAME', 'invidx_match';
COMMENT ON FUNCTION invidx_match(text, text) IS
'whether the text matches the query';

CREATE OPERATOR @@@ (
    LEFTARG = text, RIGHTARG = text, FUNCTION = invidx_match,
    RESTRICT = contsel, JOIN = contjoinsel);
COMMENT ON OPERATOR @@@ (text, text) IS 'matches the query';

CREATE FUNCTION invidx_match(body text, query invidxquery)
RETURNS boolean LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_bind_match
AS 'MODULE_PATHNAME', 'invidx_match';
COMMENT ON FUNCTION invidx_match(text, invidxquery) IS
'whether the text matches the query';

CREATE OPERATOR @@@ (
    LEFTARG = text, RIGHTARG = invidxquery, FUNCTION = invidx_match,
    RESTRICT = contsel, JOIN = contjoinsel);
COMMENT ON OPERATOR @@@ (text, invidxquery) IS 'matches the query';

CREATE FUNCTION _invidx_match(body text[], query invidxquery)
RETURNS boolean LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_match';
COMMENT ON FUNCTION _invidx_match(text[], invidxquery) IS
'implementation of @@@=';

CREATE OPERATOR @@@= (
    LEFTARG = text[], RIGHTARG = invidxquery, FUNCTION = _invidx_match,
    RESTRICT = _invidx_selectivity, JOIN = contjoinsel);
COMMENT ON OPERATOR @@@= (text[], invidxquery) IS 'matches a query that names its analyzer';

CREATE FUNCTION invidx_match(body text[], query text)
RETURNS boolean LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_bind_match
AS 'MODULE_PATHNAME', 'invidx_match';
COMMENT ON FUNCTION invidx_match(text[], text) IS
'whether the text matches the query';

CREATE OPERATOR @@@ (
    LEFTARG = text[], RIGHTARG = text, FUNCTION = invidx_match,
    RESTRICT = contsel, JOIN = contjoinsel);
COMMENT ON OPERATOR @@@ (text[], text) IS 'matches the query';

CREATE FUNCTION invidx_match(body text[], query invidxquery)
RETURNS boolean LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_bind_match
AS 'MODULE_PATHNAME', 'invidx_match';
COMMENT ON FUNCTION invidx_match(text[], invidxquery) IS
'whether the text matches the query';

CREATE OPERATOR @@@ (
    LEFTARG = text[], RIGHTARG = invidxquery, FUNCTION = invidx_match,
    RESTRICT = contsel, JOIN = contjoinsel);
COMMENT ON OPERATOR @@@ (text[], invidxquery) IS 'matches the query';

CREATE FUNCTION _invidx_match(body jsonb, query invidxquery)
RETURNS boolean LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF COST 200 SUPPORT _invidx_load
AS 'MODULE_PATHNAME', 'invidx_match';
COMMENT ON FUNCTION _invidx_match(jsonb, invidxquery) IS
'implementation of @@@=';

CREATE OPERATOR @@@= (
    LEFTARG = jsonb, RIGHTARG = invidxquery, FUNCTION = _invidx_match,
    RESTRICT = _invidx_selectivity, JOIN = contjoinsel);
COMMENT ON OPERATOR @@@= (jsonb, invidxquery) IS 'matches a query that names its analyzer';

CREATE FUNCTION invidx_match(body jsonb, query text)
RETURNS boolean LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_bind_match
AS 'MODULE_PATHNAME', 'invidx_match';
COMMENT ON FUNCTION invidx_match(jsonb, text) IS
'whether the text matches the query';

CREATE OPERATOR @@@ (
    LEFTARG = jsonb, RIGHTARG = text, FUNCTION = invidx_match,
    RESTRICT = contsel, JOIN = contjoinsel);
COMMENT ON OPERATOR @@@ (jsonb, text) IS 'matches the query';

CREATE FUNCTION invidx_match(body jsonb, query invidxquery)
RETURNS boolean LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200 SUPPORT _invidx_bind_match
AS 'MODULE_PATHNAME', 'invidx_match';
COMMENT ON FUNCTION invidx_match(jsonb, invidxquery) IS
'whether the text matches the query';

CREATE OPERATOR @@@ (
    LEFTARG = jsonb, RIGHTARG = invidxquery, FUNCTION = invidx_match,
    RESTRICT = contsel, JOIN = contjoinsel);
COMMENT ON OPERATOR @@@ (jsonb, invidxquery) IS 'matches the query';
