-- invidx_suggest, invidx_keywords and invidx_like
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never
SET client_min_messages = warning;
CREATE SCHEMA suggest;
SET search_path = suggest, public;
CREATE FUNCTION words(source regclass, typed text, k int DEFAULT 10, fuzzy boolean DEFAULT false)
RETURNS text LANGUAGE sql
AS $$ SELECT string_agg(word || ':' || docs, ' ') FROM invidx_suggest(source, 'body', typed, k, fuzzy) $$;

CREATE TABLE notes (id int, body text);
INSERT INTO notes VALUES (1, 'Regression, regression and regret'), (2, 'a regression model'), (3, 'regular mode'),
    (4, 'repression, repression'), (5, 'repression regresion'), (6, 'repression'), (7, '酒店早餐 酒'), (8, NULL);
CREATE VIEW cases AS SELECT typed, fuzzy, words('notes', typed, 10, fuzzy) FROM (VALUES
    ('REG', false), ('linear mod', false), ('酒', false), ('x', false), ('?', false),
    ('regresion', true), ('modl', true), ('ad', true)) cases (typed, fuzzy);
SELECT * FROM cases;
CREATE TABLE unindexed AS SELECT * FROM cases;
CREATE INDEX ON notes USING invidx (body);
SELECT * FROM cases EXCEPT SELECT * FROM unindexed;
SELECT words('notes', 're', k) FROM unnest(ARRAY[0, 2, 2147483647]) k;
SELECT words('notes', 're', -1);
SELECT * FROM invidx_suggest('notes', 'id', 're');

-- Spellings, not stems.  A count is of the rows that a search for the word finds.
CREATE TABLE stemmed (body text);
INSERT INTO stemmed VALUES ('running universities'), ('running, making'), ('he runs'), ('a runner studying happiness'),
    ('a university makes the universities');
CREATE INDEX ON stemmed USING invidx (body) WITH (analyzer = 'english, stopwords');
CREATE VIEW stemmed_view AS TABLE stemmed;
SELECT typed, words('stemmed', typed, 10, fuzzy), words('stemmed_view', typed, 10, fuzzy)
FROM (VALUES ('ru', false), ('runni', false), ('runs', false), ('runx', false), ('uni', false), ('university', false),
    ('maki', false), ('studyi', false), ('happin', false), ('th', false), ('runing', true), ('univercity', true))
    cases (typed, fuzzy);

-- A named analyzer overrides the column's.
SELECT analyzer, string_agg(word || ':' || docs, ' ')
FROM unnest(ARRAY['standard', 'english, stopwords']) analyzer, invidx_suggest('stemmed', 'body', 'ru', analyzer => analyzer)
GROUP BY 1 ORDER BY 1;
SELECT count(*) FROM invidx_suggest('stemmed', 'body', NULL);

-- Against plain SQL, on partitions with segments, buffered rows and deleted ones.
SELECT setseed(0.25);
CREATE FUNCTION random_words(length int) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(substr('aaabbя  ', 1 + floor(random() * 8)::int, 1), '') FROM generate_series(1, length) $$;
CREATE TABLE parts (id int, body text) PARTITION BY HASH (id);
CREATE TABLE part0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part1 (gone int, body text, id int);
ALTER TABLE part1 DROP gone;
ALTER TABLE parts ATTACH PARTITION part1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts SELECT i, random_words(20) FROM generate_series(1, 500) i;
CREATE INDEX ON parts USING invidx (body);
INSERT INTO parts SELECT i, random_words(20) FROM generate_series(501, 600) i;
DELETE FROM parts WHERE id % 3 = 0 OR body ~ '\maab\M';
CREATE TABLE truth AS SELECT word COLLATE "C", count(DISTINCT id) AS docs
FROM parts, string_to_table(body, ' ') word WHERE word <> '' GROUP BY 1;
SELECT count(*) > 50, count(*) FILTER (WHERE words('parts', typed, 5) IS DISTINCT FROM (
    SELECT string_agg(word || ':' || docs, ' ')
    FROM (SELECT * FROM truth WHERE word ^@ typed ORDER BY docs DESC, word LIMIT 5) best))
FROM (SELECT DISTINCT left(word, n) FROM truth, generate_series(1, 4) n) starts (typed);

