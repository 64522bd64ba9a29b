"""A top 10 over postgres_fdw shards, which here are other databases of the benchmark's server."""

import os
import re
from pathlib import Path

import report
from corpus import Corpora
from searching import top
from server import db, literal

SHARDS = 2
K = 10
QUERIES = 100


def create_shard(number: int) -> None:
    db.run(f"""
        CREATE DATABASE shard{number};
        CREATE SERVER shard{number} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
            host {literal(os.environ["PGHOST"])}, dbname 'shard{number}', extensions 'invidx',
            batch_size '1000', fetch_size '{K}');
        CREATE USER MAPPING FOR CURRENT_USER SERVER shard{number};
        CREATE FOREIGN TABLE shard{number} PARTITION OF sharded
            FOR VALUES WITH (MODULUS {SHARDS}, REMAINDER {number})
            SERVER shard{number} OPTIONS (table_name 'posts')""")


def on_shards(sql: str) -> None:
    for number in range(SHARDS):
        db.run(f"\\connect shard{number}\n{sql};\n\\connect postgres\n")


def fetched_rows(queries: list[str]) -> float:
    """The rows that a search asks each shard for, by the log, less one FETCH for statistics."""
    log = Path(os.environ["PGHOST"]) / "server.log"
    on_shards("ALTER DATABASE :DBNAME SET log_statement = 'all'")
    start = log.stat().st_size
    db.run(f"SELECT count(*) FROM unnest(ARRAY[{','.join(map(literal, queries))}]) q, search(q)")
    fetches = re.findall(rb"statement: FETCH (\d+)", log.read_bytes()[start:])
    return sum(map(int, fetches)) / len(queries) / SHARDS - K


def shards(corpora: Corpora) -> None:
    queries = corpora.main.queries[next(iter(corpora.main.queries))][:QUERIES]
    db.run("""CREATE EXTENSION postgres_fdw;
              CREATE TABLE sharded (id bigint, body text) PARTITION BY HASH (id)""")
    for number in range(SHARDS):
        create_shard(number)
    on_shards("CREATE EXTENSION invidx; CREATE TABLE posts (id bigint PRIMARY KEY, body text)")
    db.run("INSERT INTO sharded SELECT id, body FROM posts")
    on_shards("CREATE INDEX ON posts USING invidx (body); VACUUM (FREEZE, ANALYZE) posts")
    db.run(f"""
        CREATE FUNCTION search(typed text) RETURNS TABLE (doc bigint, bm25 float8)
        LANGUAGE plpgsql AS $$
        DECLARE
            query invidxquery := invidx_with_statistics(
                'sharded', 'body', invidx_query(typed, analyzer => 'standard'));
        BEGIN
            RETURN QUERY {top("sharded", "query", K)};
        END $$""")

    ours = db.mean_query("SELECT * FROM search(q)", queries)
    one = db.mean_query(top(corpora.main.indexed().table, "q", K), queries)
    report.cost(f"top {K} over {SHARDS} shards, with statistics", ours, "one table", one)
    rows = fetched_rows(queries)
    report.fact("  rows fetched from a shard", f"{rows:g}", f"<= {K}", 0 < rows <= K)
    for number in range(SHARDS):
        db.run(f"DROP DATABASE shard{number} (FORCE)")
    db.run("SET client_min_messages = warning; DROP EXTENSION postgres_fdw CASCADE")
