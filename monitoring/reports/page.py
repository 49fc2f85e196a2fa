"""The printable case report."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from core.admin.site import actor_of, site
from monitoring.reports.api import ReportChipSerializer
from monitoring.reports.chart import chart
from monitoring.reports.replay import replay
from parcels.admin.outline import outline
from parcels.models import Parcel, Review
from parcels.models.runs import MARKERS
from parcels.reasons import translated_reason


def report_page(request: HttpRequest, pk: int) -> HttpResponse:
    review = get_object_or_404(Review.objects.visible_to(actor_of(request)), pk=pk)
    case = replay(review)
    markers = review.assessment.marker_list if review.assessment else []
    centre = case["outline"].centroid
    page = {
        "title": _("Case report: parcel %(parcel_id)s") % case,
        "drawing": outline(Parcel(pk=review.claim_id, geometry=case["outline"], latitude=centre.y)),
        "centre": centre,
        "reason": review.assessment and translated_reason(review.assessment.reason),
        "chart": case["curve"] and chart(case["curve"], markers),
        "markers": [marker | {"label": dict(MARKERS)[marker["kind"]]} for marker in markers],
        "chips": ReportChipSerializer(case["chips"], many=True).data,
        "later_review": review.claim.reviews.filter(pk__gt=pk).order_by("pk").last(),
        "amended_since": review.claim.version > review.claim_version,
    }
    return render(request, "reports/case.html", site.each_context(request) | case | page)
