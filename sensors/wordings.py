"""The sentences that describe risks and sensor faults."""

from django.utils.translation import gettext_lazy as _

from core.wordings import Wording

STAND_BY = _("Get frost protection ready. An alarm follows if the temperature falls that far.")
CHECK_BY_HAND = _("Check the temperature in the field yourself.")

WORDINGS = {
    "frost.quiet": Wording(
        _("%(name)s should stay safe tonight, at about %(minimum_c)s °C or more."), ""
    ),
    "frost.tonight": Wording(
        _("%(name)s may cool to %(minimum_c)s °C in the coming night."),
        _("Look again in the afternoon."),
    ),
    "frost.outlook": Wording(
        _("%(name)s may cool to %(minimum_c)s °C, around %(coldest_at)s."), STAND_BY
    ),
    "frost.stage": Wording(
        _(
            "%(name)s has a %(percent)s %% chance of reaching %(critical_c)s °C, "
            "which damages the crop at this stage. It is coldest around %(coldest_at)s."
        ),
        STAND_BY,
    ),
    "frost.unconfirmed": Wording(
        _("%(name)s shows a sudden %(temperature_c)s °C, which may be a sensor fault."),
        _("Get ready. An alarm follows if the next reading is as cold."),
    ),
    "frost.live": Wording(
        _("%(name)s is down to %(temperature_c)s °C."),
        _("Start frost protection. Start sprinklers only while the wet bulb is above 0 °C."),
    ),
    "frost.unknown": Wording(
        _("The frost risk of %(name)s is unknown: station %(station)s has no current forecast."),
        CHECK_BY_HAND,
    ),
    "frost.blind": Wording(
        _("%(name)s is at risk of frost, and station %(station)s has stopped giving usable data."),
        CHECK_BY_HAND,
    ),
    "frost.no_coverage": Wording(
        _("No station is within 10 km and 200 m of altitude of %(name)s."),
        _("Add a station, or assign one to the parcel."),
    ),
    "stale": Wording(_("The data for %(name)s is too old to say."), ""),
    "sensor.silent": Wording(
        _("%(name)s has sent nothing since %(last_at)s."),
        _("Check its power and its connection. Until then, its risks are unknown."),
    ),
    "sensor.faulty": Wording(
        _("%(name)s sends no usable temperature."),
        _("Check its thermometer and wiring. Until then, its risks are unknown."),
    ),
}
