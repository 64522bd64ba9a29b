"""A connection to the benchmark's server, and ways to time statements on it."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

END = "-- end of output --"
ROUNDS = 5
QUERIES_SECONDS = 3
STATEMENT_SECONDS = 15


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def scratch_file(suffix: str) -> Path:
    """A name in the server's temporary directory, which is removed with it."""
    return Path(tempfile.mkdtemp()) / f"file{suffix}"


class Session:
    """One psql process, started at first use, so that caches stay warm between statements."""

    def __init__(self) -> None:
        self.psql: subprocess.Popen[str] | None = None

    def run(self, sql: str) -> str:
        self.psql = self.psql or subprocess.Popen(
            ["psql", "-XAtq", "-vON_ERROR_STOP=1", "client_encoding=UTF8"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        assert self.psql.stdin and self.psql.stdout
        print(f"{sql};\n\\echo '{END}'", file=self.psql.stdin, flush=True)
        lines: list[str] = []
        for line in self.psql.stdout:
            if line.rstrip() == END:
                return "".join(lines).rstrip("\n")
            lines.append(line)
        sys.exit(f"this statement failed: {sql[:300]}")

    def close(self) -> None:
        if self.psql:
            self.psql.communicate()
        self.psql = None

    def number(self, sql: str) -> float:
        return float(self.run(sql))

    def seconds(self, sql: str) -> float:
        start = time.perf_counter()
        self.run(sql)
        return time.perf_counter() - start

    def best_seconds(self, sql: str, before: str = "") -> float:
        """The best of five runs, or of as many as it takes to fill fifteen seconds."""
        times: list[float] = []
        while len(times) < ROUNDS and sum(times) < STATEMENT_SECONDS:
            self.run(before)
            times.append(self.seconds(sql))
        return min(times)

    def mean_query(self, select: str, queries: list[str]) -> float:
        """Mean seconds of a prepared SELECT with each query as its parameter q, in the server."""
        self.run(f"""
            CREATE OR REPLACE FUNCTION pg_temp.each_query(queries text[]) RETURNS float8
            LANGUAGE plpgsql AS $body$
            DECLARE
                start timestamptz := clock_timestamp();
                q text;
            BEGIN
                FOREACH q IN ARRAY queries LOOP
                    PERFORM {select.removeprefix("SELECT")};
                END LOOP;
                RETURN extract(epoch FROM clock_timestamp() - start);
            END $body$""")
        call = f"SELECT pg_temp.each_query(ARRAY[{','.join(map(literal, queries))}])"
        self.run(call)
        times: list[float] = []
        while len(times) < ROUNDS and sum(times) < QUERIES_SECONDS:
            times.append(self.number(call))
        return min(times) / len(queries)


db = Session()


def pgbench(script: str, seconds: int) -> subprocess.Popen[str]:
    path = scratch_file(".sql")
    path.write_text(script, encoding="utf-8")
    command = ["pgbench", "--no-vacuum", f"--time={seconds}", f"--file={path}"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def scripts_per_second(process: subprocess.Popen[str]) -> float:
    found = re.search(r"tps = ([\d.]+)", process.communicate()[0])
    if process.returncode != 0 or not found:
        sys.exit("pgbench failed")
    return float(found[1])
