"""The addresses of alerts that are not under the API's router."""

from django.urls import URLPattern, path

from alerts import twilio_callbacks

urlpatterns: list[URLPattern] = [
    path("twilio/<uuid:uuid>/status", twilio_callbacks.status, name="twilio-status"),
    path("twilio/<uuid:uuid>/key", twilio_callbacks.key, name="twilio-key"),
]
