"""The check that load balancers and `serve` poll."""

from http import HTTPStatus

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from core.api.problems import problem


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, "The database does not answer.")
    return JsonResponse({"status": "ok"})
