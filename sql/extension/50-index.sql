
-- The index access method.

CREATE FUNCTION _invidx_handler(internal) RETURNS index_am_handler
LANGUAGE c AS 'MODULE_PATHNAME', 'invidx_handler';
COMMENT ON FUNCTION _invidx_handler(internal) IS 'handler of the invidx access method';

CREATE ACCESS METHOD invidx TYPE INDEX HANDLER _invidx_handler;
COMMENT ON ACCESS METHOD invidx IS 'inverted index of words, with their counts and positions';

CREATE OPERATOR CLASS invidx_text_ops DEFAULT FOR TYPE text USING invidx AS
    OPERATOR 1 @@@= (text, invidxquery);
COMMENT ON OPERATOR CLASS invidx_text_ops USING invidx IS 'the words of a text or varchar';

CREATE OPERATOR CLASS invidx_array_ops DEFAULT FOR TYPE text[] USING invidx AS
    OPERATOR 1 @@@= (text[], invidxquery);
COMMENT ON OPERATOR CLASS invidx_array_ops USING invidx IS 'the words of an array''s elements';

CREATE OPERATOR CLASS invidx_jsonb_ops DEFAULT FOR TYPE jsonb USING invidx AS
    OPERATOR 1 @@@= (jsonb, invidxquery);
COMMENT ON OPERATOR CLASS invidx_jsonb_ops USING invidx IS 'the words of a jsonb''s string values';

COMMENT ON OPERATOR FAMILY invidx_text_ops USING invidx IS 'family of invidx_text_ops';
COMMENT ON OPERATOR FAMILY invidx_array_ops USING invidx IS 'family of invidx_array_ops';
COMMENT ON OPERATOR FAMILY invidx_jsonb_ops USING invidx IS 'family of invidx_jsonb_ops';

CREATE FUNCTION invidx_info(
    index regclass,
    OUT documents bigint, OUT words bigint, OUT size bigint, OUT segments bigint,
    OUT buffered_rows bigint, OUT dead_rows bigint, OUT free_size bigint, OUT outdated boolean)
LANGUAGE c STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION invidx_info(regclass) IS 'the contents and size of an invidx index';

CREATE FUNCTION invidx_check(index regclass) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION invidx_check(regclass) IS
    'verifies an invidx index and compares it with its table; raises an error at a fault';

CREATE FUNCTION invidx_merge(index regclass) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION invidx_merge(regclass) IS
    'compacts an invidx index, while reads and writes go on';
