"""Which parcels grow coffee."""

from django.db.models import Q, QuerySet

from parcels.models import Parcel
from sensors.models import Site

# A variety counts only at the start: Grevillea robusta is a shade tree.
COFFEE_NAMES = r"coffe[ea]|kaffee|\mcaf[eéÉ](tos?|tal)?(?![a-z])|^\s*(ar[aáÁ]bica|robusta)"


def growing_coffee(organisation_id: int, parcels: QuerySet[Parcel]) -> QuerySet[Parcel]:
    sites = Site.objects.filter(organisation=organisation_id).values("parcel_id")
    said_so = sites.filter(Q(grows_coffee=True) | ~Q(rust_values={}))
    return parcels.filter(Q(claim__crop__iregex=COFFEE_NAMES) | Q(parcel_id__in=said_so)).exclude(
        parcel_id__in=sites.filter(grows_coffee=False)
    )
