// The cards for the next irrigation and for the root zone.

import { byId } from "../../parcels/map/dom.js";
import { fill, showPlace } from "../cards.js";
import { moisture, nextIrrigation, outlookBadge, stateOf } from "../probe_state.js";
import { healthBadge } from "../station_state.js";
import { ago, UNKNOWN } from "../words.js";

const SOURCES = {
  adviser: gettext("set by an adviser"),
  learnt: gettext("learnt"),
  wilting: gettext("from the wilting point"),
  unknown: gettext("not learnt yet"),
};
const CAUTIONS = {
  silent: gettext("This probe has stopped sending. Check its power and its connection."),
  stuck: gettext("This probe's readings have stopped changing. Check it, and feel the soil yourself."),
};

export function showSummary(probe, schedule) {
  const state = stateOf(probe, schedule);
  const isOk = state === "ok";
  const [next, range] = nextIrrigation(probe, schedule);
  const warnings = [schedule.why_unknown, ...schedule.alarms.filter(({ alarm }) => alarm !== "due").map(({ summary, advice }) => `${summary} ${advice}`)];
  showPlace(probe);
  byId("outlook").replaceChildren(outlookBadge(probe, schedule));
  fill("next", isOk ? warnings.filter(Boolean).join(" ") : gettext("There is no schedule without current, working readings."), [
    [gettext("The refill line is reached"), next ?? UNKNOWN, range],
  ]);
  byId("health").replaceChildren(healthBadge(state));
  fill("now", CAUTIONS[state], [
    [gettext("Moisture"), isOk ? moisture(schedule.moisture) : UNKNOWN, probe.last_reading_at && ago(probe.last_reading_at)],
    [gettext("Full"), moisture(schedule.full), SOURCES[schedule.full_source ?? "unknown"]],
    [gettext("Refill"), moisture(schedule.refill), SOURCES[schedule.refill_source ?? "unknown"]],
  ]);
}
