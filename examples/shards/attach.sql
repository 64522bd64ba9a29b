-- Run on the coordinator for each shard. psql's variables give its number (from 0), the count of
-- shards, and its host and port.
\set server shard :number
\set posts posts_ :number
\set counts counts_ :number

CREATE SERVER :server FOREIGN DATA WRAPPER postgres_fdw
OPTIONS (host :'host', port :'port', dbname 'postgres', extensions 'invidx', batch_size '1000');
CREATE USER MAPPING FOR CURRENT_USER SERVER :server;

-- A search takes fetch_size rows from a shard at a time: here, one page of ten.
CREATE FOREIGN TABLE :posts PARTITION OF posts
FOR VALUES WITH (MODULUS :count, REMAINDER :number)
SERVER :server OPTIONS (table_name 'posts', fetch_size '10');

CREATE FOREIGN TABLE :counts PARTITION OF posts_body_counts
FOR VALUES WITH (MODULUS :count, REMAINDER :number)
SERVER :server OPTIONS (table_name 'posts_body_counts', fetch_size '10000', async_capable 'true');
