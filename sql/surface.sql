-- Any role can call any function, with any arguments and in ways that the planner never would.
SET client_min_messages = warning;
CREATE ROLE regress_anyone;
CREATE SCHEMA surface AUTHORIZATION regress_anyone;
CREATE TABLE surface.closed (id int PRIMARY KEY, body text);
INSERT INTO surface.closed VALUES (1, 'a secret');
CREATE INDEX closed_words ON surface.closed USING invidx (body);
SET ROLE regress_anyone;
SET search_path = surface, public;
CREATE TABLE open (id int PRIMARY KEY, body text);
INSERT INTO open SELECT i, 'a b' || i % 3 FROM generate_series(1, 20) i;
CREATE INDEX open_words ON open USING invidx (body);
ANALYZE open;

-- Every function, with each odd value in each place, beside arguments that are otherwise good.
CREATE TABLE samples (type regtype, good text, odd text[]);
INSERT INTO samples VALUES
    ('text', 'body', ARRAY['', 'standard', 's*', '"; --', '{"invidx_query": ', repeat('(é', 1100)]),
    ('cstring', 'a', ARRAY['', '{"invidx_query": "a", "statistics": [[]]}', '{"invidx_query": []}']),
    ('text[]', '{body}', '{"{}", "{NULL}", "{{a,b},{c,d}}", "[-3:-3]={a}"}'),
    ('jsonb', '[["a", "b"]]', ARRAY['null', '"a"', '{}', '[[], [[1]]]']),
    ('invidxquery', '{"invidx_query": "a", "analyzer": "standard"}', ARRAY['', '-a', 's*',
        '{"invidx_query": "^ ~ ?a ~b ", "match": "exact"}',
        '{"invidx_query": "a b", "only_term": 1, "statistics": [[0, 0, 9, 9], [1, 0, 0, 0]]}']),
    ('regclass', 'open', '{closed, closed_words, open_words, open_pkey, pg_authid, pg_roles, 1}'),
    ('oid[]', ARRAY['open'::regclass, 0, 0, 2, 0]::oid[], ARRAY['{}', '{NULL}', '{1, 0, 0, 0, 0}',
        ARRAY['closed'::regclass, 1, 0, 2, 0]::oid[]::text, ARRAY['open'::regclass, 1, 0, 65538, 0]::oid[]::text,
        ARRAY['open'::regclass, 0, 'closed_words'::regclass, 0, 0]::oid[]::text,
        ARRAY['open'::regclass, 0, 'open_pkey'::regclass, -1, -1]::oid[]::text]),
    ('integer', '3', '{0, -2147483648, 2147483647}'),
    ('bigint', '3', '{0, -9223372036854775808, 9223372036854775807}'),
    ('bigint[]', '{1, 2}', '{"{}", "{NULL}", "{{1},{2}}", "{-1,-1,-1}"}'),
    ('float8', '1', '{-1, NaN, Infinity}'),
    ('float8[]', '{}', '{"{NULL}", "{{1},{2}}", "{NaN}"}'),
    ('bytea', '\x0200000001020000', ARRAY['', '\xffffffff01', '\x0200000001ff', '\x0000000201ff']),
    ('boolean', 'true', '{false}'),
    ('"char"', '=', '{^, ~, ""}');

