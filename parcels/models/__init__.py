from parcels.models.claims import Claim, ClaimVersion, Decision, Review, Status
from parcels.models.crops import CropMapping
from parcels.models.imagery import Chip, Extraction, Imagery, ImageryDay
from parcels.models.imports import Import
from parcels.models.register import Parcel, Season, Signal
from parcels.models.runs import Assessment, Run

__all__ = [
    "Assessment",
    "Chip",
    "Claim",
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
    "Season",
    "Signal",
    "Status",
]
