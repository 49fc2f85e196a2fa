"""Why a cycle is valid or not, and why a series has none. Amounts are in the probe's unit."""

from parcelwatch.soil.cycle import Cycle
from parcelwatch.translatable import N_

REASONS: dict[str, str] = {
    "empty": N_("There are no readings."),
    "too_short": N_("The readings cover less than two days, too little to show a cycle."),
    "flat": N_("The readings hardly change. Check that the probe is in the soil and working."),
    "noise": N_("The readings are only noise: no rise stands out from it."),
    "no_wetting": N_("The readings show no wetting."),
    "open": N_("Moisture rose by %(rise)s. The cycle is judged when the next wetting ends it."),
    "valid": N_("Moisture rose by %(rise)s, then fell steadily by %(used)s in %(hours)s hours."),
    "gap": N_("Readings are missing for %(hours)s hours of the cycle."),
    "stuck": N_("A sensor did not change for %(hours)s hours."),
    "filled": N_("For %(hours)s hours the readings are a straight line, as in a filled gap."),
    "erratic": N_("The readings jump about by %(noise)s, against a rise of %(rise)s."),
    "slight": N_("The root zone gained only %(rise)s, too little to count as a watering."),
    "slow_rise": N_("Moisture kept rising for %(hours)s hours, longer than it then fell."),
    "interrupted": N_("The next wetting came only %(hours)s hours after the peak."),
    "jump": N_("The readings jumped by %(jump)s at once, as when a probe is disturbed."),
    "stayed_wet": N_("The soil stayed at its wettest for %(hours)s hours."),
    "no_consumption": N_("After draining, moisture fell by only %(used)s in %(hours)s hours."),
    "paper_open": N_("The cycle is judged when the next wetting ends it."),
    "paper_too_short": N_("The cycle lasted less than 2 days."),
    "paper_too_long": N_("The cycle lasted more than 10 days."),
    "paper_small_range": N_("Moisture varied by no more than one point."),
    "paper_brief_irrigation": N_("Moisture rose for no more than 2 hours."),
    "paper_rules_met": N_("The cycle meets the three basic rules."),
    "paper_common": N_("The cycle follows this probe's commonest patterns."),
    "paper_rare": N_("The cycle does not follow this probe's commonest patterns."),
    "paper_like_references": N_("The cycle is shaped like the reference cycles."),
    "paper_unlike_references": N_("The cycle is not shaped like the reference cycles."),
    "paper_usual_moisture": N_("Moisture stayed in the range of the reference cycles."),
    "paper_unusual_moisture": N_("Moisture lay outside the range of the reference cycles."),
}


def sentence(cycle: Cycle) -> str:
    return REASONS[cycle.reason] % cycle.facts
