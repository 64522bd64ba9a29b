"""Each function of the two stages beside its fastest peer, on texts of several shapes."""

import report
from corpus import Corpora, Corpus
from server import db, literal, scratch_file

SAMPLE_BYTES = 1_000_000

# How plain SQL cuts "body" into words "w".
SPLIT = "string_to_table(lower(body), ' ') w"
SPLIT_PAIRS = "generate_series(1, length(body) - 1) place, substr(body, place, 2) w"

COUNTS = """(SELECT w COLLATE "C" w, id, count(*) n FROM {table}, {split} GROUP BY 1, 2) c"""
POSTINGS = f"""(SELECT w, string_agg(id || '-->' || n, E'\\t' ORDER BY id) p, count(*) docs, sum(n)
                FROM {COUNTS} GROUP BY w) p"""
SPLIT_ITEMS = (
    "string_to_table({items}, E'\\t') item, split_part(item, '-->', 1) doc,"
    " CAST(nullif(split_part(item, '-->', 2), '') AS bigint) n"
)

# Our statement, and those of its peers. Every row is made, and none is sent.
CASES = {
    "invidx_tokenize": (
        "SELECT w.* FROM {table}, invidx_tokenize(body) w",
        {"plain SQL": "SELECT w FROM {table}, {split}"},
    ),
    "invidx_words": (
        "SELECT w.* FROM {table}, invidx_words(body) w",
        {
            "to_tsvector": "SELECT w.* FROM {table}, unnest(to_tsvector('simple', body)) w",
            "plain SQL": f"SELECT * FROM {COUNTS}",
        },
    ),
    "invidx_counts": (
        "SELECT * FROM invidx_counts('{table}', 'body')",
        {"plain SQL": f"SELECT * FROM {COUNTS} ORDER BY w, id"},
    ),
    "the counts view": ("TABLE {table}_body_counts", {"plain SQL": f"SELECT * FROM {COUNTS}"}),
    "invidx_build": (
        "SELECT * FROM invidx_build('{table}', 'body')",
        {"plain SQL": f"SELECT * FROM {POSTINGS}"},
    ),
    "the postings view": (
        "TABLE {table}_body_postings",
        {"plain SQL": f"SELECT * FROM {POSTINGS}"},
    ),
    "invidx_export": (
        "SELECT * FROM invidx_export('{table}', 'body')",
        {"plain SQL": f"SELECT w || E'\\t' || p || E'\\t' FROM {POSTINGS}"},
    ),
    "invidx_vocabulary": (
        "SELECT * FROM invidx_vocabulary('{table}', 'body')",
        {
            "ts_stat": "SELECT * FROM ts_stat($$SELECT to_tsvector('simple', body) FROM {table}$$)",
            "plain SQL": f"SELECT w, count(*), sum(n) FROM {COUNTS} GROUP BY w",
        },
    ),
    "invidx_tfidf": (
        "SELECT * FROM invidx_tfidf('{table}', 'body')",
        {
            "plain SQL": f"""
                SELECT *, n / (sum(n::float8) OVER (PARTITION BY id)) *
                    log((SELECT count(*) FROM {{table}})::float8 / count(*) OVER (PARTITION BY w))
                FROM {COUNTS}"""
        },
    ),
    "invidx_agg": (
        "SELECT invidx_agg(doc, count) FROM {table}_counted GROUP BY word",
        {
            "string_agg": """SELECT string_agg(doc || '-->' || count, E'\\t' ORDER BY doc)
                             FROM {table}_counted GROUP BY word"""
        },
    ),
    "invidx_unnest": (
        "SELECT u.* FROM {table}_built, invidx_unnest(postings) u",
        {"plain SQL": "SELECT doc, n FROM {table}_built, " + SPLIT_ITEMS.format(items="postings")},
    ),
    "invidx_parse": (
        "SELECT p.* FROM {table}_built, invidx_parse(line) p",
        {"plain SQL": "SELECT doc, n FROM {table}_built, " + SPLIT_ITEMS.format(items="line")},
    ),
    "invidx_read_files": (
        "SELECT * FROM invidx_read_files({folder})",
        {
            "pg_read_file": """
                SELECT * FROM pg_ls_dir({folder}) file,
                    string_to_table(pg_read_file({folder} || '/' || file), E'\\n')
                        WITH ORDINALITY"""
        },
    ),
}


