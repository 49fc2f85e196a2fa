"""Every sentence that explains a verdict. Each is whole, so that it can be translated."""

NO_CROP = "No crop was declared for this parcel (crops found: 0, needed: 1)."
TOO_SMALL = (
    "The parcel is too small or narrow to be measured from orbit "
    "(pixels clear of its border: 0, needed: 1)."
)
TOO_FEW_DATES = "There are too few clear satellite dates (found: {found}, needed: {needed})."
TOO_LITTLE_SEASON = (
    "The clear satellite dates miss too much of the growing season "
    "(found: {found} % of what other parcels show, needed: {needed} %)."
)
ONE_CROP = "There are too few different crops in the area to compare (found: 1, needed: 2)."
TOO_FEW_EXAMPLES = (
    "Too few other parcels declare {crop} to show what it looks like "
    "(found: {found}, needed: {needed})."
)
TOO_FEW_PEERS = (
    "Too few parcels within {radius_km:g} km declare {crop} (found: {found}, needed: {needed})."
)
TOO_FEW_SHARED_DATES = (
    "Too few dates can be compared with other parcels of {crop} (found: {found}, needed: {needed})."
)
ALIKE = (
    "The parcel may be {rival}, but here {crop} and {rival} look too alike from orbit to say "
    "(told apart: {found} times in 100, needed: {needed})."
)

FITS = "The parcel's growth through the season fits {crop}."
FITS_LOOSELY = (
    "The parcel's growth is not typical of {crop}, but the evidence is too weak to doubt the claim."
)
LOOKS_LIKE_RIVAL = "The parcel's growth through the season looks like {rival}, not like {crop}."
THIN_EVIDENCE = "So few other parcels declare {crop} that this is weak evidence."

NEAR_PEERS = "It was compared with {found} parcels of that crop within {radius_km:g} km."
WIDENED = (
    "Fewer than {needed} parcels within {radius_km:g} km declare that crop, "
    "so the search was widened to {widened_km} km."
)
WIDENED_TO_REGION = (
    "Too few parcels nearby could be compared, so the search was widened to the whole region "
    "(other parcels of that crop: {found})."
)
