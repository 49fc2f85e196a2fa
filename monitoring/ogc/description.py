"""The OpenAPI 3.0 document, from which QGIS and GDAL read page sizes and filters."""

from importlib.metadata import version
from typing import Any

from core.api import problems
from core.api.paging import MAX_PAGE_SIZE
from monitoring.ogc.catalogue import COLLECTIONS

JSON = "application/json"
GEOJSON = "application/geo+json"
JSON_SCHEMA = "application/schema+json"
OPENAPI = "application/vnd.oai.openapi+json;version=3.0"
FORMATS = ["json", "geojson"]
PARAMETERS: dict[str, dict[str, Any]] = {
    "f": {"type": "string", "enum": FORMATS},
    "limit": {"type": "integer", "minimum": 1, "maximum": MAX_PAGE_SIZE, "default": MAX_PAGE_SIZE},
    "bbox": {"type": "array", "minItems": 4, "maxItems": 6, "items": {"type": "number"}},
    "datetime": {"type": "string"},
    "cursor": {"type": "string"},
}
FEATURE_ID = {"name": "featureId", "in": "path", "required": True, "schema": {"type": "integer"}}


def service_description(root_url: str) -> dict[str, Any]:
    paths = {
        "/": _get("The landing page", JSON),
        "/api": _get("This document", OPENAPI),
        "/conformance": _get("The conformance classes", JSON),
        "/collections": _get("The collections", JSON),
    }
    paging = [_shared(name) for name in PARAMETERS if name != "f"]
    for name, collection in COLLECTIONS.items():
        path = f"/collections/{name}"
        filters = [_query(each, collection.property_schemas[each]) for each in collection.filters]
        paths |= {
            path: _get(collection.title, JSON),
            f"{path}/schema": _get("The types of a feature's properties", JSON_SCHEMA),
            f"{path}/items": _get(collection.description, GEOJSON, *paging, *filters),
            f"{path}/items/{{featureId}}": _get("One feature", GEOJSON, FEATURE_ID),
        }
    return {
        "openapi": "3.0.3",
        "info": {"title": "Parcelwatch features", "version": version("parcelwatch")},
        "servers": [{"url": root_url.rstrip("/")}],
        "security": [{"apiKey": []}],
        "paths": paths,
        "components": {
            "parameters": {name: _query(name, schema) for name, schema in PARAMETERS.items()},
            "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}},
        },
    }


def _shared(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/parameters/{name}"}


def _query(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"name": name, "in": "query", "schema": schema, "style": "form", "explode": False}


def _get(summary: str, media_type: str, *parameters: dict[str, Any]) -> dict[str, Any]:
    responses = {
        "200": {"description": summary, "content": {media_type: {}}},
        "default": {"description": "An RFC 9457 problem.", "content": {problems.MEDIA_TYPE: {}}},
    }
    operation = {"summary": summary, "parameters": [_shared("f"), *parameters]}
    return {"get": operation | {"responses": responses}}
