"""The addresses of sensors that are not under the API's router."""

from django.urls import path

from sensors.api.frost import ForecastView, GrowthStagesView, TrackRecordView
from sensors.api.sites import SiteView
from sensors.fiware.notifications import NotifyView

urlpatterns = [
    path("api/v1/fiware/notify/", NotifyView.as_view(), name="fiware-notify"),
    path("api/v1/stations/<int:pk>/forecast/", ForecastView.as_view()),
    path("api/v1/stations/<int:pk>/track-record/", TrackRecordView.as_view()),
    path("api/v1/growth-stages/", GrowthStagesView.as_view()),
    path("api/v1/parcels/<int:pk>/site/", SiteView.as_view()),
]
