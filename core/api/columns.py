"""Lets a serializer's fields name the columns of a query, for rows that need no model."""

from typing import Any

from rest_framework.serializers import Serializer


def columns_of(shape: type[Serializer], **others: Any) -> dict[str, Any]:
    """What `values_list` needs for each field: its source, unless `others` says otherwise."""
    fields = shape().fields.items()
    return {name: "__".join(field.source_attrs) for name, field in fields} | others
