"""Requests made from the OpenAPI document: none may end in a server error."""

import json
import random
from urllib.parse import urlencode

from django.db import transaction
from django.test import Client
from drf_spectacular.generators import SchemaGenerator

from tests.harness.routes import answer, fill, known_values

HUGE = [10**30, -(10**30), 2**31, 1e308]
AWKWARD = {
    "integer": [*HUGE, -1, "a\0b"],
    "number": [*HUGE, "NaN", "a\0b"],
    "date": ["0001-01-01", "9999-12-31", "a\0b"],
    "date-time": ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "a\0b"],
    "string": ["a\0b", "\ud800", "9" * 400, []],
    "array": [[10**30], ["a\0b"], [None], 1],
}
USUAL = {"date": "2024-06-01", "date-time": "2024-06-01T00:00:00Z", "boolean": True}
USUAL |= {"integer": 1, "number": 1.5, "email": "someone@example.org"}
LONG_POLL = "wait"
RESOLVES_ADDRESSES = "/api/v1/contacts/"


class Examples:
    def __init__(self, document, ids):
        self.schemas, self.random = document["components"]["schemas"], random.Random(0)
        self.named = {name.removesuffix("s"): pk for name, pk in ids.items()}
        self.named |= {"season": 2024, "timezone": "UTC"}

    def resolved(self, schema):
        if "$ref" in schema:
            return self.resolved(self.schemas[schema["$ref"].rpartition("/")[2]])
        options = schema.get("allOf") or schema.get("oneOf")
        return self.resolved(options[0]) if options else schema

    def usual(self, schema, name=""):
        schema = self.resolved(schema)
        if "enum" in schema:
            return self.random.choice(schema["enum"])
        if "items" in schema:
            return [self.usual(schema["items"], name.removesuffix("s"))]
        if fields := schema.get("properties"):
            return {key: self.usual(fields[key], key) for key in schema.get("required", [])}
        plain = USUAL.get(schema.get("format"), USUAL.get(schema.get("type"), "text"))
        return self.named.get(name, schema.get("minimum", plain))

    def spoilt(self, schema):
        """Values that are valid but for one field, at any depth."""
        schema = self.resolved(schema)
        for name, field in schema.get("properties", {}).items():
            yield from (self.usual(schema) | {name: value} for value in self.spoilt(field))
        if "properties" in self.resolved(schema.get("items", {})):
            yield from ([value] for value in self.spoilt(schema["items"]))
        if "properties" not in schema:
            values = AWKWARD.get(schema.get("format"), AWKWARD.get(schema.get("type"), ["a\0b"]))
            yield from values

    def requests(self, operation):
        asked = [each for each in operation.get("parameters", []) if each["in"] == "query"]
        query = {
            "properties": {p["name"]: p["schema"] for p in asked if p["name"] != LONG_POLL},
            "required": [p["name"] for p in asked if p.get("required")],
        }
        content = operation.get("requestBody", {}).get("content", {})
        body = content.get("application/json", {}).get("schema")
        usual_query, usual_body = self.usual(query) if asked else {}, body and self.usual(body)
        yield usual_query, usual_body
        yield from ((each, usual_body) for each in self.spoilt(query))
        if body:
            yield from ((usual_query, each) for each in [[], None, *self.spoilt(body)])


def test_no_documented_operation_ends_in_a_server_error(farm):
    document, values = SchemaGenerator().get_schema(public=True), known_values(farm)
    examples, client, faults, statuses = Examples(document, values["pk"]), Client(), [], []
    client.force_login(farm.user)
    huge = dict.fromkeys(values, 10**30)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if method != "get" and path.startswith(RESOLVES_ADDRESSES):
                continue
            requests = [(fill(path, values), *each) for each in examples.requests(operation)]
            for url, query, body in [*requests, (fill(path, huge), *requests[0][1:])]:
                url += "?" + urlencode(query, doseq=True, errors="surrogatepass")
                with transaction.atomic():
                    status, text = answer(client, method.upper(), url, json.dumps(body))
                    transaction.set_rollback(True)
                statuses.append(status)
                if status >= 500:
                    faults.append(f"{method} {url[:120]} {body!r:.150} {text[:200]}")
    assert not faults, "\n".join(faults)
    assert statuses.count(200) > 100
    assert statuses.count(201) > 5
