"""The addresses of everything that people open in a browser."""

from django.urls import include, path
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page
from django.views.decorators.vary import vary_on_cookie
from django.views.i18n import JavaScriptCatalog, set_language

from alerts.inbox_page import inbox_page
from alerts.link_page import link_page
from alerts.subscriptions_page import subscriptions_page
from core.admin.members_page import members_page, revoke_page
from core.admin.site import site
from core.join_page import join_page
from monitoring.field.page import landing
from monitoring.reports.page import report_page
from parcels.crop_groups_page import crop_groups_page
from parcels.dashboard_page import dashboard_page
from parcels.insight_page import crops_page
from parcels.pages import review_map
from parcels.upload_page import upload_page
from sensors.fields_page import fields_page
from sensors.pages import probe_page, sensors_page, station_page
from sensors.rust.scheme_page import rust_scheme_page
from sensors.rust_page import rust_page

# One catalogue holds the text of every app. A cookie holds the chosen language.
messages = vary_on_cookie(conditional_page(JavaScriptCatalog.as_view(packages=["monitoring"])))

urlpatterns = [
    path("", site.admin_view(landing)),
    path("admin/map/", site.admin_view(review_map), name="map"),
    path("a/<str:token>", link_page),
    path("admin/alerts/", site.admin_view(inbox_page), name="alerts"),
    path("admin/crop-groups/", site.admin_view(crop_groups_page), name="crop-groups"),
    path("admin/crops/", site.admin_view(crops_page), name="crops"),
    path("admin/reviews/<int:pk>/report/", site.admin_view(report_page), name="report"),
    path("admin/season/", site.admin_view(dashboard_page), name="season"),
    path("admin/sensors/", site.admin_view(sensors_page), name="sensors"),
    path("admin/rust-scheme/", site.admin_view(rust_scheme_page), name="rust-scheme"),
    path("admin/stations/<int:pk>/", site.admin_view(station_page), name="station"),
    path("admin/probes/<int:pk>/", site.admin_view(probe_page), name="probe"),
    path("admin/rust/", site.admin_view(rust_page), name="rust"),
    path("admin/fields/", site.admin_view(fields_page), name="fields"),
    path("admin/upload/", site.admin_view(upload_page), name="upload"),
    path("admin/subscriptions/", site.admin_view(subscriptions_page), name="subscriptions"),
    path("admin/members/", site.admin_view(members_page), name="members"),
    path("admin/members/revoke/<int:pk>/", site.admin_view(revoke_page), name="revoke-invitation"),
    path("join/<str:token>", join_page, name="join"),
    path("admin/messages.js", cache_control(private=True, max_age=300)(messages), name="messages"),
    path("password-reset/", include("core.password_reset")),
    path("language/", set_language, name="set_language"),
    path("admin/", site.urls),
]
