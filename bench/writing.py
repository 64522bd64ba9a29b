"""What an index costs writers, and what writers cost the index."""

import time

import report
from corpus import Corpora, Corpus, load_table
from searching import count_times, top_times
from server import db, literal, scratch_file

INSERTS = 20000
CHURN_ROUNDS = 12


def insert_latencies(corpora: Corpora, index: str) -> list[float]:
    """Mean, 99th percentile and worst seconds of single-row transactions."""
    target = corpora.main.first_rows("target", corpora.tenth.rows)
    if index:
        db.run(f"CREATE INDEX ON target USING {index}")
    db.run(f"""
        CHECKPOINT;
        DO $$
        DECLARE
            source record;
            start timestamptz;
            times float8[];
        BEGIN
            FOR source IN SELECT id, body || '' AS body FROM posts
                          ORDER BY id OFFSET {target.rows} LIMIT {INSERTS} LOOP
                start := clock_timestamp();
                INSERT INTO target (id, body) VALUES (source.id, source.body);
                COMMIT;
                times := times || date_part('epoch', clock_timestamp() - start);
            END LOOP;
            CREATE TEMP TABLE latencies AS SELECT unnest(times) AS t;
        END $$""")
    figures = db.run("""
        SELECT avg(t), percentile_disc(0.99) WITHIN GROUP (ORDER BY t), max(t) FROM latencies;
        DROP TABLE latencies""")
    target.drop()
    return [float(figure) for figure in figures.split("|")]


def inserts(corpora: Corpora) -> None:
    bare = insert_latencies(corpora, "")
    gin = insert_latencies(corpora, "gin (to_tsvector('simple', body))")
    ours = insert_latencies(corpora, "invidx (body)")
    report.cost("time added to an insert", ours[0] - bare[0], "GIN", gin[0] - bare[0], 1 / 3)
    report.cost("insert latency, 99th percentile", ours[1], "GIN", gin[1])
    report.cost("insert latency, worst", ours[2], "GIN", gin[2])


def rewrite_rows(corpus: Corpus, condition: str) -> None:
    """Updates rows in a transaction each, then vacuums."""
    db.run(f"""
        DO $$
        DECLARE
            key bigint;
        BEGIN
            FOR key IN SELECT id FROM {corpus.table} WHERE {condition} ORDER BY md5(id::text) LOOP
                UPDATE {corpus.table} SET body = body || ' ' WHERE id = key;
                COMMIT;
            END LOOP;
        END $$;
        CHECKPOINT;
        VACUUM {corpus.table}""")


def search_after_updates(corpora: Corpora) -> None:
    corpus = corpora.main.first_rows("aged", corpora.main.rows).indexed()

    def measure() -> dict[str, float]:
        return {
            "top 10": sum(top_times(corpus.table, corpus.queries).values()),
            "count": sum(count_times(corpus.table, corpus.queries).values()),
        }

    fresh = measure()
    rewrite_rows(corpus, "id % 10 = 0")
    for work, seconds in measure().items():
        report.cost(f"{work} after a tenth is rewritten", seconds, "fresh", fresh[work], 1.5)
    corpus.drop()


def size_under_updates(corpora: Corpora) -> None:
    corpus = corpora.main.first_rows("churned", corpora.tenth.rows).indexed()
    fresh = corpus.index_size()
    sizes = []
    for number in range(CHURN_ROUNDS):
        rewrite_rows(corpus, f"id % 4 = {number % 4}")
        sizes.append(corpus.index_size())
    work = f"size after {CHURN_ROUNDS} rewrites of a quarter"
    report.cost(work, sizes[-1], "fresh", fresh, 2, report.megabytes)
    report.cost("  its growth", sizes[-1], "four rounds before", sizes[-5], 1.05, report.megabytes)
    corpus.drop()


def updates(corpora: Corpora) -> None:
    search_after_updates(corpora)
    size_under_updates(corpora)


def load(corpora: Corpora) -> None:
    if corpora.path.is_dir():
        return report.print_row("(the corpus is not a CSV file)")
    db.run("CHECKPOINT")
    start = time.perf_counter()
    load_table("loaded", corpora.path)
    ours = time.perf_counter() - start

    plain = literal(str(scratch_file(".csv")))
    db.run(f"\\copy loaded TO {plain} CSV\n")
    db.run("TRUNCATE loaded; CHECKPOINT")
    theirs = db.seconds(f"\\copy loaded FROM {plain} CSV\n")
    db.run("DROP TABLE loaded")
    report.speed("invidx load", ours, "\\copy", theirs, 1)
