"""Making postings and indexes, and looking up one word."""

import re
import threading
from pathlib import Path

import report
from corpus import Corpora, Corpus
from server import Session, db, literal

PLAIN_SQL = """
    SELECT sum(octet_length(postings)) FROM (
        SELECT string_agg(id || '-->' || n, E'\\t' ORDER BY id) postings FROM (
            SELECT w COLLATE "C" w, id, count(*) n
            FROM {table}, string_to_table(lower(body), ' ') w GROUP BY 1, 2) s
        GROUP BY w) p"""


def postings_view(corpus: Corpus) -> str:
    db.run(f"SELECT invidx_create_views('{corpus.table}', 'body')")
    return f"{corpus.table}_body_postings"


def private_memory(pid: str) -> int:
    found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) * 1024


def memory_growth(setting: str, sql: str) -> int:
    """The most private memory that a new connection gains during a statement, by sampling."""
    session = Session()
    pid = session.run(f"{setting}; SELECT pg_backend_pid() FROM invidx_words('loaded')")
    start = peak = private_memory(pid)
    statement = threading.Thread(target=session.run, args=[sql])
    statement.start()
    while statement.is_alive():
        peak = max(peak, private_memory(pid))
        statement.join(0.002)
    session.close()
    return peak - start


def little_memory(corpus: Corpus, usual_seconds: float) -> None:
    setting = "SET maintenance_work_mem = '16MB'"
    digest = f"SELECT sum(hashtext(b::text)) FROM invidx_build('{corpus.table}', 'body') b"
    expected = db.run(digest)
    db.run(setting)
    report.cost("invidx_build in 16 MB", corpus.build_seconds(), "in 256 MB", usual_seconds, 2)
    same = db.run(digest) == expected
    db.run("RESET maintenance_work_mem")
    report.fact("  its rows", "same" if same else "differ", "same", same)

    # In FROM, PostgreSQL itself would hold up to work_mem of the result.
    growth = memory_growth(f"{setting}; SET work_mem = '64kB'", corpus.build())
    largest = db.number(
        f"SELECT max(octet_length(postings)) FROM invidx_build('{corpus.table}', 'body')"
    )
    limit = 16 * 2**20 + largest
    report.cost("  its memory", growth, "with the largest value", limit, 1, report.megabytes)


def other_texts(corpora: Corpora, seconds_per_word: float) -> None:
    keyed = corpora.main.derive("keyed", "SELECT md5(id::text) AS id, body FROM posts")
    cases = [
        ("text keys", keyed, ""),
        ("Chinese", corpora.chinese, ""),
        ("logs", corpora.logs, ""),
        ("logs by file", corpora.logs, ", doc => 'file'"),
    ]
    for name, corpus, arguments in cases:
        if corpus:
            ours = corpus.build_seconds(arguments) / corpus.vocabulary[1]
            work = f"invidx_build, a million words of {name}"
            report.speed(work, ours * 1e6, "main corpus", seconds_per_word * 1e6, 0.5)
    keyed.drop()


def postings(corpora: Corpora) -> None:
    seconds = {}
    for size, corpus in corpora.both_sizes().items():
        baseline = db.best_seconds(PLAIN_SQL.format(table=corpus.table))
        seconds[corpus] = corpus.build_seconds()
        report.speed(f"invidx_build{size}", seconds[corpus], "plain SQL", baseline, 20)
        view = db.best_seconds(f"SELECT sum(octet_length(postings)) FROM {postings_view(corpus)}")
        report.speed(f"the postings view{size}", view, "plain SQL", baseline, 5)
    other_texts(corpora, seconds[corpora.main] / corpora.main.vocabulary[1])
    little_memory(corpora.main, seconds[corpora.main])


def index(corpora: Corpora) -> None:
    english = corpora.main.index_seconds("english")
    for name, corpus in (corpora.both_sizes() | {", Chinese": corpora.chinese}).items():
        if not corpus:
            continue
        seconds = corpus.index_seconds()
        report.speed(f"CREATE INDEX{name}", seconds, "Lucene", corpus.lucene("build_s"), 4)
        size, theirs = corpus.index_size(), corpus.lucene("size_mb")
        at_most = 0 if corpus is corpora.chinese else 1.15
        report.cost(f"index size{name}", size, "Lucene", theirs, at_most, report.megabytes)
        if corpus is corpora.main:
            report.cost("CREATE INDEX with english", english, "standard", seconds, 1.3)


def lookup(corpora: Corpora) -> None:
    small = corpora.main.first_rows("small", 20000)
    for size, corpus in {"": corpora.main, ", 20,000 rows": small}.items():
        full = corpus.build_seconds()
        words = db.run(f"""SELECT word FROM invidx_vocabulary('{corpus.table}', 'body')
                           ORDER BY abs(docs - 5), md5(word) LIMIT 100""").split("\n")
        corpus.indexed()
        function = f"invidx_build({literal(corpus.table)}, 'body')"
        for name, source in {"view": postings_view(corpus), "invidx_build": function}.items():
            ours = db.mean_query(f"SELECT postings FROM {source} WHERE word = q", words)
            report.speed(f"a rare word from {name}{size}", ours, "full build", full, 500)
    small.drop()
