"""The page, its manifest and its worker hold nobody's data, so they need no login."""

import hashlib
import json
import posixpath
import re
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_protect

from alerts.kinds import Kind, Severity
from core.actors import Role
from core.admin.site import actor_of, site
from parcelwatch.rust.records import MAX_LEAVES
from sensors.models import Level, Risk

ENTRY_FILES = ["field/main.js", "field/page.css", "field/logout.js", "shell/shell.css"]
OTHER_FILES = ["shell/logo.svg", "field/worker.js"]
REFERENCE = re.compile(r'(?:from |import |url\()"([\w./-]+\.(?:js|css|svg))"')
ICON_SIZES = [192, 512]
NIGHT = "#0d1a1e"


def landing(request: HttpRequest) -> HttpResponse:
    """Where a login leads. A link with a query is meant for the map."""
    actor = actor_of(request)
    if actor and actor.role == Role.FARMER and not request.GET:
        return redirect("field")
    return redirect(reverse("map", query=request.GET))


def field_page(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_shell())


def manifest(request: HttpRequest) -> JsonResponse:
    icon = {"type": "image/png", "purpose": "any maskable"}
    described = {
        "name": "Parcelwatch",
        "description": _("Risks and alerts for your holding."),
        "start_url": reverse("field"),
        "scope": "/",  # so that logging in stays inside the installed app
        "display": "standalone",
        "theme_color": NIGHT,
        "background_color": NIGHT,
        "icons": [
            icon | {"src": static(f"field/icon-{size}.png"), "sizes": f"{size}x{size}"}
            for size in ICON_SIZES
        ],
    }
    return JsonResponse(described, content_type="application/manifest+json")


@never_cache
def service_worker(request: HttpRequest) -> HttpResponse:
    """Its text changes with any file and with the language, which makes phones fetch them anew."""
    files = _static_files()
    version = hashlib.sha256(b"".join([_shell().encode(), *files.values()])).hexdigest()[:16]
    urls = [reverse("field"), reverse("messages"), *map(static, files)]
    script = (
        f"const SHELL = {json.dumps({'version': version, 'urls': urls})};\n"
        f"importScripts({json.dumps(static('field/worker.js'))});\n"
    )
    return HttpResponse(script, content_type="text/javascript")


@never_cache
@csrf_protect
def log_out(request: HttpRequest) -> HttpResponse:
    """Staff keep their browser's storage, since clearing it would end their push alarms."""
    actor = actor_of(request)
    response = site.logout(request) if site.has_permission(request) else redirect("admin:login")
    if request.method == "POST" and actor and actor.role == Role.FARMER:
        response["Clear-Site-Data"] = '"storage"'
    return response


def _shell() -> str:
    from alerts.channels.push import public_key  # channels load on first use

    config = {
        "levels": {level.name.lower(): level.label for level in Level},
        "severities": {severity.word: severity.label for severity in Severity},
        "kinds": dict(Kind.choices) | dict(Risk.Kind.choices),
        "pushKey": public_key(),
    }
    return render_to_string("field/page.html", {"config": config, "max_leaves": MAX_LEAVES})


@cache
def _static_files() -> dict[str, bytes]:
    """The page's files, and all that they import."""
    files: dict[str, bytes] = {}
    waiting = [*ENTRY_FILES, *OTHER_FILES]
    while waiting:
        if (name := waiting.pop()) not in files:
            files[name] = Path(str(finders.find(name))).read_bytes()
            for relative in REFERENCE.findall(files[name].decode()):
                waiting.append(posixpath.normpath(f"{posixpath.dirname(name)}/{relative}"))
    return files
