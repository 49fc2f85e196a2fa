// Loads a station's page, and keeps it fresh.

import { get } from "../../parcels/map/api.js";
import { byId, config } from "../../parcels/map/dom.js";
import { keepFresh } from "../live.js";
import { loadForecast } from "../station_state.js";
import { refreshChart } from "./measurements.js";
import { refreshParcels } from "./parcels.js";
import { refreshRecord } from "./record.js";
import { showSummary } from "./summary.js";

const refresh = keepFresh(async () => {
  const station = await get(`stations/${config.station}/`);
  const forecast = await loadForecast(station);
  const hasReadings = Boolean(station.last_reading_at);
  byId("station").hidden = false;
  byId("first-readings").hidden = hasReadings;
  byId("measurements").hidden = !hasReadings;
  showSummary(station, forecast);
  await Promise.all([hasReadings && refreshChart(station, forecast), refreshParcels(station.timezone), refreshRecord()]);
});

byId("days").onchange = byId("variable").onchange = refresh;
