// The parcel's curve over the mean and spread of its peers.

import { byId, element } from "./dom.js";
import * as format from "./format.js";

const HEIGHT_PX = 220;
const DAY_S = 86400;
const COLOURS = {
  own: "#16242a",
  claimed: "#1c7ed6",
  suggested: "#c2570c",
  nearest: "#8a5cd6",
  outliers: "#6b7a80",
};
export const MARKER_SIGNS = {
  mowing: "▼",
  harvest: "◆",
  bare_soil: "■",
  no_farming: "✕",
  not_uniform: "◐",
};
const AXIS = {
  stroke: "#56666d",
  font: `11px ${getComputedStyle(document.body).fontFamily}`,
  grid: { stroke: "#ebefef", width: 1 },
  ticks: { show: false },
};

const hiddenGroups = new Set(["nearest"]); // kept from one case to the next
let plot;

new ResizeObserver(() => plot?.setSize(size())).observe(byId("chart"));

const size = () => ({ width: byId("chart").clientWidth, height: HEIGHT_PX });
const seconds = (dates) => dates.map((date) => Date.parse(date) / 1000);

export function drawChart(evidence, markers) {
  plot?.destroy();
  plot = undefined;
  const curves = curvesOf(evidence);
  const isEmpty = curves.every((curve) => curve.values.every((value) => value === null));
  byId("chart").hidden = byId("chart-key").hidden = isEmpty;
  byId("chart-note").hidden = !isEmpty;
  if (isEmpty) return;

  const data = uPlot.join(curves.map((curve) => [seconds(curve.dates), curve.values]));
  const readout = element("output");
  const options = {
    ...size(),
    padding: [8, 14, 0, 0],
    legend: { show: false },
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), "Etc/UTC"),
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: {
      x: { range: (_, first, last) => [first - 3 * DAY_S, last + 3 * DAY_S] },
      y: { range: (_, lowest) => [Math.min(0, lowest ?? 0), 1] },
    },
    axes: [
      { ...AXIS, size: 26, space: 36, values: dateLabels },
      { ...AXIS, size: 32 },
    ],
    series: [{}, ...curves.map(seriesOf)],
    bands: curves.flatMap((curve, index) =>
      curve.startsBand ? { series: [index + 1, index + 2], fill: `${COLOURS[curve.group]}26` } : [],
    ),
    hooks: {
      draw: [(chart) => drawMarkers(chart, markers)],
      setCursor: [({ cursor }) => (readout.textContent = reading(data, cursor.idx))],
    },
  };
  plot = new uPlot(options, data, byId("chart"));
  plot.over.append(readout);
  const named = curves.filter((curve) => curve.label).reverse();
  byId("chart-key").replaceChildren(...named.map((curve) => keyEntry(curve, curves)));
}

/** A bar over each marker's dates along the foot of the chart, in a row for each kind. */
function drawMarkers(chart, markers) {
  const { ctx: canvas, bbox } = chart;
  const rowPx = 11 * devicePixelRatio;
  const kinds = [...new Set(markers.map(({ kind }) => kind))];
  canvas.save();
  canvas.font = `${rowPx * 0.9}px sans-serif`;
  canvas.textAlign = "center";
  canvas.textBaseline = "middle";
  for (const { kind, first_date: first, last_date: last } of markers) {
    const [left, right] = seconds([first, last]).map((time) => chart.valToPos(time, "x", true));
    const y = bbox.top + bbox.height - rowPx * (kinds.indexOf(kind) + 0.6);
    canvas.fillStyle = "#8a6d3b55";
    canvas.fillRect(left, y - rowPx / 6, right - left, rowPx / 3);
    canvas.fillStyle = "#6b5224";
    canvas.fillText(MARKER_SIGNS[kind], (left + right) / 2, y);
  }
  canvas.restore();
}

/** In drawing order, so the parcel's own curve is last. */
function curvesOf({ dates, ndvi, outliers, claimed, suggested, nearest_peers: nearest }) {
  const own = { width: 2, points: { show: true, size: 5, fill: COLOURS.own } };
  return [
    ...nearest.map((peer, index) => ({
      group: "nearest",
      label: index === 0 && gettext("Closest curves"),
      dates: peer.dates,
      values: peer.ndvi,
      style: { width: 1 },
    })),
    ...bandCurves("suggested", dates, suggested, { dash: [6, 4] }),
    ...bandCurves("claimed", dates, claimed),
    {
      group: "outliers",
      label: outliers.dates.length > 0 && gettext("Left out as cloud"),
      dates: outliers.dates,
      values: outliers.ndvi,
      style: { paths: () => null, points: { show: true, size: 7, width: 1.5, fill: "#fff" } },
    },
    { group: "own", label: gettext("This parcel"), dates, values: ndvi, style: own },
  ];
}

function bandCurves(group, dates, band, style) {
  if (!band) return [];
  const { crop, mean, std } = band;
  const edge = (sign) =>
    mean.map((value, at) => (value === null || std[at] === null ? null : value + sign * std[at]));
  const label = interpolate(gettext("%s, mean ± SD"), [crop]);
  return [
    { group, dates, values: edge(1), style: { width: 0 }, startsBand: true },
    { group, dates, values: edge(-1), style: { width: 0 } },
    { group, dates, values: mean, style: { width: 2, ...style }, label },
  ];
}

function seriesOf({ group, style }) {
  const show = !hiddenGroups.has(group);
  return { stroke: COLOURS[group], spanGaps: true, points: { show: false }, show, ...style };
}

function keyEntry({ group, label }, curves) {
  const box = element("input", {
    type: "checkbox",
    className: "unseen",
    checked: !hiddenGroups.has(group),
  });
  box.onchange = () => {
    hiddenGroups[box.checked ? "delete" : "add"](group);
    curves.forEach((curve, index) => {
      if (curve.group === group) plot.setSeries(index + 1, { show: box.checked });
    });
  };
  const swatch = element("i");
  swatch.style.color = COLOURS[group];
  return element("label", { dataset: { group } }, box, swatch, label);
}

function dateLabels(_plot, ticks, _axis, _space, step) {
  const parts = step < 28 * DAY_S ? { day: "numeric", month: "short" } : { month: "short" };
  return ticks.map((tick) => format.day(tick, parts));
}

function reading(data, index) {
  if ((index ?? null) === null) return "";
  return `${format.day(data[0][index])}: ${format.number(data.at(-1)[index], 2)}`;
}
