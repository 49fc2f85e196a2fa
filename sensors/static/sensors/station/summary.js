// The cards for now and for tonight.

import { byId } from "../../parcels/map/dom.js";
import { probability } from "../../parcels/map/format.js";
import { fill, showPlace } from "../cards.js";
import { healthBadge, nightBadge, nightOf, stateOf } from "../station_state.js";
import { ago, celsius, clock, decimal, say, UNKNOWN } from "../words.js";

export function showSummary(station, forecast) {
  showPlace(station);
  showNow(station);
  showTonight(station, forecast);
}

function showNow(station) {
  const state = stateOf(station);
  const health = state === "ok" ? station.health : {};
  const at = health.measured_at ?? station.last_reading_at;
  const cautions = {
    silent: gettext("This station has stopped sending. Check its power and its connection."),
    faulty: gettext("This station sends no usable temperature. Check its thermometer."),
    ok: (health.wet_bulb_c ?? 1) <= 0 && gettext("The wet bulb is at or below 0 °C. Starting sprinklers now can do harm."),
  };
  byId("health").replaceChildren(healthBadge(state));
  fill("now", cautions[state], [
    [gettext("Temperature"), celsius(health.temperature_c)],
    [gettext("Wet bulb"), celsius(health.wet_bulb_c)],
    [gettext("Measured"), ago(at), at && clock(at, station.timezone)],
  ]);
}

function showTonight(station, forecast) {
  const night = nightOf(station, forecast);
  const time = (moment, parts) => clock(moment, station.timezone, parts);
  const range = night && say(gettext("80 %: %(low)s to %(high)s"), { low: decimal(night.low), high: celsius(night.high) });
  const issued = night && say(gettext("issued %(time)s"), { time: time(forecast.issued) });
  byId("outlook").replaceChildren(nightBadge(night));
  fill("tonight", caveat(night, forecast), [
    [gettext("Minimum"), celsius(night?.minimum), range],
    [
      gettext("Coldest at"),
      night ? time(night.coldest_at, { timeStyle: "short" }) : UNKNOWN,
      night && time(night.coldest_at, { weekday: "long" }),
    ],
    [gettext("Chance of frost"), probability(night?.frost_probability ?? null), issued],
  ]);
}

function caveat(night, forecast) {
  if (night) return forecast.provisional && gettext("Provisional: this station has little history to learn from. Leave a wider margin.");
  if (!forecast) return gettext("There is no forecast. It needs a temperature from the last two hours.");
  return say(gettext("Tonight is unknown: the last forecast was issued %(ago)s and does not hold. Check the temperature yourself."), {
    ago: ago(forecast.issued),
  });
}
