-- Highlights and snippets. Their cost makes the planner put them off until after a sort and LIMIT.

CREATE FUNCTION invidx_highlight(
    body text, query text,
    start_tag text DEFAULT '<mark>', end_tag text DEFAULT '</mark>', escape boolean DEFAULT true)
RETURNS text LANGUAGE C STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT _invidx_bind_query
AS 'MODULE_PATHNAME', 'invidx_highlight';
COMMENT ON FUNCTION invidx_highlight(text, text, text, text, boolean) IS
'the text, with what the query matches marked';

CREATE FUNCTION invidx_highlight(
    body text, query invidxquery,
    start_tag text DEFAULT '<mark>', end_tag text DEFAULT '</mark>', escape boolean DEFAULT true)
RETURNS text LANGUAGE C STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT _invidx_bind_query
AS 'MODULE_PATHNAME', 'invidx_highlight';
COMMENT ON FUNCTION invidx_highlight(text, invidxquery, text, text, boolean) IS
'the text, with what the query matches marked';

CREATE FUNCTION _invidx_highlight(text, invidxquery, text, text, boolean)
RETURNS text LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000
AS 'MODULE_PATHNAME', 'invidx_highlight';
COMMENT ON FUNCTION _invidx_highlight(text, invidxquery, text, text, boolean) IS
'invidx_highlight, for a query that names its analyzer';

CREATE FUNCTION invidx_snippet(
    body text, query text,
    start_tag text DEFAULT '<mark>', end_tag text DEFAULT '</mark>', escape boolean DEFAULT true,
    max_chars integer DEFAULT 200, ellipsis text DEFAULT '')
RETURNS text LANGUAGE C STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT _invidx_bind_query
AS 'MODULE_PATHNAME', 'invidx_snippet';
COMMENT ON FUNCTION invidx_snippet(text, text, text, text, boolean, integer, text) IS
'the best passage of the text, with what the query matches marked';

CREATE FUNCTION invidx_snippet(
    body text, query invidxquery,
    start_tag text DEFAULT '<mark>', end_tag text DEFAULT '</mark>', escape boolean DEFAULT true,
    max_chars integer DEFAULT 200, ellipsis text DEFAULT '')
RETURNS text LANGUAGE C STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT _invidx_bind_query
AS 'MODULE_PATHNAME', 'invidx_snippet';
COMMENT ON FUNCTION invidx_snippet(text, invidxquery, text, text, boolean, integer, text) IS
'the best passage of the text, with what the query matches marked';

CREATE FUNCTION _invidx_snippet(text, invidxquery, text, text, boolean, integer, text)
RETURNS text LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000
AS 'MODULE_PATHNAME', 'invidx_snippet';
COMMENT ON FUNCTION _invidx_snippet(text, invidxquery, text, text, boolean, integer, text) IS
'invidx_snippet, for a query that names its analyzer';
