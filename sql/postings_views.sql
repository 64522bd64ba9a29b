-- The views: their life cycle, odd names, and what each reader may see.
\pset format unaligned
CREATE SCHEMA "Odd ""Schema";
CREATE TABLE "Odd ""Schema"."My; Posts" ("The Id" int PRIMARY KEY, "Bo'dy" text, file text);
INSERT INTO "Odd ""Schema"."My; Posts" VALUES (10, 'Cats run', 'a'), (2, 'cats cats', 'a');
SET search_path = '';
SELECT public.invidx_create_views('"Odd ""Schema"."My; Posts"', 'Bo''dy');
SELECT * FROM public.invidx_build('"Odd ""Schema"."My; Posts"', 'Bo''dy') WHERE word = 'cats';
RESET search_path;
ALTER SCHEMA "Odd ""Schema" RENAME TO notes;
ALTER TABLE notes."My; Posts" RENAME TO notes;
ALTER TABLE notes.notes RENAME "Bo'dy" TO body;
ALTER TABLE notes.notes RENAME "The Id" TO id;
SELECT * FROM notes."My; Posts_Bo'dy_postings" ORDER BY word;
DROP VIEW notes."My; Posts_Bo'dy_postings", notes."My; Posts_Bo'dy_counts";

-- Calling again replaces the views, and nothing else.
SET search_path = notes, public;
SELECT invidx_create_views('notes', 'body');
CREATE VIEW dependent AS TABLE notes_body_postings;
SELECT invidx_create_views('notes', 'body', analyzer => 'english');
SELECT *, pg_typeof(doc) FROM notes_body_counts ORDER BY 1, 2;
DROP VIEW dependent;
SELECT invidx_create_views('notes', 'body', 'file');
SELECT * FROM notes_body_postings ORDER BY word;
INSERT INTO notes VALUES (3, 'orphan', NULL);
SELECT * FROM notes_body_postings;
SELECT invidx_create_views('notes', 'file', prefix => 'notes_body');
CREATE VIEW mine_postings AS SELECT body FROM notes;
SELECT invidx_create_views('notes', 'body', prefix => 'mine');
SELECT to_regclass('mine_counts') IS NULL AS nothing_left;

-- A view that relies on a primary key says when that is gone.
SELECT invidx_create_views('notes', 'body');
CREATE TABLE child () INHERITS (notes);
INSERT INTO child VALUES (2, 'cats');
SELECT * FROM notes_body_counts;
SELECT invidx_create_views('notes', 'body');
SELECT * FROM notes_body_postings WHERE word = 'cats';
DROP TABLE child;

CREATE TABLE pairs (a text, b int, tags text[], PRIMARY KEY (a, b));
INSERT INTO pairs VALUES ('x', 10, '{w}'), ('x', 2, '{w,w}');
SELECT invidx_create_views('pairs', 'tags');
SELECT * FROM pairs_tags_counts ORDER BY count;
SELECT * FROM pairs_tags_postings WHERE word = 'w';

-- Privileges, with and without a look-up.
SELECT invidx_create_views('notes', 'body');
CREATE INDEX ON notes USING invidx (body);
CREATE VIEW some_notes AS SELECT id, body FROM notes WHERE id = 10;
CREATE ROLE regress_postings_reader;
GRANT USAGE ON SCHEMA notes TO regress_postings_reader;
GRANT SELECT ON some_notes TO regress_postings_reader;
SET enable_seqscan = off;
SET ROLE regress_postings_reader;
SELECT * FROM invidx_build('notes', 'body');
SELECT * FROM invidx_build('notes', 'body') WHERE word = 'cats';
SELECT * FROM notes_body_postings WHERE word = 'cats';
SELECT * FROM invidx_build('some_notes', 'body');
SELECT * FROM invidx_counts('some_notes', 'body') WHERE word IN ('cats', 'orphan');
RESET ROLE;
GRANT SELECT (id, body) ON notes TO regress_postings_reader;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY visible ON notes USING (id = 2);
SET ROLE regress_postings_reader;
SELECT * FROM invidx_build('notes', 'body', 'file');
SELECT * FROM invidx_tfidf('notes', 'body');
SELECT * FROM invidx_build('notes', 'body') WHERE word IN ('cats', 'orphan');
SELECT * FROM notes_body_postings;
SELECT * FROM notes_body_postings WHERE word IN ('cats', 'orphan');
\set VERBOSITY terse
SELECT * FROM invidx_read_files('.');
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA notes CASCADE;
DROP ROLE regress_postings_reader;
