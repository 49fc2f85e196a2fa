"""What alerts are about, and how pressing they are."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Kind(models.TextChoices):
    CLAIM = "claim", _("Doubtful claim")
    NOTICE = "notice", _("Notice about a claim")
    FROST = "frost", _("Frost")
    SOIL_WATER = "soil_water", _("Soil water")
    RUST = "rust", _("Coffee rust")
    SENSOR = "sensor", _("Sensor fault")


class Severity(models.IntegerChoices):
    INFO = 1, _("Information")
    ALERT = 2, _("Alert")
    ALARM = 3, _("Alarm")

    @property
    def word(self) -> str:
        """As the API spells it."""
        return self.name.lower()


# A suspicion reaches a farmer only as a notice, which an inspector releases.
HIDDEN_FROM_FARMERS = frozenset({Kind.CLAIM})
# People are told when these end.
WITH_ALL_CLEAR = frozenset({Kind.FROST, Kind.SENSOR})


def breaks_quiet_hours(kind: str, severity: int) -> bool:
    return kind == Kind.FROST and severity == Severity.ALARM
