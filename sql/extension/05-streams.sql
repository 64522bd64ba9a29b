
CREATE FUNCTION _invidx_stream(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'invidx_stream' LANGUAGE C STRICT;
COMMENT ON FUNCTION _invidx_stream(internal) IS
'planner support: the rows of this function are read as they are made';
