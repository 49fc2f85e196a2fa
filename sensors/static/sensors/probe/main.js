// Loads a probe's page, and keeps it fresh.

import { get } from "../../parcels/map/api.js";
import { byId, config } from "../../parcels/map/dom.js";
import { keepFresh } from "../live.js";
import { loadSchedule } from "../probe_state.js";
import { refreshLog } from "./advising.js";
import { refreshCharts, turnPage } from "./chart.js";
import { refreshAgreement, showCycles } from "./cycles.js";
import { showSummary } from "./summary.js";

const refresh = keepFresh(async () => {
  const probe = await get(`probes/${config.probe}/`);
  const schedule = await loadSchedule(probe);
  const hasReadings = Boolean(probe.last_reading_at);
  byId("probe").hidden = false;
  byId("first-readings").hidden = hasReadings;
  byId("measurements").hidden = !hasReadings;
  showSummary(probe, schedule);
  const [cycles] = await Promise.all([hasReadings ? refreshCharts(probe, schedule) : [], refreshAgreement(), refreshLog(probe.timezone)]);
  if (cycles) showCycles(cycles, probe.timezone, schedule.why_no_cycles);
});

byId("days").onchange = refresh;
for (const [id, pages] of Object.entries({ earlier: 1, later: -1 })) {
  byId(id).onclick = () => {
    turnPage(pages);
    refresh();
  };
}
