// A chart over time, in a place's own time zone. Times are in seconds.

import { element } from "../parcels/map/dom.js";
import { clock, decimal } from "./words.js";

const DAY_S = 86400;
const FONT = getComputedStyle(document.body).fontFamily;
const AXIS = { stroke: "#56666d", font: `11px ${FONT}`, grid: { stroke: "#16242a10", width: 1 }, ticks: { show: false } };
const STYLES = {
  line: () => ({ width: 2 }),
  dashed: () => ({ width: 2, dash: [7, 4] }),
  dotted: () => ({ width: 1.5, dash: [2, 3] }),
  edge: () => ({ width: 0 }),
  bars: (fill) => ({ width: 0, fill, paths: uPlot.paths.bars({ size: [1, 20, 2] }) }),
  points: () => ({ paths: () => null, points: { show: true, size: 8, width: 2, fill: "#fff" } }),
};

export const seconds = (moment) => Date.parse(moment) / 1000;

/**
 * Returns a function that draws in `place`, given:
 *   title, zone, unit, period: [start, end], and optionally `floor` and `ceiling` for the value axis, `digits`,
 *           and `daily` to leave the hour out of the readout;
 *   curves: [{label, colour, style, times, values}], where null breaks a line;
 *           one with a `sideUnit` stands low, on an axis of its own at the right;
 *   bands:  [{label, colour, times, low, high}];
 *   shades: [{label, colour, spans: [[start, end]]}];
 *   limits: [{value, colour, label}], drawn as level lines and kept in view.
 */
export function timeChart(place, height = 340) {
  const [frame, key, readout] = [element("div", { role: "img" }), element("ul"), element("output")];
  place.classList.add("time-chart");
  place.append(frame, key, readout);
  const size = () => ({ width: frame.clientWidth, height: frame.clientWidth < 600 ? Math.min(height, 260) : height });
  let plot;
  new ResizeObserver(() => frame.clientWidth && plot?.setSize(size())).observe(frame);

  return ({ title, zone, unit, period, floor, ceiling, digits, daily, curves, bands = [], shades = [], limits = [] }) => {
    const edges = bands.flatMap(({ times, low, high }) => [high, low].map((values) => ({ times, values, style: "edge" })));
    const all = [...edges, ...curves];
    const data = uPlot.join(all.map(({ times, values }) => [times, values]));
    const levels = limits.map(({ value }) => value);
    const side = curves.find(({ sideUnit }) => sideUnit);
    const cursor = plot?.cursor;
    plot?.destroy();
    plot = new uPlot(
      {
        ...size(),
        padding: [10, side ? 0 : 18, 0, 0],
        legend: { show: false },
        tzDate: (time) => uPlot.tzDate(new Date(time * 1000), zone),
        cursor: { y: false, drag: { x: false }, points: { show: false }, left: cursor?.left ?? -10, top: cursor?.top ?? -10 },
        scales: {
          x: { range: period },
          side: { range: (_, _low, high) => [0, 3 * Math.max(high ?? 0, 1)] },
          y: {
            range(_, low, high) {
              const padded = uPlot.rangeNum(Math.min(low ?? 0, ...levels), Math.max(high ?? 1, ...levels), 0.1, true);
              return [floor ?? padded[0], ceiling ?? padded[1]];
            },
          },
        },
        axes: [
          { ...AXIS, size: 28, space: 52, values: (_, ticks, _axis, _space, step) => ticks.map((tick) => tickLabel(tick, step, zone)) },
          { ...AXIS, size: 40 },
          ...(side ? [sideAxis(side)] : []),
        ],
        series: [{}, ...all.map(seriesOf)],
        bands: bands.map(({ colour }, at) => ({ series: [2 * at + 1, 2 * at + 2], fill: colour })),
        hooks: {
          drawAxes: [(chart) => drawBackground(chart, shades, limits, unit)],
          setCursor: [(chart) => (readout.textContent = reading(chart, curves, bands, zone, unit, digits, daily))],
        },
      },
      data,
      frame,
    );
    frame.ariaLabel = title;
    const shown = [
      ...curves.filter(({ values }) => values.some((value) => value !== null)),
      ...bands,
      ...shades.filter(({ spans }) => spans.length),
    ];
    key.replaceChildren(...shown.map(keyEntry));
  };
}

function seriesOf({ colour, style, sideUnit }) {
  return { stroke: colour, scale: sideUnit ? "side" : "y", points: { show: false }, ...STYLES[style](colour) };
}

function sideAxis({ sideUnit }) {
  const values = (_, ticks) => ticks.map((tick) => (tick <= ticks.at(-1) / 2 ? `${tick} ${sideUnit}` : ""));
  return { ...AXIS, scale: "side", side: 1, size: 48, grid: { show: false }, values };
}

function drawBackground(chart, shades, limits, unit) {
  const { ctx: canvas, bbox } = chart;
  const x = (time) => chart.valToPos(time, "x", true);
  const px = devicePixelRatio;
  canvas.save();
  canvas.beginPath();
  canvas.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  canvas.clip();
  for (const { colour, spans } of shades) {
    canvas.fillStyle = colour;
    for (const [start, end] of spans) canvas.fillRect(x(start), bbox.top, x(end) - x(start), bbox.height);
  }
  Object.assign(canvas, { font: `600 ${11 * px}px ${FONT}`, textAlign: "left", textBaseline: "bottom" });
  for (const { value, colour, label } of limits) {
    const y = Math.round(chart.valToPos(value, "y", true));
    canvas.fillStyle = colour;
    canvas.fillRect(bbox.left, y, bbox.width, px);
    canvas.fillText(label ?? `${value} ${unit}`, bbox.left + 4 * px, y - px);
  }
  const now = Math.round(x(Date.now() / 1000));
  canvas.fillStyle = AXIS.stroke;
  canvas.fillRect(now, bbox.top, px, bbox.height);
  canvas.textAlign = "right";
  canvas.fillText(gettext("Now"), now - 4 * px, bbox.top + 14 * px);
  canvas.restore();
}

function tickLabel(tick, stepS, zone) {
  const hour = clock(tick * 1000, zone, { hour: "2-digit", minute: "2-digit" });
  return stepS < DAY_S && hour !== "00:00" ? hour : clock(tick * 1000, zone, { day: "numeric", month: "short" });
}

function reading({ cursor, data }, curves, bands, zone, unit, digits, daily) {
  if ((cursor.idx ?? null) === null) return "";
  const time = data[0][cursor.idx];
  const valueOf = (times, values) => values[times.indexOf(time)] ?? null;
  const parts = [
    ...curves.map(({ label, times, values, sideUnit }) => [label, sideUnit ?? unit, valueOf(times, values)]),
    ...bands.map(({ label, times, low, high }) => [label, unit, valueOf(times, low), valueOf(times, high)]),
  ].filter((part) => !part.includes(null));
  const figures = parts.map(([label, unit, ...values]) => `${label} ${values.map((value) => decimal(value, digits)).join(" … ")} ${unit}`);
  const moment = clock(time * 1000, zone, { day: "numeric", month: "short", ...(!daily && { hour: "2-digit", minute: "2-digit" }) });
  return [moment, ...figures].join(" · ");
}

function keyEntry({ label, colour, style = "area" }) {
  const swatch = element("i", { dataset: { style } });
  swatch.style.color = colour;
  return element("li", {}, swatch, label);
}
