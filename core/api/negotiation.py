"""For views that give a file in one format and write the response themselves."""

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from core.api.rendering import JSONRenderer


class AnyAccept(DefaultContentNegotiation):
    """Clients name tiles, images and CSV in many ways, and there is only one format to give."""

    def select_renderer(self, request: Request, *args: object) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type
