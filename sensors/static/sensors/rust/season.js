// The season's levels, and the weather behind them.

import { byId } from "../../parcels/map/dom.js";
import { seconds, timeChart } from "../time_chart.js";
import { COLOURS, levelName } from "./levels.js";

const DAY_S = 86400;
const drawLevels = timeChart(byId("level-chart"), 190);
const drawWeather = timeChart(byId("wet-chart"), 240);

export function showSeason({ days }) {
  // The dates are the plot's own already, so no zone may shift them.
  const times = days.map(({ date }) => seconds(date));
  const frame = { zone: "UTC", period: [times[0] - DAY_S / 2, times.at(-1) + 2 * DAY_S], floor: 0, daily: true };
  const column = (name) => days.map((row) => row[name]);
  const daysWhen = (test) => times.filter((_, at) => test(days[at])).map((time) => [time - DAY_S / 2, time + DAY_S / 2]);
  const wetHours = (wetness, label, colour) => {
    const values = days.map((row) => (row.wetness === wetness ? row.wet_hours : null));
    return { label, colour, style: "bars", times, values };
  };
  const isRange = days.some((row) => row.level_low !== row.level_high);
  const certain = days.map((row) => (row.level_low === row.level_high ? row.level_low : null));
  const range = { label: gettext("Possible levels"), colour: "#8d999e66", times, low: column("level_low"), high: column("level_high") };
  drawLevels({
    ...frame,
    title: gettext("Level"),
    unit: "",
    ceiling: 5.9,
    digits: 0,
    curves: [{ label: gettext("Level, by today's scheme and site values"), colour: COLOURS[5], style: "line", times, values: certain }],
    bands: isRange ? [range] : [],
    limits: [3, 5].map((value) => ({ value, colour: COLOURS[4], label: levelName(value) })),
  });
  byId("wet-chart").hidden = days.every(({ wetness, rain_mm: rain }) => !wetness && rain === null);
  drawWeather({
    ...frame,
    title: gettext("Wet hours and rain"),
    unit: "h",
    digits: 0,
    curves: [
      wetHours("measured", gettext("Wet hours, measured"), "#6db3c9"),
      wetHours("estimated", gettext("Wet hours, estimated"), "#b3a8d9"),
      { label: gettext("Rain"), colour: "#16407a", style: "line", times, values: column("rain_mm"), sideUnit: "mm" },
    ],
    shades: [
      { label: gettext("Infection day"), colour: "#e87a3630", spans: daysWhen((row) => row.infection_day) },
      { label: gettext("Readings are missing"), colour: "#8d999e40", spans: daysWhen((row) => !row.wetness || row.missing_hours > 0) },
    ],
  });
}
