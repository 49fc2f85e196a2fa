from parcels.models.attachments import Attachment
from parcels.models.claims import Claim, ClaimVersion, Decision, Review, Status
from parcels.models.crops import CropMapping
from parcels.models.imagery import Chip, Extraction, Imagery, ImageryDay
from parcels.models.imports import Import
from parcels.models.overviews import ClaimChange, StoredOverview
from parcels.models.register import Parcel, Season, Signal
from parcels.models.run_tiles import RunTile, Step, StoredNorms
from parcels.models.runs import Assessment, Run
from parcels.models.samples import Sample, SampledClaim

__all__ = [
    "Assessment",
    "Attachment",
    "Chip",
    "Claim",
    "ClaimChange",
    "ClaimVersion",
    "CropMapping",
    "Decision",
    "Extraction",
    "Imagery",
    "ImageryDay",
    "Import",
    "Parcel",
    "Review",
    "Run",
    "RunTile",
    "Sample",
    "SampledClaim",
    "Season",
    "Signal",
    "Status",
    "Step",
    "StoredNorms",
    "StoredOverview",
]
