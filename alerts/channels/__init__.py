"""One small module for each way to reach someone. `contract` says what they share."""

from importlib import import_module
from typing import cast

from alerts.channels.contract import Sender


def sender(channel: str) -> Sender:
    """`channel` is a value of `alerts.models.Channel`. Its libraries load on first use."""
    return cast(Sender, import_module(f"{__name__}.{channel}"))
