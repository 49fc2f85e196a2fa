// The stations, each with its health, its latest temperature and tonight's outlook.

import { line, write } from "../../alerts/subscriptions/actions.js";
import { getAll } from "../../parcels/map/api.js";
import { byId, element } from "../../parcels/map/dom.js";
import { probability } from "../../parcels/map/format.js";
import { keepFresh, onSave } from "../live.js";
import { healthBadge, loadForecast, nightBadge, nightOf, stateOf } from "../station_state.js";
import { ago, celsius, clock, say, UNKNOWN } from "../words.js";

const pageOf = (station) => `/admin/stations/${station.id}/`;
const inSight = new Set(); // of a thousand stations, only these are asked for their forecast
const rows = new Map();
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    inSight[isIntersecting ? "add" : "delete"](target);
    if (isIntersecting) showNight(target);
  }
});

function showStation(station) {
  if (!rows.has(station.id)) {
    const link = element("a", { href: pageOf(station) });
    const row = element("li", {}, line("name", link, line("")), line("latest"), line("night"));
    rows.set(station.id, row);
    byId("stations").append(row);
    watcher.observe(row);
  }
  const row = Object.assign(rows.get(station.id), { station });
  const state = stateOf(station);
  row.querySelector("a").textContent = station.name;
  row.querySelector(".name div").replaceChildren(healthBadge(state));
  row.querySelector(".latest").replaceChildren(
    element("strong", {}, state === "ok" ? celsius(station.health.temperature_c) : UNKNOWN),
    line("note", station.last_reading_at && ago(station.last_reading_at)),
  );
}

async function showNight(row) {
  const { station } = row;
  const forecast = stateOf(station) === "ok" ? await loadForecast(station).catch(() => null) : null;
  const night = nightOf(station, forecast);
  const text = night
    ? say(gettext("Tonight %(minimum)s around %(hour)s, chance of frost %(chance)s"), {
        minimum: celsius(night.minimum),
        hour: clock(night.coldest_at, station.timezone),
        chance: probability(night.frost_probability),
      })
    : gettext("No current forecast");
  const caveat = night && forecast.provisional && ` (${gettext("provisional")})`;
  row.querySelector(".night").replaceChildren(nightBadge(night), line("note", text, caveat));
}

keepFresh(async () => {
  const stations = await getAll("stations/", { page_size: 1000 });
  const ids = new Set(stations.map(({ id }) => id));
  for (const [id, row] of rows) row.hidden = !ids.has(id);
  stations.forEach(showStation);
  byId("no-stations").hidden = stations.length > 0;
  await Promise.all([...inSight].map(showNight));
});

if (byId("add")) {
  byId("adding").querySelector("[name=timezone]").value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  byId("add").onclick = () => byId("adding").showModal();
  onSave(byId("adding"), async (given) => {
    location.assign(pageOf(await write("POST", "stations/", { ...given, altitude_m: given.altitude_m || null })));
  });
}
