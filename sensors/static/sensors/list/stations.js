// A station's row: its health, its latest temperature and tonight's outlook.

import { line } from "../../alerts/subscriptions/actions.js";
import { element } from "../../parcels/map/dom.js";
import { probability } from "../../parcels/map/format.js";
import { healthBadge, loadForecast, nightBadge, nightOf, stateOf } from "../station_state.js";
import { ago, celsius, clock, say, UNKNOWN } from "../words.js";

export function showStation(row, station) {
  const state = stateOf(station);
  row.querySelector(".name div").replaceChildren(healthBadge(state));
  row.querySelector(".latest").replaceChildren(
    element("strong", {}, state === "ok" ? celsius(station.health.temperature_c) : UNKNOWN),
    line("note", station.last_reading_at && ago(station.last_reading_at)),
  );
}

export async function showNight(row, station) {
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
  row.querySelector(".outlook").replaceChildren(nightBadge(night), line("note", text, caveat));
}
