"""Whether every part of the service is alive; with `?only=web`, whether pages can be served."""

from http import HTTPStatus

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from redis import RedisError

from core.api.problems import problem
from workers.heartbeats import dead_parts


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    dead = []
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        dead.append("database")
    if request.GET.get("only") != "web":
        try:
            dead += dead_parts()
        except RedisError:
            dead.append("broker")
    if dead:
        detail = f"No answer from: {', '.join(dead)}."
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, detail, dead=dead)
    return JsonResponse({"status": "ok"})
