"""Ranked search, counts, and the rest of a search page."""

import math
import os
from pathlib import Path
from statistics import mean

import report
from corpus import Corpora, Corpus, Queries, load_table, read_tsv
from server import Session, db, literal, pgbench, scripts_per_second

TOP = """SELECT id, invidx_score(body, {query}) AS score FROM {table}
         WHERE body @@@ {query} {filter} ORDER BY score DESC LIMIT {k}"""
COUNT = "SELECT count(*) FROM {table} WHERE body @@@ {query}"
GIN_TOP = """SELECT id, ts_rank(words, {query}) AS score FROM {table}
             WHERE words @@ {query} {filter} ORDER BY score DESC LIMIT 10"""
GIN_QUERIES = {
    "any": "replace(plainto_tsquery('simple', q)::text, '&', '|')::tsquery",
    "phrase": "phraseto_tsquery('simple', q)",
}
# Lucene's figures for these collections, which the peer's program does not measure.
NDCG_TARGETS = {"cranfield": 0.384, "cisi": 0.384}


def query_of(kind: str, text: str = "q") -> str:
    return f"invidx_query({text}, '{kind}')" if kind in ("any", "phrase") else text


def top(table: str, query: str, k: int = 10, condition: str = "") -> str:
    return TOP.format(table=table, query=query, filter=condition, k=k)


def top_times(table: str, queries: Queries, k: int = 10, condition: str = "") -> dict[str, float]:
    return {
        kind: db.mean_query(top(table, query_of(kind), k, condition), texts)
        for kind, texts in queries.items()
    }


def count_times(table: str, queries: Queries) -> dict[str, float]:
    return {
        kind: db.mean_query(COUNT.format(table=table, query=query_of(kind)), texts)
        for kind, texts in queries.items()
    }


def mean_top(corpus: Corpus) -> float:
    return mean(top_times(corpus.indexed().table, corpus.queries).values())