-- Keywords: count times idf.
SELECT word, round(score::numeric, 4) FROM notes, invidx_keywords(body, 2) WHERE id = 1;
SELECT round(2 * ln(1 + (7 - 2 + 0.5) / (2 + 0.5)), 4), round(ln(1 + (7 - 1 + 0.5) / (1 + 0.5)), 4);
SELECT word FROM stemmed, invidx_keywords(body) WHERE body LIKE 'a university%';
REINDEX TABLE parts;
SELECT count(*) > 100, count(*) FILTER (WHERE abs(score - w.count * ln(1 + (n - docs + 0.5) / (docs + 0.5))) > 1e-9)
FROM parts, invidx_keywords(body) k JOIN truth USING (word), invidx_words(body) w, (SELECT count(*) FROM parts) total (n)
WHERE id < 60 AND w.word = k.word;

-- Similar rows.  Words that no other row holds come last.
SELECT id, invidx_like(body, 1) FROM notes WHERE id IN (1, 3, 8) ORDER BY id;
SELECT similar_note.id FROM notes, invidx_like(body) query, notes similar_note
WHERE notes.id = 5 AND similar_note.body @@@ query ORDER BY invidx_score(similar_note.body, query) DESC;
SELECT body FROM stemmed
WHERE body @@@ (SELECT invidx_like(body)::text::invidxquery FROM stemmed WHERE body = 'he runs') ORDER BY 1;
SELECT invidx_like(body, 0) FROM notes;
SELECT invidx_like('some text');
SELECT invidx_keywords(word) FROM truth;

-- Other types, and more words than a query can hold.
CREATE TABLE wide (title varchar, body text, tags text[], data jsonb);
INSERT INTO wide SELECT 'cat', string_agg(md5(i::text), ' '), '{cats, cow, cow}', '{"cab": ["cow"]}'
FROM generate_series(1, 5000) i;
INSERT INTO wide VALUES ('', 'other', '{}', '{}');
CREATE INDEX ON wide USING invidx (title, body, tags, data);
SELECT name, word FROM unnest('{title, tags, data}'::text[]) name, invidx_suggest('wide', name, 'c');
SELECT (invidx_keywords(tags, 1)).word, (invidx_keywords(data)).word, (invidx_keywords(ARRAY[title, body], 1)).word
FROM wide WHERE title = 'cat';
SELECT count(*) FROM wide, invidx_keywords(body, 10000);
SELECT one.title, count(*) FILTER (WHERE other.body @@@ invidx_like(one.body, 4096)),
    count(*) FILTER (WHERE other.title @@@ invidx_like(one.title))
FROM wide one, wide other GROUP BY 1 ORDER BY 1;

-- Nothing tells of a row or column that the caller may not read.
CREATE ROLE regress_invidx_suggest;
GRANT USAGE ON SCHEMA suggest TO regress_invidx_suggest;
CREATE VIEW early_notes AS SELECT * FROM notes WHERE id <= 2;
GRANT SELECT ON early_notes TO regress_invidx_suggest;
GRANT SELECT (id) ON notes TO regress_invidx_suggest;
SET ROLE regress_invidx_suggest;
SELECT words('early_notes', 're');
SELECT words('notes', 're');
SELECT words('notes', 'nothing');
SELECT invidx_keywords(body) FROM early_notes;
SELECT _invidx_like('regular', 'standard', ARRAY['notes'::regclass, 0, 0, 2, 0]::oid[], 1);
RESET ROLE;
GRANT SELECT (body) ON notes TO regress_invidx_suggest;
SET ROLE regress_invidx_suggest;
SELECT words('notes', 'rep');
RESET ROLE;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY some_notes ON notes USING (id IN (2, 5));
SET ROLE regress_invidx_suggest;
SELECT words('notes', 're'), words('notes', 'regulr', 10, true), words('notes', 'represion', 10, true);
SELECT word, round(score::numeric, 4) FROM notes, invidx_keywords(body) WHERE id = 5;
SELECT invidx_like(body, 1) FROM notes WHERE id = 5;
RESET ROLE;

DROP SCHEMA suggest CASCADE;
DROP ROLE regress_invidx_suggest;
