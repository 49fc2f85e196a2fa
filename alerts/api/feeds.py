"""Events for programs to pull: the change feed, and CAP messages with their Atom index."""

import time
from functools import lru_cache
from typing import cast
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.cache import never_cache
from django_filters.utils import translate_validation
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from alerts import cap, feed
from alerts.api.alert_filters import EventFilter
from alerts.api.alert_shapes import EventSerializer, FeedPageSerializer, FeedQuerySerializer, placed
from alerts.models import Event
from alerts.payloads import events_json
from alerts.rows import EventPages
from core.actors import Actor
from core.api.negotiation import AnyAccept
from core.api.paging import MAX_PAGE_SIZE, KeysetPagination, PageRequest
from core.api.rendering import JSONRenderer
from core.api.spatial import GeoJsonRenderer

RETRY_AFTER_S = 2
FEEDS_REMEMBERED = 512

Given = tuple[tuple[str, str], ...]


class EventView(GenericAPIView):
    queryset = Event.objects.none()
    filterset_class = EventFilter
    pagination_class = None

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def get_queryset(self) -> QuerySet:
        return Event.objects.visible_to(self.actor)

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        return _filtered(queryset, self.given_filters())

    def given_filters(self) -> Given:
        asked = self.request.query_params
        for name, values in asked.lists():
            if len(values) > 1:  # only the last would count, and the client would miss events
                raise exceptions.ValidationError({name: "Give it once; separate kinds by commas."})
        return tuple((name, asked[name]) for name in EventFilter.base_filters if name in asked)


def _filtered(events: QuerySet, given: Given) -> QuerySet:
    chosen = EventFilter(dict(given), events)
    if not chosen.is_valid():
        raise translate_validation(chosen.errors)
    return chosen.qs


@lru_cache(FEEDS_REMEMBERED)
def _pages(actor: Actor, given: Given, size: int) -> EventPages:
    """A client polls with the same filters for days. Only their SQL is remembered."""
    return EventPages(_filtered(Event.objects.visible_to(actor), given), size)


class FeedView(EventView):
    serializer_class = EventSerializer
    renderer_classes = [JSONRenderer, GeoJsonRenderer]

    @extend_schema(
        parameters=[
            FeedQuerySerializer,
            OpenApiParameter(
                "Retry-After",
                int,
                OpenApiParameter.HEADER,
                description="Too many clients are waiting. Pause for so many seconds.",
                response=[200],
            ),
        ],
        responses=FeedPageSerializer,
        filters=True,
    )
    def get(self, request: Request) -> Response:
        """Every change after the cursor, in order. Store the new cursor once they are handled."""
        query = FeedQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        asked, started = query.validated_data, time.monotonic()
        pages = _pages(self.actor, self.given_filters(), min(asked["page_size"], MAX_PAGE_SIZE))
        events, cursor = feed.read(self.actor, pages, asked["cursor"], asked["wait"])
        was_turned_away = not events and time.monotonic() - started < asked["wait"]
        headers = {"Retry-After": str(RETRY_AFTER_S)} if was_turned_away else {}
        rows = placed(events_json(events), request)
        if not isinstance(request.accepted_renderer, GeoJsonRenderer):
            return Response({"results": rows, "cursor": cursor}, headers=headers)
        features = [
            {"type": "Feature", "id": row["id"], "geometry": row.pop("geometry"), "properties": row}
            for row in rows
        ]
        collection = {"type": "FeatureCollection", "features": features, "cursor": cursor}
        return Response(collection, headers=headers)


class CapIndexView(EventView):
    content_negotiation_class = AnyAccept

    @extend_schema(
        operation_id="alerts_cap_index",
        parameters=[PageRequest],
        responses={(200, cap.ATOM_TYPE): OpenApiTypes.STR},
        filters=True,
    )
    def get(self, request: Request) -> HttpResponse:
        """An Atom index of CAP messages, newest first. Its `next` link leads to older ones."""
        events = self.filter_queryset(self.get_queryset()).filter(position__lte=feed.head())
        pages = KeysetPagination()
        page = pages.paginate_queryset(events.defer("evidence").order_by("-position"), request)
        document = cap.index(self.actor.organisation, page, request.build_absolute_uri, pages.next)
        return HttpResponse(document, content_type=cap.ATOM_TYPE)


class CapMessageView(EventView):
    content_negotiation_class = AnyAccept

    @extend_schema(responses={(200, cap.CAP_TYPE): OpenApiTypes.STR})
    def get(self, request: Request, event_id: UUID) -> HttpResponse:
        """One event as a CAP 1.2 message."""
        event = get_object_or_404(self.get_queryset(), uuid=event_id)
        return HttpResponse(cap.message(event), content_type=cap.CAP_TYPE)


urlpatterns = [
    path("feed/", never_cache(FeedView.as_view())),
    path("cap/", never_cache(CapIndexView.as_view()), name="cap-index"),
    path("cap/<uuid:event_id>/", CapMessageView.as_view()),
]
