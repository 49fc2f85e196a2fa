"""A local context broker that follows Orion's manual and the NGSI-LD specification."""

import json
import re
import threading
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from rest_framework.test import APIClient

FORBIDDEN = re.compile("[<>\"'=;()]")
MAX_BYTES = 1_048_576


def leaves(value):
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [leaf for each in inner for leaf in leaves(each)]
    return [value]


class Orion:
    def __init__(self):
        self.url = None
        self.down = False
        self.refusing = False  # NGSI-LD batches, with 207
        self.subscriptions = {}  # by id: (tenant, body)
        self.entities = {}  # by (tenant, id): (entity, when modified)
        self.batches = []

    def put(self, entity, tenant=""):
        """As when the notification fails: it is not sent again."""
        self.entities[tenant, entity["id"]] = entity, datetime.now(UTC)

    def observe(self, entity, tenant=""):
        """Returns the answers to its notifications, which go through Django's test client."""
        self.put(entity, tenant)
        answers = []
        for key, (subscribed, body) in self.subscriptions.items():
            watched = body.get("subject", body)["entities"]
            if subscribed != tenant or entity["type"] not in [each["type"] for each in watched]:
                continue
            if endpoint := body["notification"].get("endpoint"):
                url = endpoint["uri"]
                headers = {each["key"]: each["value"] for each in endpoint["receiverInfo"]}
            else:
                url, headers = map(body["notification"]["httpCustom"].get, ["url", "headers"])
            notification = {"subscriptionId": key, "data": [entity]}
            client = APIClient(headers=headers)
            answers.append(client.post(urlsplit(url).path, notification, format="json"))
        return answers

    def of_type(self, kind):
        return [entity for entity, _ in self.entities.values() if entity["type"] == kind]

    def answer(self, method, target, headers, content):
        """The status, the body and any Location."""
        url = urlsplit(target)
        query = dict(parse_qsl(url.query))
        api, path = re.fullmatch("(/v2|/ngsi-ld/v1|)/(.*)", url.path).groups()
        ld = api != "/v2"
        tenant = headers.get("NGSILD-Tenant", "") if ld else headers.get("Fiware-Service", "")
        body = json.loads(content or "null")
        if self.down or not api or len(content) > MAX_BYTES:
            return 503 if self.down else 413 if api else 404, {"error": "Unavailable"}, None
        if not ld and any(FORBIDDEN.search(str(leaf)) for leaf in leaves(body)):
            return 400, {"error": "BadRequest", "description": "Invalid characters"}, None
        match method, path.split("/"):
            case "POST", ["subscriptions"]:
                key = f"urn:ngsi-ld:Subscription:{uuid.uuid4()}" if ld else uuid.uuid4().hex[:24]
                self.subscriptions[key] = tenant, body
                return 201, None, f"{api}/subscriptions/{key}"
            case "GET", ["subscriptions", key] if key in self.subscriptions:
                return 200, self.subscriptions[key][1], None
            case "DELETE", ["subscriptions", key] if key in self.subscriptions:
                del self.subscriptions[key]
                return 204, None, None
            case "GET", ["entities"]:
                return self._page(tenant, query)
            case "POST", ["op", "update"] if not ld and body["actionType"] == "append":
                if "#" in headers.get("Fiware-ServicePath", ""):
                    return 400, {"error": "BadRequest"}, None
                return self._upsert(tenant, body["entities"], merge=True)
            case "POST", ["entityOperations", "upsert"] if ld:
                inline = headers["Content-Type"] == "application/ld+json"
                if None in leaves(body) or any(("@context" in each) != inline for each in body):
                    return 400, {"title": "Bad request data"}, None
                if self.refusing:
                    errors = [{"entityId": each["id"], "error": {"status": 500}} for each in body]
                    return 207, {"success": [], "errors": errors}, None
                return self._upsert(tenant, body, merge=False)
        return 404, {"error": "NotFound"}, None

    def _page(self, tenant, query):
        limit, offset = int(query.get("limit", 20)), int(query.get("offset", 0))
        if limit > 1000:
            return 400, {"error": "BadRequest"}, None
        since = query.get("q", "dateModified>1970-01-01T00:00:00Z").removeprefix("dateModified>")
        found = [
            entity
            for (owner, _), (entity, modified) in self.entities.items()
            if owner == tenant
            and entity["type"] in query["type"].split(",")
            and modified > datetime.fromisoformat(since)
        ]
        return 200, found[offset : offset + limit], None

    def _upsert(self, tenant, entities, merge):
        self.batches.append(entities)
        for entity in entities:
            old, _ = self.entities.get((tenant, entity["id"]), ({}, None))
            self.put(old | entity if merge else entity, tenant)
        return 204, None, None


@contextmanager
def serving():
    orion = Orion()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body, location = orion.answer(self.command, self.path, self.headers, content)
            self.send_response(status)
            if location:
                self.send_header("Location", location)
            self.end_headers()
            if body is not None:
                self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST = do_DELETE = respond

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        orion.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield orion
        finally:
            server.shutdown()
