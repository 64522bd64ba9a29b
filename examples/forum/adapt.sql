-- Makes the table forum from a table posts of any shape. psql's variable "column" names its text.
SELECT CASE WHEN EXISTS (
    SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
    WHERE indrelid = 'posts'::regclass AND indisprimary AND attname = 'id')
THEN 'id' ELSE 'row_number() OVER ()' END AS id \gset

CREATE TABLE forum AS
SELECT :id AS id,
       coalesce(fields ->> 'board', fields ->> 'source', substring(fields ->> 'file' FROM '^(.*)/'),
                'other') AS board,
       coalesce(fields ->> 'title', fields ->> 'file', left(p.:"column", 60), '') AS title,
       p.:"column" AS body
FROM posts p, to_jsonb(p) fields;

ALTER TABLE forum ADD PRIMARY KEY (id);
VACUUM ANALYZE forum;
