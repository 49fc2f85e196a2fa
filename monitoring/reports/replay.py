"""What was known when a claim was decided, read only from records that are never rewritten."""

from datetime import date
from typing import Any

from django.contrib.gis.geos import GEOSGeometry

from alerts.models import Notice
from parcels.evidence import scored_curve
from parcels.models import Chip, Review


def replay(review: Review) -> dict[str, Any]:
    claim, assessment = review.claim, review.assessment
    versions = list(claim.versions.filter(number__lte=review.claim_version))
    curve = scored_curve(assessment) if assessment else None
    return {
        "review": review,
        "parcel_id": claim.parcel.parcel_id,
        "season": claim.parcel.season.year,
        "crop": versions[-1].crop,
        "outline": _outline(review),
        "versions": versions,
        "assessment": assessment,
        "run": assessment and assessment.run,
        "curve": curve,
        "chips": _chips(review, curve["dates"] + curve["outliers"]["dates"] if curve else []),
        "attachments": list(review.attachments.defer("content")),
        "notices": _notices(review),
        "earlier_reviews": list(claim.reviews.filter(pk__lt=review.pk).order_by("pk")),
    }


def _outline(review: Review) -> GEOSGeometry:
    """The first redrawing since kept the outline that it replaced."""
    later = review.claim.versions.filter(number__gt=review.claim_version)
    former = later.exclude(former_geometry=None).values_list("former_geometry", flat=True)
    return former.first() or review.claim.parcel.geometry


def _chips(review: Review, scored_days: list[date]) -> list[Chip]:
    kept = Chip.objects.filter(
        parcel=review.claim_id, claim_version=review.claim_version, day__in=scored_days
    )
    return list(kept.filter(kept_at__lte=review.decided_at).order_by("day"))


def _notices(review: Review) -> list[Notice]:
    released = Notice.objects.filter(claim=review.claim_id, released_at__lte=review.decided_at)
    notices = list(released.order_by("pk"))
    for notice in notices:
        if notice.answered_at and notice.answered_at > review.decided_at:
            notice.answer, notice.answered_by, notice.answered_at = "", "", None
    return notices
