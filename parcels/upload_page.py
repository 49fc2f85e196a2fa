"""The page on which a file is uploaded, previewed and imported. Its script uses the REST API."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from core.actors import INSPECTORS
from core.admin.scoped import acting
from core.admin.site import Page, site

TITLE = _("Upload")
SUMMARY = _("Bring in a parcel register, a table of signals or sensor readings.")

site.pages.append(Page("parcels", "upload", TITLE, SUMMARY, INSPECTORS))


def upload_page(request: HttpRequest) -> HttpResponse:
    if not acting(request).may_write(INSPECTORS):
        raise PermissionDenied
    config = {"maxBytes": settings.MAX_UPLOAD_BYTES, "csrfToken": get_token(request)}
    context = site.each_context(request) | {"title": TITLE, "summary": SUMMARY, "config": config}
    return render(request, "parcels/upload.html", context)