def prepare(corpus: Corpus, split: str) -> dict[str, str]:
    """Makes what the statements read, and returns the values of their fields."""
    table = corpus.table
    file = scratch_file(".txt")
    file.parent.chmod(0o755)
    db.run(f"""
        SELECT invidx_create_views('{table}', 'body');
        CREATE TABLE {table}_counted AS
        SELECT word COLLATE "C", doc, count FROM {table}_body_counts;
        CREATE TABLE {table}_built AS
        SELECT postings, word || E'\\t' || postings AS line FROM invidx_build('{table}', 'body');
        VACUUM (FREEZE, ANALYZE) {table}_counted, {table}_built;
        COPY (SELECT body FROM {table}) TO STDOUT (FORMAT csv) \\g {literal(str(file))}\n""")
    return {"table": table, "split": split, "folder": literal(str(file.parent))}


def drop(corpus: Corpus) -> None:
    db.run(f"DROP TABLE {corpus.table}_counted, {corpus.table}_built")
    corpus.drop()


def seconds(statement: str, fields: dict[str, str], repeats: int = 1) -> float:
    return db.mean_query(f"SELECT * FROM ({statement.format(**fields)} OFFSET 0) s", [""] * repeats)


def sample(corpus: Corpus, size: int, body: str = "body") -> str:
    return f"""SELECT id, body FROM (
                   SELECT id, {body} AS body, sum(octet_length({body})) OVER (ORDER BY id) AS size
                   FROM {corpus.table}) s WHERE size <= {size}"""


def joined(rows: str, texts: int) -> str:
    return f"""SELECT id % {texts} AS id, string_agg(body, E'\\n' ORDER BY id) AS body
               FROM ({rows}) s GROUP BY 1"""


def beside_peers(shape: str, corpus: Corpus, split: str = SPLIT, repeats: int = 1) -> None:
    fields = prepare(corpus, split)
    for work, (ours, peers) in CASES.items():
        # PostgreSQL's parser finds no words inside Chinese text.
        theirs, peer = min(
            (seconds(statement, fields, repeats), peer)
            for peer, statement in peers.items()
            if split == SPLIT or "to_tsvector" not in statement
        )
        report.speed(f"{work}, {shape}", seconds(ours, fields, repeats), peer, theirs, 1)
    drop(corpus)


def functions(corpora: Corpora) -> None:
    main, chinese = corpora.main, corpora.chinese
    beside_peers("ten rows", main.first_rows("shape", 10), repeats=20)
    shapes = {
        "many rows": sample(main, SAMPLE_BYTES),
        "short texts": sample(main, SAMPLE_BYTES // 2, "left(body, 30)"),
        "long texts": joined(sample(main, SAMPLE_BYTES), 3),
    }
    for shape, rows in shapes.items():
        beside_peers(shape, main.derive("shape", rows))
    if chinese:
        beside_peers("ten Chinese rows", chinese.first_rows("shape", 10), SPLIT_PAIRS, 20)
        beside_peers("Chinese", chinese.derive("shape", sample(chinese, SAMPLE_BYTES)), SPLIT_PAIRS)


def seconds_of_each(corpus: Corpus) -> dict[str, float]:
    fields = prepare(corpus, SPLIT)
    times = {work: seconds(ours, fields) for work, (ours, _) in CASES.items()}
    drop(corpus)
    return times


def growth(corpora: Corpora) -> None:
    """Twice the proportional time leaves room for the caches that a larger input outgrows."""
    for corpus, size in ((corpora.main, 3 * SAMPLE_BYTES), (corpora.chinese, SAMPLE_BYTES)):
        if not corpus:
            continue
        language = " Chinese" if corpus is corpora.chinese else ""
        rows = [sample(corpus, size), sample(corpus, 10 * size)]
        for shape, selects in {"rows": rows, "text": [joined(each, 1) for each in rows]}.items():
            once, tenfold = (seconds_of_each(corpus.derive("shape", each)) for each in selects)
            for work in CASES:
                name = f"{work}, 10x the{language} {shape}"
                report.cost(name, tenfold[work], "once", once[work], 20)
