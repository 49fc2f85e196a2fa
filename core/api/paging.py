"""Pages by the sort key of the last row, so that a deep page costs no more than the first."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, Protocol, cast

from django.core import signing
from django.db.models import F, Func, Model, Q, QuerySet
from rest_framework import exceptions, serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from core.api.statements import Slot, Statement

PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000


class PageRequest(serializers.Serializer):
    cursor = serializers.CharField(required=False)
    page_size = serializers.IntegerField(min_value=1, default=PAGE_SIZE)


PAGE_FIELDS = PageRequest().fields  # made once, where a serializer copies them each time


class KeysetPagination(BasePagination):
    """The query's order, or else the view's `ordering`, must be unique and free of nulls.

    DRF's cursor compares one field only and cannot get past a thousand ties in it.
    """

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        size = page_size(request)
        ordering = queryset.query.order_by or view.ordering
        keys = _sort_keys(ordering)
        rows: QuerySet = queryset.annotate(**keys).order_by(*ordering)
        salt = _salt(queryset.model, ordering)
        if last := _read_cursor(request, salt):
            rows = rows.filter(_after(list(zip(keys, ordering, last, strict=True))))
        page = list(rows[: size + 1])
        self.next = None
        if len(page) > size:
            self.next = _link(request, [getattr(page[size - 1], key) for key in keys], salt)
        return page[:size]

    def paginate_ids(
        self, model: type[Model], ordering: Sequence[str], walks: Iterable["Keys"], request: Request
    ) -> list[int]:
        """A page of the walks, merged."""
        size, salt = page_size(request), _salt(model, ordering)
        last = _read_cursor(request, salt)
        keys = [key for walk in walks for key in walk.keys_after(last)]
        for place, field in reversed(list(enumerate(ordering))):
            keys.sort(key=itemgetter(place), reverse=field.startswith("-"))
        self.next = _link(request, keys[size - 1], salt) if len(keys) > size else None
        return [key[-1] for key in keys[:size]]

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


class Keys(Protocol):
    def keys_after(self, last: Sequence[Any] | None) -> list[tuple[Any, ...]]:
        """The sort keys of a page, and at least one more if there is another page."""


class Walk:
    """An ordered query, compiled once for all its pages. Its last sort key is the row's id."""

    def __init__(self, rows: QuerySet, size: int) -> None:
        self.ordering, self.size = cast(Sequence[str], rows.query.order_by), size
        keys = _sort_keys(self.ordering)
        self._names = list(keys)
        self._keys = rows.annotate(**keys).values_list(*keys)
        self._first = self._limited(Q())

    def keys_after(self, last: Sequence[Any] | None) -> list[tuple[Any, ...]]:
        if last is None:
            return self._first.rows()
        keys: list[tuple[Any, ...]] = []
        for statement in self._onwards:
            if len(keys) <= self.size:
                keys += statement.rows(**dict(zip(self._names, last, strict=True)))
        return keys

    @cached_property
    def _onwards(self) -> list[Statement]:
        """The last row's ties, then the rest: an index leads to each, however many ties it has."""
        statements, tied = [], Q()
        for name, field in zip(self._names, self.ordering, strict=True):
            slot = Slot(name, self._keys.query.annotations[name].output_field)
            last = Func(slot, template="(SELECT %(expressions)s)")  # or each value is planned anew
            statements.append(self._limited(tied & Q(**{f"{name}__{_beyond(field)}": last})))
            tied &= Q(**{name: last})
        return statements[::-1]

    def _limited(self, condition: Q) -> Statement:
        return Statement(self._keys.filter(condition)[: self.size + 1], prepared=True)


def page_size(request: Request) -> int:
    return min(_parameter(request, "page_size") or PAGE_SIZE, MAX_PAGE_SIZE)


def _parameter(request: Request, name: str) -> Any:
    given = request.query_params.get(name)
    try:
        return PAGE_FIELDS[name].run_validation(given) if given else None
    except exceptions.ValidationError as error:
        raise exceptions.ValidationError({name: error.detail}) from None


def _read_cursor(request: Request, salt: str) -> list[Any] | None:
    cursor = _parameter(request, "cursor")
    try:
        return signing.loads(cursor, salt=salt) if cursor else None
    except signing.BadSignature:
        raise exceptions.ValidationError({"cursor": "Not a cursor of this list."}) from None


def _link(request: Request, last: Sequence[Any], salt: str) -> str:
    cursor = signing.dumps(last, salt=salt)
    return replace_query_param(request.build_absolute_uri(), "cursor", cursor)


def _salt(model: type[Model], ordering: Sequence[str]) -> str:
    return f"{model._meta.label}:{','.join(ordering)}"


def _sort_keys(ordering: Sequence[str]) -> dict[str, F]:
    return {f"sort_key_{n}": F(field.lstrip("-")) for n, field in enumerate(ordering)}


def _beyond(field: str) -> str:
    return "lt" if field.startswith("-") else "gt"


def _after(keys: list[tuple[str, str, Any]]) -> Q:
    (name, field, value), *tie_breakers = keys
    beyond = _beyond(field)
    strictly = Q(**{f"{name}__{beyond}": value})
    if not tie_breakers:
        return strictly
    # The first term looks redundant, but it is the one that an index can start from.
    return Q(**{f"{name}__{beyond}e": value}) & (strictly | _after(tie_breakers))
