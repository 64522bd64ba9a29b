"""Work on one text, with no index, beside PostgreSQL's own text search."""

from itertools import product

import report
from corpus import Corpora, Corpus
from server import db, literal

TOTAL_CHARS = 400_000
SIZES = (100, 50_000)
GROWTH = 64

VECTOR = "to_tsvector('{config}', body)"
TSQUERY = "plainto_tsquery('{config}', {words})"
QUERY = "invidx_query({words}, analyzer => '{analyzer}')"

# Ours, the peer's name, and the peer's.
WORK = {
    "invidx_tokenize": (
        "(SELECT count(*) FROM invidx_tokenize(body, '{analyzer}'))",
        "to_tsvector",
        f"(SELECT count(*) FROM unnest({VECTOR}))",
    ),
    "invidx_words": (
        "(SELECT count(*) FROM invidx_words(body, '{analyzer}'))",
        "to_tsvector",
        f"(SELECT count(*) FROM unnest({VECTOR}))",
    ),
    "@@@": (f"body @@@ {QUERY}", "to_tsvector, @@", f"{VECTOR} @@ {TSQUERY}"),
    "invidx_highlight": (
        f"invidx_highlight(body, {QUERY})",
        "ts_headline",
        f"ts_headline('{{config}}', body, {TSQUERY}, 'HighlightAll=true')",
    ),
    "invidx_snippet": (
        f"invidx_snippet(body, {QUERY})",
        "ts_headline",
        f"ts_headline('{{config}}', body, {TSQUERY})",
    ),
}


def cut_texts(corpus: Corpus) -> None:
    """Makes a table of each size from the same characters, and one of a far longer text."""
    db.run(f"""
        CREATE TEMP TABLE whole AS SELECT left(string_agg(body, ' '), {TOTAL_CHARS}) AS body
        FROM (SELECT body FROM {corpus.table} ORDER BY id LIMIT {TOTAL_CHARS // 20}) first""")
    for size in SIZES:
        db.run(f"""
            CREATE TEMP TABLE texts_{size} (body text);
            ALTER TABLE texts_{size} ALTER body SET STORAGE EXTERNAL;
            INSERT INTO texts_{size} SELECT string_agg(letter, '' ORDER BY place)
            FROM whole, string_to_table(body, NULL) WITH ORDINALITY letters (letter, place)
            GROUP BY (place - 1) / {size}""")
    db.run(f"""
        CREATE TEMP TABLE texts_huge (LIKE texts_{size} INCLUDING STORAGE);
        INSERT INTO texts_huge SELECT repeat(body, {GROWTH}) FROM whole""")


def compare(corpus: Corpus, name: str, analyzers: dict[str, str]) -> None:
    cut_texts(corpus)
    common = db.run("""
        SELECT string_agg(word, ' ') FROM (
            SELECT word FROM whole, invidx_words(body) WHERE octet_length(word) > 5
            ORDER BY count DESC, word LIMIT 2) commonest""")
    for (analyzer, config), (work, (ours, peer, theirs)) in product(
        analyzers.items(), WORK.items()
    ):
        names = {"analyzer": analyzer, "config": config, "words": literal(common)}

        def seconds(expression: str, size: int | str, names: dict[str, str] = names) -> float:
            return db.best_seconds(f"SELECT count({expression.format(**names)}) FROM texts_{size}")

        title = f"{work}, {analyzer}, {name}"
        for size in SIZES:
            usual = seconds(ours, size)
            report.speed(f"{title}, {size:,}", usual, peer, seconds(theirs, size), 1)
        report.cost(f"{title}, huge", seconds(ours, "huge") / GROWTH, "in pieces", usual, 2)
    db.run(f"DROP TABLE whole, texts_huge, {', '.join(f'texts_{n}' for n in SIZES)}")


def texts(corpora: Corpora) -> None:
    report.print_row(f"({TOTAL_CHARS:,} characters, as texts of the length given)")
    compare(corpora.main, "main", {"standard": "simple", "english": "english"})
    if corpora.chinese:
        compare(corpora.chinese, "Chinese", {"standard": "simple"})
