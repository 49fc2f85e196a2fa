"""The Content-Security-Policy: no inline script, and no other server but the base map's."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from core.middleware import View

API_BROWSER_PATH = "/api/docs/"


def content_policy(get_response: View) -> View:
    def add_header(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _policy(request.path))
        return response

    return add_header


def _policy(path: str) -> str:
    basemap = urlsplit(settings.BASEMAP_URL)
    tiles = f" {basemap.scheme}://{basemap.netloc}" if basemap.netloc else ""
    inline_style = " 'unsafe-inline'" if path == API_BROWSER_PATH else ""  # Swagger UI needs it
    return "; ".join(
        [
            "default-src 'self'",
            f"style-src 'self'{inline_style}",
            f"img-src 'self' data: blob:{tiles}",
            f"connect-src 'self'{tiles}",
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'none'",
        ]
    )
