"""Figures for Prometheus. They are read when asked for, so every web process gives the same."""

from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.db import Error
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector
from redis import RedisError

from alerts.kinds import Kind
from alerts.models import Alert, Event
from core.api.problems import problem
from core.models import Job
from monitoring import backlog
from workers.heartbeats import ages_s
from workers.topics import PENDING_WORK

BACKLOG_FIGURES = {
    "waiting": "that wait.",
    "failing": "that have failed and will be tried again.",
    "overdue_seconds": "that are due: how long the oldest has been.",
}


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    token, given = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    if not token or not constant_time_compare(given, f"Bearer {token}"):
        refusal = problem(HTTPStatus.UNAUTHORIZED, "Send the metrics token as a bearer token.")
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    return HttpResponse(generate_latest(_Figures()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Figures(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        """The figures of a server that is away are left out: they are unknown, not zero."""
        up = {"broker": 1, "database": 1}
        try:
            yield _by("part", "heartbeat_age_seconds", "Since the last sign of life.", ages_s())
        except RedisError:
            up["broker"] = 0
        try:
            yield from _stored_figures()
        except Error:
            up["database"] = 0
        yield _by("server", "up", "Whether it answers.", up)


def _stored_figures() -> Iterator[GaugeMetricFamily]:
    yield _by("state", "jobs", "Jobs.", _counts(Job.objects.all(), "state", Job.State.values))
    topics = dict.fromkeys(PENDING_WORK, backlog.Backlog()) | backlog.pending_by_topic()
    outbox = backlog.outbox()
    for place, (name, meaning) in enumerate(BACKLOG_FIGURES.items()):
        values = {topic: figures[place] for topic, figures in topics.items()}
        yield _by("topic", f"pending_{name}", f"Short tasks {meaning}", values)
        yield _one(f"outbox_{name}", f"Messages {meaning}", outbox[place])
    yield _one(
        "outbox_recently_failed",
        f"Messages given up, among the last {backlog.RECENT_DELIVERIES}.",
        backlog.recently_failed_deliveries(),
    )
    unrouted = Event.objects.filter(routed=False).count()
    yield _one("events_unrouted", "Events whose recipients are not yet chosen.", unrouted)
    alerts = _counts(Alert.objects.open(), "kind", Kind.values)
    yield _by("kind", "open_alerts", "Alerts that are not cleared.", alerts)


def _counts(rows: QuerySet[Any], field: str, choices: list[str]) -> dict[str, int]:
    return dict.fromkeys(choices, 0) | dict(rows.values_list(field).annotate(count=Count("*")))


def _one(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"parcelwatch_{name}", meaning, value)


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"parcelwatch_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
