
CREATE FUNCTION invidx_analyzer(source regclass, body text) RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION invidx_analyzer(regclass, text) IS
'the analyzer of a column: that of its invidx index, or standard';

-- These read a relation that the planner cannot see, which may be unsafe in parallel mode.  They
-- start workers of their own where it is not.

CREATE FUNCTION invidx_counts(source regclass, body text, doc text DEFAULT NULL,
    analyzer text DEFAULT NULL)
RETURNS TABLE (word text, doc text, count bigint)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 100000 ROWS 10000 SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_counts(regclass, text, text, text) IS
'how often each word occurs in each document';

CREATE FUNCTION invidx_build(source regclass, body text, doc text DEFAULT NULL,
    analyzer text DEFAULT NULL)
RETURNS TABLE (word text, postings text, docs bigint, total bigint)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 100000 ROWS 10000 SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_build(regclass, text, text, text) IS
'the inverted index of a column: each word with its postings';

CREATE FUNCTION invidx_vocabulary(source regclass, body text, doc text DEFAULT NULL,
    analyzer text DEFAULT NULL)
RETURNS TABLE (word text, docs bigint, total bigint)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 100000 ROWS 10000 SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_vocabulary(regclass, text, text, text) IS
'each word of a column, with its numbers of documents and occurrences';

CREATE FUNCTION invidx_tfidf(source regclass, body text, doc text DEFAULT NULL,
    analyzer text DEFAULT NULL)
RETURNS TABLE (word text, doc text, count bigint, tf float8, idf float8, tfidf float8)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 100000 ROWS 10000 SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_tfidf(regclass, text, text, text) IS
'the TF-IDF weight of each word in each document';

CREATE FUNCTION invidx_export(source regclass, body text, doc text DEFAULT NULL,
    analyzer text DEFAULT NULL, format text DEFAULT 'postings')
RETURNS TABLE (line text)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 100000 ROWS 10000 SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_export(regclass, text, text, text, text) IS
'the postings or the counts of a column, as the lines of a Hadoop part-r file';

CREATE FUNCTION invidx_parse(line text, format text DEFAULT 'postings')
RETURNS TABLE (word text, doc text, count bigint)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 10 SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_parse(text, text) IS 'the counts in a line of a Hadoop part-r file';

CREATE FUNCTION invidx_unnest(postings text)
RETURNS TABLE (doc text, count bigint)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 10 SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_unnest(text) IS 'the documents and counts of a posting string';

CREATE FUNCTION invidx_read_files(directory text, pattern text DEFAULT '%',
    encoding text DEFAULT 'UTF8')
RETURNS TABLE (file text, line bigint, body text)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED SUPPORT _invidx_stream;
COMMENT ON FUNCTION invidx_read_files(text, text, text) IS
'each line of the files under a directory on the server';
