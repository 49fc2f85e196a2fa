"""The addresses under /ogc/."""

from django.urls import path

from monitoring.ogc import views

urlpatterns = [
    path("", views.Landing.as_view()),
    path("api", views.Description.as_view()),
    path("conformance", views.Conformance.as_view()),
    path("collections", views.Collections.as_view()),
    path("collections/<name>", views.OneCollection.as_view()),
    path("collections/<name>/schema", views.FeatureSchema.as_view()),
    path("collections/<name>/items", views.Items.as_view()),
    path("collections/<name>/items/<pk>", views.Item.as_view()),
]
