
CREATE FUNCTION invidx_create_views(source regclass, body text, doc text DEFAULT NULL,
    analyzer text DEFAULT NULL, prefix text DEFAULT NULL)
RETURNS SETOF text
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 2;
COMMENT ON FUNCTION invidx_create_views(regclass, text, text, text, text) IS
'creates a view of the counts and a view of the postings of a column, and returns their names';

CREATE FUNCTION _invidx_words(body text[], analyzer text)
RETURNS TABLE (word text, count bigint)
AS 'MODULE_PATHNAME', 'invidx_words' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 50
SUPPORT _invidx_stream;
COMMENT ON FUNCTION _invidx_words(text[], text) IS 'invidx_words for the elements of an array';

CREATE FUNCTION _invidx_words(body jsonb, analyzer text)
RETURNS TABLE (word text, count bigint)
AS 'MODULE_PATHNAME', 'invidx_words' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 50
SUPPORT _invidx_stream;
COMMENT ON FUNCTION _invidx_words(jsonb, text) IS 'invidx_words for the strings of a JSON value';

CREATE FUNCTION _invidx_doc(doc anyelement, name text) RETURNS anyelement
AS 'MODULE_PATHNAME', 'invidx_doc' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION _invidx_doc(anyelement, text) IS 'a document, or an error if it is null';

CREATE FUNCTION _invidx_check_key(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'invidx_check_key' LANGUAGE C STRICT;
COMMENT ON FUNCTION _invidx_check_key(internal) IS 'planner support for _invidx_is_key';

CREATE FUNCTION _invidx_is_key(VARIADIC "any") RETURNS boolean
AS 'MODULE_PATHNAME', 'invidx_is_key' LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT _invidx_check_key;
COMMENT ON FUNCTION _invidx_is_key("any") IS
'true, or an error at planning if the columns are not their table''s primary key';
