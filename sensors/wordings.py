"""The sentences that describe risks and sensor faults."""

from django.utils.translation import gettext_lazy as _

from core.wordings import Wording

STAND_BY = _("Get frost protection ready. You will be told again when it is time to start.")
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
    "soil.fine": Wording(_("%(name)s has enough water for the next two days."), ""),
    "soil.soon": Wording(
        _("%(name)s will need water by %(due_on)s."), _("Order water or plan the irrigation now.")
    ),
    "soil.due": Wording(
        _("Irrigation is due at %(name)s by %(due_on)s."),
        _("Irrigate up to the full line, unless enough rain is on its way."),
    ),
    "soil.dry": Wording(
        _("The soil at %(name)s has dried below the refill line."),
        _("Irrigate as soon as you can: the crop may be short of water."),
    ),
    "soil.waterlogged": Wording(
        _("The soil at %(name)s has stayed above the full line for a day or more."),
        _("Hold back irrigation, and look for a leak or a blocked drain."),
    ),
    "soil.not_arrived": Wording(
        _("The irrigation of %(irrigated_on)s at %(name)s did not reach the roots."),
        _("Check the pump, valves, filters and emitters. If they work, irrigate for longer."),
    ),
    "soil.unknown": Wording(
        _("The soil water of %(name)s is unknown: probe %(probe)s cannot tell at present."),
        _("Check the soil in the field yourself."),
    ),
    "soil.no_line": Wording(
        _("The soil water of %(name)s is unknown: probe %(probe)s has no refill line yet."),
        _("An adviser can set the line. Until then, check the soil in the field yourself."),
    ),
    "rust.low": Wording(_("Conditions at %(name)s do little to favour coffee rust."), ""),
    "rust.medium": Wording(
        _("Conditions at %(name)s partly favour coffee rust: %(favouring_factors)s."),
        _("Look under the leaves for orange spots on your next round."),
    ),
    "rust.high": Wording(
        _("Conditions at %(name)s strongly favour coffee rust: %(favouring_factors)s."),
        _(
            "Scout the plot this week and record the leaves with rust. "
            "If you find any, ask your adviser whether to spray."
        ),
    ),
    "rust.very_high": Wording(
        _("Conditions at %(name)s very strongly favour coffee rust: %(favouring_factors)s."),
        _(
            "Scout the plot within two days and record the leaves with rust. "
            "Ask your adviser about protective spraying."
        ),
    ),
    "rust.unknown": Wording(
        _("Too little is known to say how far conditions at %(name)s favour coffee rust."),
        _("Enter or answer what is missing: %(missing_factors)s."),
    ),
    "stale": Wording(_("The data for %(name)s is too old to say."), ""),
    "sensor.silent": Wording(
        _("%(name)s has sent nothing since %(last_at)s."),
        _("Check its power and its connection. Until then, its risks are unknown."),
    ),
    "sensor.stuck": Wording(
        _("%(name)s has repeated the same reading since %(since_on)s."),
        _("Check the sensor and its cable. Until then, its risks are unknown."),
    ),
    "sensor.faulty": Wording(
        _("%(name)s sends no usable temperature."),
        _("Check its thermometer and wiring. Until then, its risks are unknown."),
    ),
}
