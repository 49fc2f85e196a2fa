"""The addresses of sensors that are not under the API's router."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
