"""The addresses of the grower's page."""

from django.urls import path

from monitoring.field import api, page

urlpatterns = [
    path("api/v1/field/", api.HoldingStateView.as_view()),
    path("api/v1/field/alerts/<int:pk>/acknowledge/", api.AcknowledgeSeenView.as_view()),
    path("field/", page.field_page, name="field"),
    path("field/manifest.json", page.manifest, name="field-manifest"),
    path("field/worker.js", page.service_worker),
    path("admin/logout/", page.log_out),
]
