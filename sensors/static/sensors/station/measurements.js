// The chart of what the station measured, and of what is forecast.

import { get, getAll, latestOnly } from "../../parcels/map/api.js";
import { byId, config } from "../../parcels/map/dom.js";
import { nights } from "../nights.js";
import { stateOf } from "../station_state.js";
import { seconds, timeChart } from "../time_chart.js";
import { isStale } from "../words.js";

const DAY_S = 86400;
const MAX_RAW_DAYS = 7;
const TEMPERATURE = "air_temperature";
const VARIABLES = {
  [TEMPERATURE]: { title: gettext("Temperature") },
  relative_humidity: { title: gettext("Humidity") },
  dew_point: { title: gettext("Dew point") },
  wind_speed: { title: gettext("Wind speed"), floor: 0 },
  wind_direction: { title: gettext("Wind direction"), floor: 0, style: "points" },
  precipitation: { title: gettext("Rain"), floor: 0, style: "bars" },
  solar_radiation: { title: gettext("Solar radiation"), floor: 0 },
  pressure: { title: gettext("Pressure") },
  soil_temperature: { title: gettext("Soil temperature") },
  leaf_wetness: { title: gettext("Leaf wetness"), floor: 0 },
};
const LIMITS = [
  { value: config.alertC, colour: "#9a6b00" },
  { value: config.alarmC, colour: "#c2570c" },
  { value: 0, colour: "#bb2429" },
];

const draw = timeChart(byId("chart"));
const offered = new Set();
const load = latestOnly((since, step) =>
  Promise.all([
    getAll(`stations/${config.station}/readings/`, { since, step, page_size: 1000 }),
    get(`stations/${config.station}/gaps/`, { since, until: new Date().toISOString() }),
  ]),
);

export async function refreshChart(station, forecast) {
  const [days, now] = [Number(byId("days").value), Date.now() / 1000];
  const start = now - days * DAY_S;
  const isHourly = days > MAX_RAW_DAYS;
  const loaded = await load(new Date(start * 1000).toISOString(), isHourly ? "hour" : null);
  if (!loaded) return;
  const rows = loaded[0];
  const gaps = loaded[1].results.map((gap) => [seconds(gap.start), seconds(gap.end)]);
  if (isStale(station.last_reading_at)) gaps.push([seconds(station.last_reading_at), now]);
  offerVariables(rows);

  const name = byId("variable").value;
  const { title, floor, style = "line" } = VARIABLES[name];
  const isForecast = name === TEMPERATURE && forecast && !forecast.stale && stateOf(station) === "ok";
  const ahead = isForecast ? forecastCurves(forecast) : { curves: [], bands: [] };
  const period = [start, isForecast ? seconds(forecast.hours.at(-1).time) : now + (days * DAY_S) / 20];
  const isEmpty = !rows.some((row) => has(row, name));
  byId("chart").hidden = isEmpty;
  byId("no-readings").hidden = !isEmpty;
  if (isEmpty) return;
  const label = isHourly ? gettext("Measured, hourly") : gettext("Measured");
  draw({
    title,
    floor,
    period,
    zone: station.timezone,
    unit: config.units[name],
    curves: [
      ...ahead.curves,
      { label, colour: "#16242a", style, ...trusted(rows, name, gaps) },
      { label: gettext("Marked as faulty"), colour: "#bb2429", style: "points", ...marked(rows, name) },
    ],
    bands: ahead.bands,
    shades: [
      { label: gettext("Night"), colour: "#2a3f7a14", spans: nights(station, period) },
      { label: gettext("No data"), colour: "#e8a31740", spans: gaps },
    ],
    limits: name === TEMPERATURE ? LIMITS : [],
  });
}

const has = (row, name) => (row[name] ?? null) !== null;

function offerVariables(rows) {
  for (const [name, { title }] of Object.entries(VARIABLES)) {
    if (offered.has(name) || !(name === TEMPERATURE || rows.some((row) => has(row, name)))) continue;
    offered.add(name);
    byId("variable").add(new Option(`${title} (${config.units[name]})`, name));
  }
}

/** The line breaks at each gap and at each marked reading. */
function trusted(rows, name, gaps) {
  const points = [
    ...rows.map((row) => [seconds(row.time), row.quality?.[name] ? null : (row[name] ?? null)]),
    ...gaps.map(([start]) => [start + 1, null]),
  ].sort(([one], [other]) => one - other);
  return { times: points.map(([time]) => time), values: points.map(([, value]) => value) };
}

/** A code such as -999 would flatten the rest of the chart, so it only breaks the line. */
function marked(rows, name) {
  const faulty = rows.filter((row) => row.quality?.[name] && row.quality[name] !== "out_of_range");
  return { times: faulty.map((row) => seconds(row.time)), values: faulty.map((row) => row[name]) };
}

function forecastCurves({ hours }) {
  const times = hours.map((hour) => seconds(hour.time));
  const column = (name) => hours.map((hour) => hour[name]);
  return {
    curves: [
      { label: gettext("Forecast"), colour: "#1c7ed6", style: "dashed", times, values: column("temperature") },
      { label: gettext("Forecast wet bulb"), colour: "#8a5cd6", style: "dotted", times, values: column("wet_bulb") },
    ],
    bands: [{ label: gettext("80 % band"), colour: "#1c7ed630", times, low: column("low"), high: column("high") }],
  };
}
