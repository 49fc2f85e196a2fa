// The charts of the root zone, with its phases, lines and forecast, and of each depth.

import { get, getAll, latestOnly } from "../../parcels/map/api.js";
import { byId, config } from "../../parcels/map/dom.js";
import { digitsFor, isCurrent, moisture } from "../probe_state.js";
import { seconds, timeChart } from "../time_chart.js";

const [HOUR_S, DAY_S] = [3600, 86400];
const DEPTH_COLOURS = ["#d98e04", "#2f9e6e", "#1c7ed6", "#8a5cd6", "#c2417c", "#56666d"];
const iso = (time) => new Date(time * 1000).toISOString();

const [drawRoot, drawDepths] = [timeChart(byId("chart")), timeChart(byId("depths"), 220)];
const load = latestOnly((start, end) =>
  Promise.all([
    get(`probes/${config.probe}/series/`, { since: iso(start), until: iso(end) }),
    getAll(`probes/${config.probe}/cycles/`, { since: iso(start), until: iso(end), page_size: 1000 }),
  ]),
);
let daysBack = 0;

export function turnPage(pages) {
  daysBack = Math.max(daysBack + pages * Number(byId("days").value), 0);
}

/** Resolves to the period's cycles. Periods count back from the last reading, however old it is. */
export async function refreshCharts(probe, schedule) {
  const lastAt = seconds(probe.last_reading_at);
  const end = lastAt - daysBack * DAY_S;
  const start = Math.max(end - Number(byId("days").value) * DAY_S, Math.min(seconds(probe.first_reading_at), end - DAY_S));
  const loaded = await load(start, end + 1);
  if (!loaded) return null;
  const [series, cycles] = loaded;
  const isEmpty = !series.root.some((value) => value !== null);
  byId("earlier").disabled = start <= seconds(probe.first_reading_at);
  byId("later").disabled = daysBack === 0;
  byId("charts").hidden = isEmpty;
  byId("no-readings").hidden = !isEmpty;
  if (isEmpty) return cycles;

  const times = series.times.map(seconds);
  const ahead = schedule.forecast && isCurrent(probe, schedule) && !daysBack ? forecastOf(schedule) : { curves: [], bands: [], shades: [] };
  const shared = {
    zone: probe.timezone,
    unit: "",
    digits: digitsFor(series.root.findLast((value) => value !== null)),
    period: [start, ahead.curves[0]?.times.at(-1) ?? end],
  };
  const rain = rainOf(times, series.rain);
  const stuckAt = schedule.alarms.find(({ alarm }) => alarm === "stuck")?.facts.since_at;
  const phases = phasesOf(cycles, stuckAt ? seconds(stuckAt) : lastAt);
  const root = { label: gettext("Root zone"), colour: "#16242a", style: "line", times, values: series.root };
  drawRoot({
    ...shared,
    title: root.label,
    curves: [...rain, root, ...ahead.curves],
    bands: ahead.bands,
    shades: [...phases, ...ahead.shades],
    limits: [
      { value: schedule.full, colour: "#1864ab", label: `${gettext("Full")} ${moisture(schedule.full)}` },
      { value: schedule.refill, colour: "#c2570c", label: `${gettext("Refill")} ${moisture(schedule.refill)}` },
    ].filter(({ value }) => value !== null),
  });
  const depths = series.depths_cm.map((depth, at) => ({
    label: depth ? `${depth} cm` : gettext("Depth not given"),
    colour: DEPTH_COLOURS[at % DEPTH_COLOURS.length],
    style: at < DEPTH_COLOURS.length ? "line" : "dashed",
    times,
    values: series.by_depth[at],
  }));
  drawDepths({ ...shared, title: gettext("By depth"), curves: [...rain, ...depths] });
  return cycles;
}

function rainOf(times, rain) {
  if (!rain?.some((mm) => mm !== null)) return [];
  return [{ label: gettext("Rain"), colour: "#4dabf7", style: "bars", sideUnit: "mm", times, values: rain }];
}

function phasesOf(cycles, lastAt) {
  const span = (from, to) => [seconds(from), to ? seconds(to) : Math.max(lastAt, seconds(from))];
  const invalid = cycles.filter(({ verdict }) => verdict === "invalid");
  const others = cycles.filter(({ verdict }) => verdict !== "invalid");
  const consuming = others.filter((cycle) => cycle.consumption_start);
  return [
    { label: gettext("Wetting"), colour: "#1c7ed655", spans: cycles.map(({ start, peak }) => span(start, peak)) },
    { label: gettext("Fall"), colour: "#8a5cd62b", spans: others.map((cycle) => span(cycle.peak, cycle.consumption_start ?? cycle.end)) },
    { label: gettext("Consumption"), colour: "#2f9e6e1c", spans: consuming.map((cycle) => span(cycle.consumption_start, cycle.end)) },
    { label: gettext("Invalid cycle"), colour: "#bb24291f", spans: invalid.map(({ peak, end }) => span(peak, end)) },
  ];
}

function forecastOf({ issued, forecast, low, high, earliest, latest }) {
  const times = forecast.map((_, at) => seconds(issued) + (at + 1) * HOUR_S);
  const due = earliest ? [[seconds(earliest), latest ? seconds(latest) : times.at(-1)]] : [];
  return {
    curves: [{ label: gettext("Forecast"), colour: "#1c7ed6", style: "dashed", times, values: forecast }],
    bands: [{ label: gettext("80 % band"), colour: "#1c7ed630", times, low, high }],
    shades: [{ label: gettext("Next irrigation"), colour: "#e8a31730", spans: due.filter(([from]) => from < times.at(-1)) }],
  };
}
