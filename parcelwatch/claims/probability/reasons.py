"""Every sentence that explains a verdict. Each is whole, so that it can be translated."""

from parcelwatch.translatable import N_

NO_CROP = N_("No crop was declared for this parcel (crops found: 0, needed: 1).")
TOO_SMALL = N_(
    "The parcel is too small or narrow to be measured from orbit "
    "(pixels clear of its border: 0, needed: 1)."
)
TOO_FEW_DATES = N_("There are too few clear satellite dates (found: {found}, needed: {needed}).")
TOO_LITTLE_SEASON = N_(
    "The clear satellite dates miss too much of the growing season "
    "(found: {found} % of what other parcels show, needed: {needed} %)."
)
ONE_CROP = N_("There are too few different crops in the area to compare (found: 1, needed: 2).")
TOO_FEW_EXAMPLES = N_(
    "Too few other parcels declare {crop} to show what it looks like "
    "(found: {found}, needed: {needed})."
)
TOO_FEW_PEERS = N_(
    "Too few parcels within {radius_km:g} km declare {crop} (found: {found}, needed: {needed})."
)
TOO_FEW_SHARED_DATES = N_(
    "Too few dates can be compared with other parcels of {crop} (found: {found}, needed: {needed})."
)
ALIKE = N_(
    "The parcel may be {rival}, but here {crop} and {rival} look too alike from orbit to say "
    "(told apart: {found} times in 100, needed: {needed})."
)

FITS = N_("The parcel's growth through the season fits {crop}.")
FITS_LOOSELY = N_(
    "The parcel's growth is not typical of {crop}, but the evidence is too weak to doubt the claim."
)
LOOKS_LIKE_RIVAL = N_("The parcel's growth through the season looks like {rival}, not like {crop}.")
THIN_EVIDENCE = N_("So few other parcels declare {crop} that this is weak evidence.")

NEAR_PEERS = N_("It was compared with {found} parcels of that crop within {radius_km:g} km.")
WIDENED = N_(
    "Fewer than {needed} parcels within {radius_km:g} km declare that crop, "
    "so the search was widened to {widened_km} km."
)
WIDENED_TO_REGION = N_(
    "Too few parcels nearby could be compared, so the search was widened to the whole region "
    "(other parcels of that crop: {found})."
)
