-- Run on the coordinator, before attach.sql.
CREATE EXTENSION IF NOT EXISTS invidx;
CREATE EXTENSION postgres_fdw;
CREATE TABLE posts (id integer, board text, posted date, title text, body text) PARTITION BY HASH (id);

-- Stage one is the shards' own views, so each shard tokenizes its rows. Stage two runs here.
CREATE TABLE posts_body_counts (word text, doc integer, count bigint) PARTITION BY HASH (doc);
CREATE VIEW posts_body_postings WITH (security_invoker) AS
SELECT word, invidx_agg(doc, count) AS postings, count(*) AS docs, sum(count)::bigint AS total
FROM posts_body_counts GROUP BY word;
