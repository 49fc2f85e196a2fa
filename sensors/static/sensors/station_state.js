// What can be said of a station now and tonight. Old data says nothing, even if no worker ran.

import { get } from "../parcels/map/api.js";
import { config } from "../parcels/map/dom.js";
import { isStale, levelBadge } from "./words.js";

export function stateOf({ active, health, last_reading_at: lastAt }) {
  if (!active) return "unused";
  if (!lastAt) return "new";
  if (isStale(lastAt)) return "silent";
  if (health.state === "ok") return isStale(health.measured_at) ? "faulty" : "ok";
  return health.state === "faulty" ? "faulty" : "unchecked";
}

export function healthBadge(state) {
  const badges = {
    ok: ["none", gettext("Reporting")],
    silent: ["alert", gettext("Silent")],
    faulty: ["alert", gettext("Faulty")],
    stuck: ["alert", gettext("Stuck")],
    new: ["unknown", gettext("No readings yet")],
    unchecked: ["unknown", gettext("Being checked")],
    unused: ["unknown", gettext("Not in use")],
  };
  return levelBadge(...badges[state]);
}

export async function loadForecast(station) {
  if (!station.last_reading_at) return null;
  return get(`stations/${station.id}/forecast/`).catch((error) => {
    if (error.status !== 404) throw error;
    return null;
  });
}

export function nightOf(station, forecast) {
  const holds = stateOf(station) === "ok" && forecast?.night && !forecast.stale;
  return holds && Date.parse(forecast.night.end) > Date.now() ? forecast.night : null;
}

export function nightBadge(night) {
  if (!night) return levelBadge("unknown");
  if (night.minimum <= 0) return levelBadge("alarm", gettext("Frost likely"));
  if (night.minimum <= config.alarmC || night.low <= 0) return levelBadge("alert", gettext("Frost possible"));
  if (night.minimum <= config.alertC) return levelBadge("alert", gettext("Cold night"));
  return levelBadge("none", gettext("Frost unlikely"));
}
