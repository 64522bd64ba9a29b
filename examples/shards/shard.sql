-- Run on each shard: an ordinary table, with its index and its views.
CREATE EXTENSION IF NOT EXISTS invidx;
CREATE TABLE posts (id integer PRIMARY KEY, board text, posted date, title text, body text);
CREATE INDEX ON posts USING invidx (title, body);
SELECT invidx_create_views('posts', 'body');
