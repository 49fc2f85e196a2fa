// A probe's row: its health, its moisture and its next irrigation.

import { line } from "../../alerts/subscriptions/actions.js";
import { element } from "../../parcels/map/dom.js";
import { isCurrent, loadSchedule, moisture, nextIrrigation, outlookBadge, stateOf } from "../probe_state.js";
import { healthBadge } from "../station_state.js";
import { ago, say, UNKNOWN } from "../words.js";

export function showProbe(row, probe) {
  const { schedule } = row;
  const [next] = nextIrrigation(probe, schedule);
  const text = next ? say(gettext("Next irrigation: %(time)s"), { time: next }) : gettext("No irrigation date");
  row.querySelector(".name div").replaceChildren(healthBadge(stateOf(probe, schedule)));
  row.querySelector(".latest").replaceChildren(
    element("strong", {}, isCurrent(probe, schedule) ? moisture(schedule.moisture) : UNKNOWN),
    line("note", probe.last_reading_at && ago(probe.last_reading_at)),
  );
  row.querySelector(".outlook").replaceChildren(outlookBadge(probe, schedule), line("note", text));
}

export async function showSchedule(row, probe) {
  row.schedule = await loadSchedule(probe).catch(() => null);
  showProbe(row, probe);
}
