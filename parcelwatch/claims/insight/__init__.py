"""Which crops can be told apart, and which are better treated as one."""

from parcelwatch.claims.insight.description import CropInsight, describe_crops

__all__ = ["CropInsight", "describe_crops"]
