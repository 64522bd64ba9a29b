"""The tables and queries that are measured, each made when it is first needed."""

import lzma
import os
import random
import shutil
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from server import db, literal, scratch_file

Queries = dict[str, list[str]]

QUERIES_OF_A_KIND = 250


def read_tsv(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n") if line]


def unpacked(path: Path) -> Path:
    if path.suffix != ".xz":
        return path
    plain = scratch_file(".csv")
    with lzma.open(path) as packed, plain.open("wb") as output:
        shutil.copyfileobj(packed, output)
    return plain


def load_table(table: str, path: Path) -> None:
    lines = ["--lines"] if path.is_dir() else []
    if subprocess.run(["invidx", "load", "--quiet", *lines, "--", table, path]).returncode != 0:
        sys.exit(f"could not load {path}")


def vacuum(table: str) -> None:
    """No page becomes all-visible until its rows' commit has reached the disk."""
    db.run(f"CHECKPOINT; VACUUM (FREEZE, ANALYZE) {table}")


class Corpus:
    """A table with an integer id and a body."""

    def __init__(self, table: str, queries_from: "Path | Corpus | None" = None) -> None:
        self.table = table
        self.index = f"{table}_index"
        self.queries_from = queries_from
        vacuum(table)

    def derive(self, table: str, select: str) -> "Corpus":
        """A new table, to be searched with the same queries."""
        db.run(f"CREATE TABLE {table} AS {select}; ALTER TABLE {table} ADD PRIMARY KEY (id)")
        return Corpus(table, self)

    def first_rows(self, table: str, rows: int) -> "Corpus":
        return self.derive(table, f"SELECT * FROM {self.table} ORDER BY id LIMIT {rows}")

    def drop(self) -> None:
        db.run(f"SET client_min_messages = warning; DROP TABLE {self.table} CASCADE")

    @cached_property
    def rows(self) -> int:
        return int(db.run(f"SELECT count(*) FROM {self.table}"))

    def describe(self) -> str:
        size = db.number(f"SELECT sum(octet_length(body)) FROM {self.table}")
        return f"{self.rows} rows, {size / 1e6:.1f} MB of text"

    def create_index(self, analyzer: str = "standard") -> str:
        return f"""CREATE INDEX IF NOT EXISTS {self.index} ON {self.table} USING invidx (body)
                   WITH (analyzer = '{analyzer}')"""

    def drop_index(self) -> str:
        return f"SET client_min_messages = warning; DROP INDEX IF EXISTS {self.index}"

    def indexed(self) -> "Corpus":
        db.run(f"SET client_min_messages = warning; {self.create_index()}")
        return self

    def index_seconds(self, analyzer: str = "standard") -> float:
        seconds = db.best_seconds(self.create_index(analyzer), before=self.drop_index())
        if analyzer != "standard":
            db.run(self.drop_index())
        return seconds

    def index_size(self) -> float:
        return db.number(f"SELECT pg_relation_size('{self.index}')")

    def build(self, arguments: str = "") -> str:
        return f"""SELECT sum(octet_length(postings))
                   FROM invidx_build('{self.table}', 'body' {arguments})"""

    def build_seconds(self, arguments: str = "") -> float:
        """The time to produce every posting string, with no index to help."""
        return db.best_seconds(self.build(arguments), before=self.drop_index())

    @cached_property
    def vocabulary(self) -> tuple[int, int]:
        """How many distinct words there are, and how many in all."""
        sql = f"SELECT count(*), sum(total) FROM invidx_vocabulary('{self.table}', 'body')"
        distinct, total = db.run(sql).split("|")
        return int(distinct), int(total)

    @cached_property
    def queries(self) -> Queries:
        if isinstance(self.queries_from, Corpus):
            return self.queries_from.queries
        if not self.queries_from:
            return self.cut_queries()
        queries: Queries = {}
        for kind, text in read_tsv(self.queries_from):
            queries.setdefault(kind, []).append(text)
        return queries

    def cut_queries(self) -> Queries:
        chance = random.Random(1)
        texts = db.run(f"""
            SELECT (SELECT string_agg(word, ' ' ORDER BY pos) FROM invidx_tokenize(left(body, 999)))
            FROM (SELECT body FROM {self.table} ORDER BY md5(id::text) LIMIT 2000) sample""")
        rows = [words for line in texts.split("\n") if len(words := line.split()) >= 3]
        if not rows:
            sys.exit("the corpus has too few words to cut queries from: set QUERIES")

        def cut(length: int) -> str:
            words = chance.choice(rows)
            start = chance.randrange(len(words) - length + 1)
            return " ".join(words[start : start + length])

        lengths = {"term": 1, "all": 3, "any": 3, "phrase": 2}
        return {kind: [cut(n) for _ in range(QUERIES_OF_A_KIND)] for kind, n in lengths.items()}

    @cached_property
    def lucene_results(self) -> dict[str, float]:
        program = os.environ.get("LUCENE")
        if not program:
            return {}
        docs, queries = scratch_file(".tsv"), scratch_file(".tsv")
        select = f"SELECT id, coalesce(body, '') FROM {self.table}"
        db.run(f"COPY ({select}) TO STDOUT \\g {literal(str(docs))}\n")
        lines = (f"{kind}\t{text}\n" for kind, texts in self.queries.items() for text in texts)
        queries.write_text("".join(lines), encoding="utf-8")
        # The peer lives in the user's own temporary directory, and holds the corpus twice.
        environment = os.environ | {"TMPDIR": os.environ["USER_TMPDIR"]}
        if docs.stat().st_size > 1e9:
            environment["_JAVA_OPTIONS"] = f"-Xmx{docs.stat().st_size * 4 >> 20}m"
        peer = subprocess.run(
            [Path(program).absolute(), docs, queries],
            env=environment,
            capture_output=True,
            text=True,
        )
        docs.unlink()
        if peer.returncode != 0:
            sys.exit(f"{program} failed:\n{peer.stderr}")
        return {name: float(value) for name, value in map(str.split, peer.stdout.splitlines())}

    def lucene(self, *names: str) -> float | None:
        """The sum of some of Lucene's results, in seconds or bytes."""
        scales = {"s": 1, "us": 1e-6, "mb": 1e6}
        if not all(name in self.lucene_results for name in names):
            return None
        return sum(self.lucene_results[name] * scales[name.split("_")[-1]] for name in names)


class Corpora:
    def __init__(self) -> None:
        self.path = unpacked(Path(os.environ["CORPUS"]))
        load_table("posts", self.path)
        given = os.environ.get("QUERIES")
        self.main = Corpus("posts", Path(given) if given else self.queries_beside("CORPUS"))

    @staticmethod
    def queries_beside(variable: str) -> Path | None:
        corpus = Path(os.environ[variable]).absolute()
        path = corpus.with_name(corpus.name.split(".")[0] + ".queries.tsv")
        return path if path.exists() else None

    def optional(self, variable: str) -> Corpus | None:
        if not os.environ.get(variable):
            return None
        load_table(variable.lower(), unpacked(Path(os.environ[variable])))
        return Corpus(variable.lower(), self.queries_beside(variable))

    @cached_property
    def tenth(self) -> Corpus:
        return self.main.first_rows("tenth", max(self.main.rows // 10, 1))

    @cached_property
    def chinese(self) -> Corpus | None:
        return self.optional("CHINESE")

    @cached_property
    def logs(self) -> Corpus | None:
        return self.optional("LOGS")

    def both_sizes(self) -> dict[str, Corpus]:
        return {"": self.main, ", a tenth": self.tenth}
