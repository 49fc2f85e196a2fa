"""The pending work that a change to claims leaves behind; see `core.pending`."""

SEASON_CHANGED = "parcels.season"  # by a run
CLAIM_CHANGED = "parcels.claim"  # by a decision or an amendment
CROP_CHANGED = "parcels.crop"  # by an amendment; the key is a parcel's id
REGISTER_CHANGED = "parcels.register"  # the key is an organisation's id
CLAIM_AMENDED = "parcels.amended"  # and so due to be scored again
RUN_OUTDATED = "parcels.outdated"  # perhaps, by amendments that were made while it ran
RUN_PUBLISHED = "parcels.published"
