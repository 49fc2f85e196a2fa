"""The addresses of sensors that are not under the API's router."""

from django.urls import include, path

from sensors.api import soil
from sensors.api.frost import CondensedModelView, ForecastView, GrowthStagesView, TrackRecordView
from sensors.api.incidence import IncidenceView
from sensors.api.rust import RustSeasonView, RustTodayView
from sensors.api.scouting import AnswersView
from sensors.api.sites import SiteView
from sensors.api.tiles import RiskTileView
from sensors.fiware.notifications import NotifyView

urlpatterns = [
    path("api/v1/fiware/notify/", NotifyView.as_view(), name="fiware-notify"),
    path("api/v1/stations/<int:pk>/forecast/", ForecastView.as_view()),
    path("api/v1/stations/<int:pk>/condensed-model/", CondensedModelView.as_view()),
    path("api/v1/stations/<int:pk>/track-record/", TrackRecordView.as_view()),
    path("api/v1/probes/<int:pk>/cycles/", soil.CyclesView.as_view()),
    path("api/v1/probes/<int:pk>/cycles/<int:cycle>/correct/", soil.CorrectionView.as_view()),
    path("api/v1/probes/<int:pk>/schedule/", soil.ScheduleView.as_view()),
    path("api/v1/probes/<int:pk>/series/", soil.SeriesView.as_view()),
    path("api/v1/probes/<int:pk>/settings/", soil.SoilSettingsView.as_view()),
    path("api/v1/probes/<int:pk>/irrigations/", soil.IrrigationsView.as_view()),
    path("api/v1/probes/<int:pk>/irrigations/<int:irrigation>/", soil.IrrigationView.as_view()),
    path("api/v1/probes/<int:pk>/confusion/", soil.ConfusionView.as_view()),
    path("tiles/risks/<int:z>/<int:x>/<int:y>.mvt", RiskTileView.as_view()),
    path("api/v1/parcels/<int:pk>/rust/", RustTodayView.as_view()),
    path("api/v1/parcels/<int:pk>/rust/season/", RustSeasonView.as_view()),
    path("api/v1/growth-stages/", GrowthStagesView.as_view()),
    path("api/v1/rust-schemes/", include("sensors.api.rust_schemes")),
    path("api/v1/parcels/<int:pk>/site/", SiteView.as_view()),
    path("api/v1/parcels/<int:pk>/rust/answers/", AnswersView.as_view()),
    path("api/v1/parcels/<int:pk>/rust/incidence/", IncidenceView.as_view()),
]
