"""A local STAC API that also serves files by range, and fails as real ones do."""

import json
import multiprocessing
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "sig=local-secret"


@dataclass
class Catalogue:
    folder: Path  # served at /files/, at /signed/ with the token, and at /eodata/ with S3 keys
    items: list = field(default_factory=list)
    collections: tuple = ("sentinel-2-l2a",)
    method: str = "GET"  # of the search and its next links
    page_sizes: tuple = (2, 0, 1)  # in turn, whatever limit was asked for
    failures: dict = field(default_factory=dict)  # path: statuses of its first GETs or POSTs
    url: str = ""

    def requests(self):
        lines = (self.folder / "requests.log").read_text().splitlines()
        return [json.loads(line) for line in lines]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        catalogue, address = self.server.catalogue, urlsplit(self.path)
        path, query = address.path, dict(parse_qsl(address.query))
        if self.command == "POST":
            query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = {"method": self.command, "path": path, "query": query}
        with (catalogue.folder / "requests.log").open("a") as log:
            print(json.dumps(seen | {"range": self.headers["Range"]}), file=log)
        if self.command != "HEAD" and catalogue.failures.get(path):
            self._send(catalogue.failures[path].pop(0), b"try later", {"Retry-After": "0"})
        elif path == "/":
            search = {"rel": "search", "href": f"{catalogue.url}/search"}
            links = [search | {"method": catalogue.method}, {"rel": "data", "href": "collections"}]
            self._json({"type": "Catalog", "stac_version": "1.0.0", "id": "local", "links": links})
        elif path == "/collections":
            self._json({"collections": [{"id": name} for name in catalogue.collections]})
        elif path == "/search":
            self._search(catalogue, query)
        elif path == "/token":
            self._json({"token": TOKEN, "msft:expiry": "2999-01-01T00:00:00Z"})
        else:
            self._file(catalogue.folder, address)

    do_POST = do_HEAD = do_GET

    def _search(self, catalogue, query):
        if self.command != catalogue.method or "bbox" not in query:
            return self._send(400, b"bad search")
        wanted = query["collections"]
        wanted = wanted.split(",") if isinstance(wanted, str) else wanted
        items = [item for item in catalogue.items if item["collection"] in wanted]
        page, first = int(query.get("page", 0)), int(query.get("first", 0))
        last = first + catalogue.page_sizes[page % len(catalogue.page_sizes)]
        onward, href = {"page": page + 1, "first": last}, f"{catalogue.url}/search"
        link = {"href": href, "method": "POST", "body": onward, "merge": True}
        if catalogue.method == "GET":
            link = {"href": f"{href}?{urlencode(query | onward)}"}
        links = [link | {"rel": "next"}] if last < len(items) else []
        self._json({"type": "FeatureCollection", "features": items[first:last], "links": links})

    def _file(self, folder, address):
        area, _, name = address.path[1:].partition("/")
        has_keys = self.headers.get("Authorization", "").startswith("AWS4-HMAC-SHA256")
        if not {"files": True, "signed": address.query == TOKEN, "eodata": has_keys}.get(area):
            return self._send(403, b"forbidden")
        if not (folder / name).is_file():
            return self._send(404, b"not found")
        content = (folder / name).read_bytes()
        if not self.headers["Range"]:
            return self._send(200, content, {"Accept-Ranges": "bytes"})
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        part = content[first : last + 1]
        span = f"bytes {first}-{first + len(part) - 1}/{len(content)}"
        self._send(206, part, {"Content-Range": span})

    def _json(self, document):
        self._send(200, json.dumps(document).encode(), {"Content-Type": "application/json"})

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def _run(catalogue, pipe):
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    catalogue.url = f"http://127.0.0.1:{server.server_port}"
    server.catalogue = catalogue
    pipe.send(catalogue.url)
    server.serve_forever()


@contextmanager
def serving(catalogue):
    """In a process of its own, since GDAL may hold Python's lock while it waits for a reply."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_run, args=(catalogue, theirs), daemon=True)
    process.start()
    try:
        catalogue.url = ours.recv()
        yield catalogue
    finally:
        process.kill()
        process.join()