def fewer(queries: Queries, count: int) -> Queries:
    return {kind: texts[:: max(len(texts) // count, 1)] for kind, texts in queries.items()}


def beside_lucene(
    work: str, corpus: Corpus, task: str, times: dict[str, float], each_at_least: float = 0
) -> None:
    names = {kind: f"{task}_{kind}_us" for kind in times}
    for kind, seconds in times.items():
        report.speed(
            f"{work}: {kind}", seconds, "Lucene", corpus.lucene(names[kind]), each_at_least
        )
    report.speed(f"{work}: sum", sum(times.values()), "Lucene", corpus.lucene(*names.values()), 2)


def chinese(corpus: Corpus) -> None:
    keys = db.run(f"""
        SELECT array_agg(id) FROM (
            SELECT id, row_number() OVER (ORDER BY md5(id::text)) n FROM {corpus.table}) shuffled
        WHERE n <= 2500 GROUP BY n % 250""").split("\n")
    fetch = db.mean_query(f"SELECT body FROM {corpus.table} WHERE id = ANY (q::bigint[])", keys)
    counts = count_times(corpus.table, corpus.queries)
    for kind, seconds in top_times(corpus.table, corpus.queries).items():
        report.speed(f"top 10: {kind}", seconds, "Lucene", corpus.lucene(f"top10_{kind}_us"))
        if kind in ("han2", "han4"):
            report.cost(f"top 10: {kind}", seconds, "ten rows by key", fetch, 1.5)
        report.speed(f"count: {kind}", counts[kind], "Lucene", corpus.lucene(f"count_{kind}_us"))


def search(corpora: Corpora) -> None:
    corpus = corpora.main.indexed()
    times = top_times(corpus.table, corpus.queries)
    beside_lucene("top 10", corpus, "top10", times, 1)
    beside_lucene("count", corpus, "count", count_times(corpus.table, corpus.queries))

    usual = mean(times.values())
    deep = top_times(corpus.table, fewer(corpus.queries, 50), k=1000)
    report.cost("top 1,000", mean(deep.values()), "top 10", usual)
    words = " ".join(text for texts in corpus.queries.values() for text in texts).split()
    long = [" ".join(words[start : start + 10]) for start in range(0, len(words), 20)]
    for kind, seconds in top_times(corpus.table, {"all": long, "any": long}).items():
        report.cost(f"top 10 of ten words: {kind}", seconds, "top 10", usual)
    if corpora.chinese:
        chinese(corpora.chinese.indexed())


def filters(corpora: Corpora) -> None:
    corpus = corpora.main.indexed()
    queries = fewer(corpus.queries, 10)
    gin = corpus.derive("gin", "SELECT id, to_tsvector('simple', body) AS words FROM posts")
    db.run("CREATE INDEX ON gin USING gin (words)")
    for percent in (1, 10, 50):
        condition = f"AND id % 100 < {percent}"
        ours = sum(top_times(corpus.table, queries, condition=condition).values())
        theirs = 0.0
        for kind, texts in queries.items():
            query = f"(SELECT {GIN_QUERIES.get(kind, '''plainto_tsquery('simple', q)''')})"
            theirs += db.mean_query(
                GIN_TOP.format(table="gin", query=query, filter=condition), texts
            )
        report.speed(f"top 10 of {percent}% of the rows: sum", ours, "GIN, ts_rank", theirs, 10)
    gin.drop()


def first_query_seconds(sql: str) -> float:
    session = Session()
    session.run("SELECT 1")
    seconds = session.seconds(sql)
    session.close()
    return seconds


def clients(corpora: Corpora) -> None:
    corpus = corpora.main.first_rows("written", corpora.main.rows)
    prepared = mean_top(corpus)
    statements = [
        top(corpus.table, query_of(kind, literal(text))) + ";\n"
        for kind, texts in corpus.queries.items()
        for text in texts
    ]

    def read_for_a_while() -> float:
        return 1 / scripts_per_second(pgbench("".join(statements), 3)) / len(statements)

    alone = read_for_a_while()
    report.cost("top 10, unprepared, from pgbench", alone, "prepared, in the server", prepared)
    first = mean(map(first_query_seconds, statements[:: max(len(statements) // 20, 1)]))
    by_key = mean(first_query_seconds("SELECT body FROM written WHERE id = 1") for _ in range(20))
    report.cost("a connection's first query", first, "first fetch by key", by_key)

    writer = pgbench(
        f"\\set id random(1, {corpus.rows})\n"
        "UPDATE written SET body = body || ' ' WHERE id = :id;\n",
        4,
    )
    busy = read_for_a_while()
    work = f"pgbench beside {scripts_per_second(writer):.0f} updates a second"
    report.print_row(
        work, f"{1 / busy:.0f}/s", f"{1 / alone:.0f}/s alone", f"{alone / busy:.2f}x speed"
    )
    corpus.drop()


def features(corpora: Corpora) -> None:
    corpus = corpora.main
    usual = mean_top(corpus)
    snippets = mean(
        db.mean_query(
            top("posts", query_of(kind)).replace(
                "id,", f"invidx_snippet(body, {query_of(kind)}),", 1
            ),
            texts,
        )
        for kind, texts in corpus.queries.items()
    )
    report.cost("top 10 with ten snippets", snippets, "top 10", usual, 5)

    words = [text.split()[0] for texts in fewer(corpus.queries, 60).values() for text in texts]
    suggest = "SELECT * FROM invidx_suggest('posts', 'body', q)"
    completion = db.mean_query(suggest, [word[:3] for word in words])
    report.cost("a completion of three letters", completion, "top 10", usual, 5)
    typos = [word[0] + word[2:3] + word[1:2] + word[3:] + "~" for word in words]
    report.cost("top 10 of a typo", db.mean_query(top("posts", "q"), typos), "top 10", usual, 5)


def ndcg(ranked: list[str], relevant: set[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    found = sum(gain for gain, doc in zip(gains, ranked, strict=False) if doc in relevant)
    return found / sum(gains[: len(relevant)])


def mean_ndcg(documents: Path) -> float:
    load_table("judged", documents)
    db.run("""
        SET client_min_messages = warning;
        UPDATE judged SET body = concat_ws(' ', title, body);
        CREATE INDEX ON judged USING invidx (body) WITH (analyzer = 'english, stopwords')""")
    relevant: dict[str, set[str]] = {}
    for number, doc, grade in read_tsv(documents.with_suffix(".qrels.tsv")):
        if int(grade) > 0:
            relevant.setdefault(number, set()).add(doc)
    scores = []
    for number, text in read_tsv(documents.with_suffix(".queries.tsv")):
        if number in relevant:
            hits = db.run(top("judged", f"invidx_query({literal(text)}, 'any')"))
            scores.append(ndcg([hit.split("|")[0] for hit in hits.split("\n")], relevant[number]))
    db.run("DROP TABLE judged")
    return mean(scores)


def relevance(_: Corpora) -> None:
    folder = os.environ.get("RELEVANCE")
    if not folder:
        return report.print_row("(RELEVANCE is not set)")
    for documents in sorted(Path(folder).glob("*.csv")):
        work, ours = f"nDCG@10 on {documents.stem}", round(mean_ndcg(documents), 3)
        if target := NDCG_TARGETS.get(documents.stem):
            report.fact(work, f"{ours:.3f}", f">= {target}", ours >= target)
        else:
            report.print_row(work, f"{ours:.3f}")
