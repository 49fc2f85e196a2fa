"""Every address of the service."""

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import DefaultRouter

from alerts.api.contacts import ContactViewSet
from alerts.api.deliveries import DeliveryViewSet
from alerts.api.episodes import AlertViewSet
from alerts.api.notices import NoticeViewSet
from alerts.api.subscriptions import SubscriptionViewSet
from core.api import problems
from core.api.members import InvitationViewSet, KeyViewSet, MemberViewSet
from core.api.views import AuditViewSet, HoldingViewSet
from monitoring.health import healthz
from monitoring.metrics import metrics
from monitoring.reports.api import ReportView
from parcels.api.attachments import AttachmentViewSet
from parcels.api.casework import InspectorViewSet
from parcels.api.claims import ClaimViewSet
from parcels.api.exports import ClaimExportView
from parcels.api.imagery import ExtractionViewSet
from parcels.api.imports import ImportViewSet
from parcels.api.jobs import RunViewSet
from parcels.api.register import ParcelViewSet, SeasonViewSet
from parcels.api.reviews import ReviewViewSet
from parcels.api.tiles import ClaimTileView
from sensors.api.devices import ProbeViewSet, StationViewSet
from sensors.api.risks import RiskViewSet
from sensors.api.scouting import ScoutingViewSet

api = DefaultRouter()
api.include_format_suffixes = False
api.register("seasons", SeasonViewSet)
api.register("holdings", HoldingViewSet)
api.register("parcels", ParcelViewSet)
api.register("claims", ClaimViewSet)
api.register("reviews", ReviewViewSet)
api.register("attachments", AttachmentViewSet)
api.register("inspectors", InspectorViewSet, "inspector")
api.register("notices", NoticeViewSet)
api.register("runs", RunViewSet)
api.register("imports", ImportViewSet)
api.register("extractions", ExtractionViewSet)
api.register("alerts", AlertViewSet)
api.register("contacts", ContactViewSet)
api.register("subscriptions", SubscriptionViewSet)
api.register("deliveries", DeliveryViewSet)
api.register("stations", StationViewSet, "station")
api.register("probes", ProbeViewSet, "probe")
api.register("risks", RiskViewSet)
api.register("scouting", ScoutingViewSet)
api.register("invitations", InvitationViewSet)
api.register("members", MemberViewSet)
api.register("keys", KeyViewSet)
api.register("audit", AuditViewSet)

urlpatterns = [
    path("api/v1/claims/export/", ClaimExportView.as_view()),
    path("api/v1/reviews/<int:pk>/report/", ReportView.as_view()),
    path("api/v1/", include(api.urls)),
    path("ogc/", include("monitoring.ogc.urls")),
    path("api/v1/seasons/<int:year>/crop-groups/", include("parcels.api.crop_groups")),
    path("api/v1/alerts/", include("alerts.api.feeds")),
    path("api/v1/uploads/", include("parcels.api.uploads")),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    path("tiles/claims/<int:z>/<int:x>/<int:y>.mvt", ClaimTileView.as_view(), name="claims-tile"),
    path("", include("alerts.urls")),
    path("", include("sensors.urls")),
    path("", include("monitoring.field.urls")),
    path("healthz", healthz),
    path("metrics", metrics),
    path("", include("monitoring.pages")),
]

handler400 = problems.bad_request
handler404 = problems.not_found
handler500 = problems.server_error
