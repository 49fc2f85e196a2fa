"""The resources of OGC API Features, Part 1. Rows and their access rules are the REST lists'."""

from typing import Any

from django.http import QueryDict
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.api.rendering import JSONRenderer
from core.api.spatial import GeoJsonRenderer
from monitoring.ogc.catalogue import COLLECTIONS, Collection
from monitoring.ogc.description import (
    FORMATS,
    GEOJSON,
    JSON,
    JSON_SCHEMA,
    OPENAPI,
    PARAMETERS,
    service_description,
)
from monitoring.ogc.query import ItemsQuery
from monitoring.ogc.totals import count_parcels, extent
from parcels.api.filters import given_filters

CRS84 = "http://www.opengis.net/def/crs/OGC/1.3/CRS84"
CONFORMANCE = "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/"


class FeatureRenderer(GeoJsonRenderer):
    """Its kind makes the REST lists fetch geometry. The views shape the features themselves."""

    render = JSONRenderer.render


class AlwaysFeatures(DefaultContentNegotiation):
    def select_renderer(self, request: Request, *args: object) -> tuple[BaseRenderer, str]:
        return FeatureRenderer(), GEOJSON


class Resource(APIView):
    schema = None  # described by /ogc/api, not by the REST API's document
    content_negotiation_class = AlwaysFeatures

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "name" in kwargs and kwargs["name"] not in COLLECTIONS:
            raise NotFound(f"The collections are {', '.join(COLLECTIONS)}.")
        known = self.known_parameters()
        for name, values in request.query_params.lists():
            if name not in known:
                raise ValidationError({name: f"Unknown here. Use {', '.join(known)}."})
            if len(set(values)) > 1:
                raise ValidationError({name: "Give it once."})
        if request.query_params.get("f", "json") not in FORMATS:
            raise ValidationError({"f": f"Choose {' or '.join(FORMATS)}."})

    def known_parameters(self) -> list[str]:
        return ["f"]

    def url(self, path: str) -> str:
        return self.request.build_absolute_uri(f"/ogc/{path}")

    def link(self, rel: str, path: str, media_type: str = JSON) -> dict[str, str]:
        return {"rel": rel, "type": media_type, "href": self.url(path)}

    def rest_list(self, collection: Collection) -> Any:
        return collection.viewset(request=self.request, format_kwarg=None, action="list", kwargs={})

    def describe(self, name: str) -> dict[str, Any]:
        collection, path = COLLECTIONS[name], f"collections/{name}"
        view = self.rest_list(collection)
        box = extent(view.actor, collection, view.get_queryset())
        return {
            "id": name,
            "title": collection.title,
            "description": collection.description,
            "itemType": "feature",
            "crs": [CRS84],
            **({"extent": {"spatial": {"bbox": [box], "crs": CRS84}}} if box else {}),
            "links": [
                self.link("self", path),
                self.link("items", f"{path}/items", GEOJSON),
                self.link("describedby", f"{path}/schema", JSON_SCHEMA),
            ],
        }


class Landing(Resource):
    def get(self, request: Request) -> Response:
        links = [
            self.link("self", ""),
            self.link("service-desc", "api", OPENAPI),
            self.link("conformance", "conformance"),
            self.link("data", "collections"),
        ]
        return Response({"title": "Parcelwatch", "links": links}, content_type=JSON)


class Description(Resource):
    def get(self, request: Request) -> Response:
        return Response(service_description(self.url("")), content_type=OPENAPI)


class Conformance(Resource):
    def get(self, request: Request) -> Response:
        classes = [CONFORMANCE + name for name in ("core", "geojson", "oas30")]
        return Response({"conformsTo": classes}, content_type=JSON)


class Collections(Resource):
    def get(self, request: Request) -> Response:
        described = [self.describe(name) for name in COLLECTIONS]
        body = {"collections": described, "links": [self.link("self", "collections")]}
        return Response(body, content_type=JSON)


class OneCollection(Resource):
    def get(self, request: Request, name: str) -> Response:
        return Response(self.describe(name), content_type=JSON)


class FeatureSchema(Resource):
    """Without it GDAL guesses from the first page, and takes an unscored column for text."""

    def get(self, request: Request, name: str) -> Response:
        schemas = COLLECTIONS[name].property_schemas
        nullable = {each: schema | {"nullable": True} for each, schema in schemas.items()}
        members = {"properties": {"type": "object", "properties": nullable}}
        return Response({"type": "object", "properties": members}, content_type=JSON_SCHEMA)


class Items(Resource):
    def known_parameters(self) -> list[str]:
        return [*PARAMETERS, *COLLECTIONS[self.kwargs["name"]].filters]

    def get(self, request: Request, name: str) -> Response:
        collection, query = COLLECTIONS[name], ItemsQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        asked = query.validated_data
        # The list reads its own spelling of the query. Links keep the one that was sent.
        translated: QueryDict = request.query_params.copy()
        translated["page_size"], translated["bbox"] = str(asked["limit"]), asked["bbox"]
        request._request.GET = translated  # type: ignore[assignment]
        view = self.rest_list(collection)
        rows = view.filter_queryset(view.get_queryset())
        if "datetime" in asked:
            rows = rows.filter(collection.during(*asked["datetime"]))
        page = view.get_serializer(view.paginate_queryset(rows), many=True).data
        links = {"self": request.build_absolute_uri(), "next": view.paginator.next}
        # Without a count GDAL downloads the layer to make one. On each page it would be quadratic.
        if "cursor" in asked:
            matched = {}
        elif not links["next"]:
            matched = {"numberMatched": len(page)}
        elif collection.is_every_parcel and "datetime" not in asked:
            count = count_parcels(view.actor, collection, rows, given_filters(request))
            matched = {"numberMatched": count}
        else:
            matched = {"numberMatched": rows.count()}
        body = {
            "type": "FeatureCollection",
            **matched,
            "numberReturned": len(page),
            "features": [collection.feature(row) for row in page],
            "links": [
                {"rel": rel, "type": GEOJSON, "href": href} for rel, href in links.items() if href
            ],
        }
        return Response(body, content_type=GEOJSON)


class Item(Resource):
    def get(self, request: Request, name: str, pk: str) -> Response:
        view = self.rest_list(COLLECTIONS[name])
        row = get_object_or_404(view.filter_queryset(view.get_queryset()), pk=pk)
        links = [
            self.link("self", f"collections/{name}/items/{pk}", GEOJSON),
            self.link("collection", f"collections/{name}"),
        ]
        feature = COLLECTIONS[name].feature(view.get_serializer(row).data)
        return Response(feature | {"links": links}, content_type=GEOJSON)
