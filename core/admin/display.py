"""Small pieces of markup that several record pages share."""

import json
from typing import Any

from django.utils.html import format_html, format_html_join


def badge(value: str, label: Any) -> str:
    return format_html('<span class="badge" data-status="{}">{}</span>', value, label)


def pairs(values: dict[str, Any] | None) -> str | None:
    """A stored JSON object, as names and values."""
    if not values:
        return None
    rows = (
        (
            name.replace("_", " "),
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
        )
        for name, value in values.items()
        if value is not None
    )
    return format_html(
        '<dl class="pairs">{}</dl>', format_html_join("", "<dt>{}</dt><dd>{}</dd>", rows)
    )
