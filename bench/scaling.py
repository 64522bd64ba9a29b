"""More cores, more text and more partitions."""

from statistics import mean

import report
from corpus import Corpora, vacuum
from searching import beside_lucene, mean_top, top_times
from server import db

PARTITIONS = 100

# Each copy respells the words that hold a 1, q or z, so the vocabulary grows with the text.
TEN_TIMES = """
    SELECT copy * (SELECT max(id) + 1 FROM posts) + id AS id,
           replace(replace(replace(body, '1', '1' || mark), 'q', 'q' || mark), 'z', 'z' || mark)
               AS body
    FROM generate_series(0, 9) copy, coalesce(nullif(copy, 0)::text, '') mark, posts"""


def parallel(corpora: Corpora) -> None:
    corpus = corpora.main
    workers = (
        "SET max_parallel_maintenance_workers = {0}; SET max_parallel_workers_per_gather = {0}"
    )
    builds = {"invidx_build": corpus.build, "CREATE INDEX": corpus.create_index}
    for work, statement in builds.items():
        one = db.best_seconds(statement(), before=corpus.drop_index())
        db.run(workers.format(1))
        two = db.best_seconds(statement(), before=corpus.drop_index())
        db.run(workers.format(0))
        report.speed(f"{work} on two cores", two, "one core", one, 1.6)
        report.print_row("  its serial fraction, by Amdahl's law", f"{2 * two / one - 1:.2f}")


def partitions(corpora: Corpora) -> None:
    db.run("CREATE TABLE parts (LIKE posts) PARTITION BY HASH (id)")
    for number in range(PARTITIONS):
        db.run(f"""CREATE TABLE part{number} PARTITION OF parts
                   FOR VALUES WITH (MODULUS {PARTITIONS}, REMAINDER {number})""")
    db.run("""INSERT INTO parts TABLE posts;
              CREATE INDEX ON parts USING invidx (body)""")
    vacuum("parts")
    ours = mean(top_times("parts", corpora.main.queries).values())
    one = mean_top(corpora.main)
    report.cost(f"top 10 over {PARTITIONS} partitions", ours, "one table", one)
    report.print_row("  added for each partition", report.duration((ours - one) / PARTITIONS))
    db.run("DROP TABLE parts")


def scale(corpora: Corpora) -> None:
    small = corpora.main
    large = small.derive("large", TEN_TIMES)
    growth = large.vocabulary[0] / small.vocabulary[0]
    report.print_row(f"ten times the text, {growth:.1f} times the vocabulary")
    # It is timed only once, so warm it as the small one's first run does.
    db.run(large.build())
    report.cost("invidx_build, ten times", large.build_seconds(), "once", small.build_seconds(), 12)
    report.cost("CREATE INDEX, ten times", large.index_seconds(), "once", small.index_seconds(), 12)
    beside_lucene("top 10, ten times", large, "top10", top_times(large.table, large.queries))
    large.drop()
