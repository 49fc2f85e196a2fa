"""The pending work that a change to claims leaves behind; see `core.pending`."""

SEASON_CHANGED = "parcels.season"  # by a run
CLAIM_CHANGED = "parcels.claim"  # by a decision or an amendment
CROP_CHANGED = "parcels.crop"  # by an amendment; the key is a parcel's id
REGISTER_CHANGED = "parcels.register"  # the key is an organisation's id
