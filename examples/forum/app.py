"""A search page on psycopg. Each address runs one function of search.sql and returns its JSON.

usage: app.py [PORT]    libpq's environment, such as PGDATABASE, names the database
"""

import contextlib
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import psycopg

FILES = {"/": ("index.html", "text/html"), "/page.js": ("page.js", "text/javascript")}
QUERIES = {
    "/search": "SELECT forum_search(%(q)s, %(board)s, %(page)s)::text",
    "/similar": "SELECT forum_similar(%(like)s, %(board)s, %(page)s)::text",
    "/complete": "SELECT forum_complete(%(q)s)::text",
    "/postings": "SELECT forum_postings(%(q)s)::text",
}
DEFAULTS = {"q": "", "like": "0", "board": "", "page": "1"}

database = psycopg.connect(autocommit=True, client_encoding="UTF8")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        # Another site could point its own name at this machine, and read the posts.
        if self.headers.get("Host", "").split(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(403)
        elif url.path in FILES:
            name, kind = FILES[url.path]
            self.reply(200, kind, Path(__file__).with_name(name).read_text(encoding="utf-8"))
        elif url.path in QUERIES:
            self.answer(QUERIES[url.path], DEFAULTS | dict(parse_qsl(url.query)))
        else:
            self.send_error(404)

    def answer(self, sql: str, parameters: dict[str, str]) -> None:
        try:
            (result,) = database.execute(sql, parameters).fetchone()
        except psycopg.Error as error:
            self.reply(400, "text/plain", error.diag.message_primary or str(error))
        else:
            self.reply(200, "application/json", result or "null")

    def reply(self, status: int, kind: str, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 0), Handler)
print(f"Open http://127.0.0.1:{server.server_port}/ and press Ctrl-C to stop.", flush=True)
with contextlib.suppress(KeyboardInterrupt):
    server.serve_forever()
