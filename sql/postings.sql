-- The two stages on small inputs: results, names of documents, Hadoop's lines and errors.
\pset format unaligned
CREATE TABLE files (id text PRIMARY KEY, body text);
INSERT INTO files VALUES
    ('file3', 'Hello MapReduce bye MapReduce'),
    ('file1', 'MapReduce is simple'),
    ('file2', 'MapReduce is powerful is simple'),
    ('skipped', NULL);
SELECT * FROM invidx_build('files', 'body', analyzer => 'whitespace');
SELECT * FROM invidx_counts('files', 'body');
SELECT * FROM invidx_vocabulary('files', 'body');
SELECT * FROM invidx_tfidf('files', 'body', analyzer => 'whitespace');
SELECT format('[%s]', line) FROM invidx_export('files', 'body');
SELECT * FROM invidx_export('files', 'body', format => 'counts') LIMIT 3;

-- In a select list, with a whole row, and read again by a subquery.
SELECT invidx_vocabulary('files', 'body') LIMIT 2;
SELECT v, n FROM invidx_vocabulary('files', 'body') v, generate_series(1, 1) n LIMIT 2;
SELECT n, (SELECT word FROM invidx_vocabulary('files', 'body') WHERE total >= n LIMIT 1)
FROM unnest(ARRAY[1, 2, 4, 9, 3, 1]) n;

-- A document with no words counts for idf.
INSERT INTO files VALUES ('empty', '');
SELECT word, idf = log(4::float8) AS of_four FROM invidx_tfidf('files', 'body') WHERE word = 'bye';
TRUNCATE files;
SELECT count(*) FROM invidx_build('files', 'body');
INSERT INTO files VALUES ('a.txt', '倒排索引 大資料 x--y');
SELECT * FROM invidx_build('files', 'body', analyzer => 'whitespace');

-- Names that need quotes survive each way out and back.
TRUNCATE files;
INSERT INTO files
SELECT name, 'x--y a--"b z-'
FROM unnest(ARRAY['', E'a\tb', E'a\nb', E'a\r', '"q"', 'q"', 'a-->1', 'a--b', '-5', '--"', 'a b',
                  repeat('long', 20)]) name;
SELECT to_json(postings) FROM invidx_build('files', 'body', analyzer => 'whitespace') LIMIT 1;
CREATE VIEW expected AS SELECT word, id AS doc, 1::bigint AS count
FROM files, string_to_table(body, ' ') word;
CREATE FUNCTION differences(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE n bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM (((%1$s) EXCEPT ALL TABLE expected) UNION ALL
                                          (TABLE expected EXCEPT ALL (%1$s))) d', query) INTO n;
    RETURN n;
END $$;
SELECT differences($$SELECT word, u.* FROM invidx_build('files', 'body', NULL, 'whitespace'),
                     invidx_unnest(postings) u$$) AS unnest,
       differences($$SELECT word, u.* FROM (SELECT word, invidx_agg(doc, count) p FROM expected
                     GROUP BY word) a, invidx_unnest(p) u$$) AS agg;
SELECT f, differences(format($$SELECT p.* FROM invidx_export('files', 'body', NULL, 'whitespace', %1$L),
                               invidx_parse(line, %1$L) p$$, f))
FROM unnest(ARRAY['postings', 'counts']) f;
DROP FUNCTION differences;
DROP VIEW expected;

-- Documents are ordered by their type, and rows of one document add up.
CREATE TABLE typed (n int, x numeric, d date, t text, body varchar, tags text[], j jsonb,
                    PRIMARY KEY (t, n));
INSERT INTO typed VALUES (10, 10.5, '2020-10-01', 'a', 'w', '{w,"w v"}', '{"k": ["w", 1]}'),
                         (2, 2, '2020-02-01', 'a', 'w w', NULL, NULL),
                         (-1, 2, '1999-12-31', 'B', 'w', '{NULL}', '"w"');
SET DateStyle = ISO;
SELECT doc, postings FROM unnest(ARRAY[NULL, 'n', 'x', 'd', 't']) doc, invidx_build('typed', 'body', doc);
SELECT invidx_agg(n, 1), invidx_agg(x, 1), invidx_agg(d, 1), invidx_agg(t, 1), invidx_agg((t, n), 1)
FROM typed;
RESET DateStyle;
SELECT * FROM invidx_build('typed', 'tags', 'n');
SELECT * FROM invidx_build('typed', 'j', 'n');
SELECT invidx_agg(doc, count) FROM (VALUES (1, 2), (NULL, 1), (3, NULL), (1, 5000000000)) v (doc, count);
SELECT invidx_agg(n, 1) IS NULL AS of_nothing FROM typed WHERE false;
SELECT invidx_agg(x, 1) FROM unnest('{1.00,1.0}'::numeric[]) x
UNION ALL SELECT invidx_agg(x, 1) FROM unnest('{1.0,1.00}'::numeric[]) x;
SELECT invidx_agg(n, 1) OVER (ORDER BY n DESC) FROM typed;

-- Integer keys of every length, near each other and far apart.
CREATE TABLE numbered AS
SELECT DISTINCT sign * (10 ^ power::numeric)::bigint + step AS id, 'w' AS body
FROM generate_series(0, 18) power, generate_series(-1, 1) step, unnest('{-1,1}'::int[]) sign
UNION SELECT unnest('{-9223372036854775808,12345678,90817263,9223372036854775807}'::bigint[]), 'w';
CREATE VIEW from_small AS SELECT * FROM numbered WHERE id > -2000;
SELECT (SELECT postings FROM invidx_build('numbered', 'body')) =
       (SELECT string_agg(id || '-->1', E'\t' ORDER BY id) FROM numbered) AS from_least,
       (SELECT postings FROM invidx_build('from_small', 'body')) =
       (SELECT string_agg(id || '-->1', E'\t' ORDER BY id) FROM from_small) AS from_small;
DROP VIEW from_small;

SELECT * FROM invidx_unnest(E'a.txt-->1\tb-->c-->20\t');
SELECT count(*) FROM invidx_unnest('');
SELECT * FROM invidx_parse(E'x--y--a.txt\t12\r', 'counts');
SELECT * FROM invidx_parse(E'word\ta.txt-->1\tb.txt-->2\t\r');

-- Errors.
SELECT * FROM invidx_build('typed', 'Body');
SELECT * FROM invidx_build('typed', 'body', 'n; DROP TABLE typed');
SELECT * FROM invidx_build('typed', 'n');
SELECT * FROM invidx_build('typed', NULL);
SELECT * FROM invidx_build('typed_pkey', 't');
SELECT * FROM invidx_export('typed', 'body', format => 'csv');
ALTER TABLE typed DROP CONSTRAINT typed_pkey;
SELECT * FROM invidx_build('typed', 'body');
SELECT * FROM invidx_build('typed', 'body', 'tags');
SELECT invidx_agg(1, -1);
SELECT invidx_agg('{}'::json, 1);
SELECT invidx_agg(1, 9223372036854775807) FROM typed;
SELECT * FROM invidx_unnest('a-->');
SELECT * FROM invidx_unnest(E'a-->1\t\tb-->1');
SELECT * FROM invidx_unnest('"a-->1');
SELECT * FROM invidx_unnest('"a"b-->1');
SELECT * FROM invidx_unnest('a-->9223372036854775808');
SELECT * FROM invidx_parse('word');
SELECT * FROM invidx_parse(E'word\t1', 'counts');
SELECT _invidx_agg_final_text('\x020000000109');
SELECT _invidx_agg_add_text(NULL, 'a', 1);

DROP TABLE files, typed, numbered;
