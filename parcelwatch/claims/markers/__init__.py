"""Dated signs of what happened on a parcel, read from its curve and never from its claim."""

from parcelwatch.claims.markers.find import Markers, find_markers

__all__ = ["Markers", "find_markers"]