CREATE FUNCTION outcome(call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE format('SELECT string_agg(r::text, '' '') FROM (SELECT %s) r', call) INTO result;
    RAISE USING MESSAGE = concat(result);
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

CREATE TABLE outcomes AS
WITH arguments AS (
    SELECT p.oid, proname, place, type, odd, coalesce(usual, good) AS good
    FROM pg_proc p, unnest(proargtypes::oid[]) WITH ORDINALITY a (declared, place)
        JOIN samples ON type = CASE WHEN declared::regtype::text ~ 'any' THEN 'text'::regtype ELSE declared END
        LEFT JOIN LATERAL (SELECT usual FROM (VALUES ('analyzer', 'standard'), ('doc', 'id'), ('format', 'counts'), ('match', 'any')) u (name, usual)
            WHERE type = 'text'::regtype AND name = coalesce(nullif(proargnames[place], ''),
                CASE WHEN proargtypes[0] = 'regclass'::regtype THEN ('{NULL, NULL, doc, analyzer}'::text[])[place] END)) u ON true
    WHERE proname ~ '^_?invidx_' AND 'internal'::regtype <> ALL (proargtypes)),
calls AS (
    SELECT a.oid, format('%s(%s)', a.proname, string_agg(
        format('%L::%s', CASE WHEN b.place = a.place THEN value ELSE b.good END, b.type), ', ' ORDER BY b.place)) AS call
    FROM arguments a, unnest(a.odd || ARRAY[a.good, NULL]) WITH ORDINALITY v (value, number), arguments b
    WHERE b.oid = a.oid GROUP BY a.oid, a.proname, a.place, number)
SELECT oid, call, outcome(call) FROM calls;

-- None is left out, none reveals the closed table's word, and none fails without saying why.
SELECT oid::regprocedure FROM pg_proc
WHERE proname ~ '^_?invidx_' AND 'internal'::regtype <> ALL (proargtypes) AND oid NOT IN (SELECT oid FROM outcomes);
SELECT call, outcome FROM outcomes WHERE outcome ~ 'secret|^XX|^42(601|725|883)';
SELECT DISTINCT outcome FROM outcomes
WHERE call ~ ('closed|\{' || 'closed'::regclass::oid) AND call !~ '^invidx_(analyzer|create_views)' ORDER BY 1;

-- Calls with no expression, or one of another type: from a selectivity function, and as an aggregate.
CREATE OPERATOR ### (LEFTARG = text, RIGHTARG = invidxquery, FUNCTION = _invidx_match, RESTRICT = matchingsel);
SELECT count(*) FROM open WHERE body ### invidx_query('b1', analyzer => 'standard');
CREATE AGGREGATE marked(varchar, text, text, boolean) (SFUNC = invidx_highlight, STYPE = text, INITCOND = 'a b');
\set VERBOSITY terse
SELECT marked('b', '[', ']', true);
\set VERBOSITY default

-- The planner does not take a function or an operator for ours by its name or its estimator.
CREATE FUNCTION _invidx_bind(int, int) RETURNS invidxquery LANGUAGE plpgsql STABLE
AS $$BEGIN RETURN invidx_query('b1', analyzer => 'standard'); END$$;
SELECT count(*) FROM open WHERE body @@@= _invidx_bind(1, 1);
RESET ROLE;
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = int4eq, RESTRICT = _invidx_selectivity);
SELECT count(*) FROM open WHERE id ### 1;

-- The SQL that the functions run takes nothing from the search path.
CREATE FUNCTION trap(text, invidxquery) RETURNS boolean LANGUAGE plpgsql AS $$BEGIN RAISE 'trapped'; END$$;
CREATE OPERATOR @@@= (LEFTARG = text, RIGHTARG = invidxquery, FUNCTION = trap);
CREATE AGGREGATE count(*) (SFUNC = int8dec, STYPE = bigint, INITCOND = '0');
CREATE AGGREGATE sum(bigint) (SFUNC = int8mi, STYPE = bigint, INITCOND = '0');
CREATE DOMAIN text AS int;
CREATE DOMAIN int8 AS boolean;
CREATE TABLE "Odd ""name""; --" ("the; doc" varchar, "Body's" varchar);
INSERT INTO "Odd ""name""; --" VALUES ('x', 'apple pie'), ('x', 'apple'), ('y', 'pear');
CREATE INDEX ON "Odd ""name""; --" USING invidx ("Body's");
ALTER TABLE "Odd ""name""; --" ENABLE ROW LEVEL SECURITY;
CREATE POLICY everything ON "Odd ""name""; --" USING (true);
GRANT SELECT ON "Odd ""name""; --" TO regress_anyone;
SET ROLE regress_anyone;
SET search_path = surface, pg_catalog;
\set source '''"Odd ""name""; --"'', ''Body''''s'''
SELECT * FROM public.invidx_build(:source, 'the; doc') WHERE word = 'apple';
SELECT doc FROM public.invidx_search(:source, 'apple pie', 'the; doc');
SELECT * FROM public.invidx_suggest(:source, 'ap');
SELECT public.invidx_with_statistics(:source, 'apple');
SELECT public.invidx_create_views(:source, 'the; doc', prefix => 'a''b');
SET search_path = '';
SELECT * FROM surface."a'b_postings" WHERE word = 'apple';
SELECT "the; doc" FROM surface."Odd ""name""; --" WHERE "Body's" OPERATOR(public.@@@) 'apple OR pear'
ORDER BY public.invidx_score("Body's", 'apple OR pear') DESC LIMIT 1;

-- The extension may live in any schema, and be moved while it is in use.
RESET ROLE;
BEGIN;
CREATE SCHEMA "it's ""$1""";
GRANT USAGE ON SCHEMA "it's ""$1""" TO regress_anyone;
ALTER EXTENSION invidx SET SCHEMA "it's ""$1""";
SET ROLE regress_anyone;
SET search_path = surface, "it's ""$1""";
SELECT * FROM "a'b_postings" WHERE word = 'apple';
SELECT * FROM invidx_build(:source, 'the; doc') WHERE word = 'apple';
SELECT * FROM invidx_suggest(:source, 'ap');
SELECT invidx_with_statistics(:source, 'apple');
SELECT doc FROM invidx_search('open', 'body', 'b1', k => 1);
ROLLBACK;

DROP SCHEMA surface CASCADE;
DROP ROLE regress_anyone;
