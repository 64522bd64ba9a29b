"""usage: make bench CORPUS=path [VARIABLE=value]...

CORPUS     a CSV file (or .csv.xz) with a column named body, or a folder of text files
QUERIES    lines of "kind<TAB>words", the kinds being term, all, any and phrase. The default is
           NAME.queries.tsv beside the corpus, or else queries cut from its rows
LUCENE     a program that takes DOCS.tsv and QUERIES.tsv and prints "name<TAB>value" lines:
           build_s, size_mb, top10_KIND_us and count_KIND_us
CHINESE    a Chinese corpus; its kinds of query are han1, han2 and han4
LOGS       a corpus of log lines, with a column named file
RELEVANCE  a folder of NAME.csv (id, title, body), NAME.queries.tsv and NAME.qrels.tsv
SECTIONS   which to run; all but "scale" by default, and "all" includes it:
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import analyzing
import building
import functions
import report
import scaling
import searching
import sharding
import writing
from corpus import Corpora
from server import db

SECTIONS: dict[str, Callable[[Corpora], None]] = {
    "postings": building.postings,
    "index": building.index,
    "lookup": building.lookup,
    "functions": functions.functions,
    "growth": functions.growth,
    "search": searching.search,
    "filters": searching.filters,
    "clients": searching.clients,
    "features": searching.features,
    "relevance": searching.relevance,
    "texts": analyzing.texts,
    "inserts": writing.inserts,
    "updates": writing.updates,
    "load": writing.load,
    "parallel": scaling.parallel,
    "partitions": scaling.partitions,
    "shards": sharding.shards,
    "scale": scaling.scale,
}


def chosen_sections() -> list[str]:
    names = os.environ.get("SECTIONS", "").replace(",", " ").split()
    if names == ["all"]:
        return list(SECTIONS)
    return names or [name for name in SECTIONS if name != "scale"]


def check_arguments() -> None:
    if not os.environ.get("CORPUS") or not set(chosen_sections()) <= set(SECTIONS):
        sys.exit(f"{__doc__}           {' '.join(SECTIONS)}")
    for name in ("CORPUS", "QUERIES", "LUCENE", "CHINESE", "LOGS", "RELEVANCE"):
        if not Path(os.environ.get(name, "")).exists():
            sys.exit(f"{name} does not exist: {os.environ[name]}")


def main() -> None:
    check_arguments()
    if "--check" in sys.argv:
        return
    db.run("CREATE EXTENSION invidx")
    corpora = Corpora()
    print(f"PostgreSQL {db.run('SHOW server_version')}; {corpora.main.describe()}")
    for name in chosen_sections():
        report.heading(name)
        SECTIONS[name](corpora)
    report.summary()


if __name__ == "__main__":
    main()
