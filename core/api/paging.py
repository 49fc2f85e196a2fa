"""Pages by the sort key of the last row, so that a deep page costs no more than the first."""

from typing import Any

from django.core import signing
from django.db.models import F, Q, QuerySet
from rest_framework import exceptions, serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000


class PageRequest(serializers.Serializer):
    cursor = serializers.CharField(required=False)
    page_size = serializers.IntegerField(min_value=1, default=PAGE_SIZE)


class KeysetPagination(BasePagination):
    """The query's order, or else the view's `ordering`, must be unique and free of nulls.

    DRF's cursor compares one field only and cannot get past a thousand ties in it.
    """

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        asked = PageRequest(data=request.query_params)
        asked.is_valid(raise_exception=True)
        size = min(asked.validated_data["page_size"], MAX_PAGE_SIZE)
        ordering = queryset.query.order_by or view.ordering
        keys = {f"sort_key_{n}": F(field.lstrip("-")) for n, field in enumerate(ordering)}
        rows: QuerySet = queryset.annotate(**keys).order_by(*ordering)
        salt = f"{queryset.model._meta.label}:{','.join(ordering)}"
        if cursor := asked.validated_data.get("cursor"):
            try:
                last = signing.loads(cursor, salt=salt)
            except signing.BadSignature:
                raise exceptions.ValidationError({"cursor": "Not a cursor of this list."}) from None
            rows = rows.filter(_after(list(zip(keys, ordering, last, strict=True))))
        page = list(rows[: size + 1])
        self.next = None
        if len(page) > size:
            cursor = signing.dumps([getattr(page[size - 1], key) for key in keys], salt=salt)
            self.next = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return page[:size]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        properties = {"results": schema, "next": link}
        return {"type": "object", "required": list(properties), "properties": properties}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        size = {"type": "integer", "minimum": 1, "default": PAGE_SIZE}
        return [
            {"name": "cursor", "in": "query", "schema": {"type": "string"}},
            {
                "name": "page_size",
                "in": "query",
                "schema": size,
                "description": f"A page holds {MAX_PAGE_SIZE} rows at most.",
            },
        ]


def _after(keys: list[tuple[str, str, Any]]) -> Q:
    (name, field, value), *tie_breakers = keys
    beyond = "lt" if field.startswith("-") else "gt"
    strictly = Q(**{f"{name}__{beyond}": value})
    if not tie_breakers:
        return strictly
    # The first term looks redundant, but it is the one that an index can start from.
    return Q(**{f"{name}__{beyond}e": value}) & (strictly | _after(tie_breakers))
