"""The addresses of everything that people open in a browser."""

from django.urls import path
from django.views.generic import RedirectView
from django.views.i18n import JavaScriptCatalog

from core.admin.site import site
from parcels.crop_groups_page import crop_groups_page
from parcels.insight_page import crops_page
from parcels.pages import review_map
from parcels.upload_page import upload_page

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="map", query_string=True)),
    path("admin/map/", site.admin_view(review_map), name="map"),
    path("admin/crop-groups/", site.admin_view(crop_groups_page), name="crop-groups"),
    path("admin/crops/", site.admin_view(crops_page), name="crops"),
    path("admin/upload/", site.admin_view(upload_page), name="upload"),
    path("admin/messages.js", JavaScriptCatalog.as_view(packages=["parcels"]), name="messages"),
    path("admin/", site.urls),
]
