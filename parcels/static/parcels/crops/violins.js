// Distributions on one axis, a row each. Positions are shares of the width, so any width fits.

import { element } from "../map/dom.js";
import * as format from "../map/format.js";
import { shape } from "./svg.js";

const DENSITY_PEAK = 99;
const MOST_TICKS = 5;

/** Each row is a violin of the REST API, with a `label`, and `isOwn` to stress it. */
export function drawViolins(rows, { log, axisLabel }) {
  const low = Math.min(...rows.map((row) => row.span[0]));
  const high = Math.max(...rows.map((row) => row.span[1]));
  const axis = log ? logAxis(low, high) : linearAxis(high);
  const labels = axis.ticks.map((tick) =>
    shape("text", { x: `${axis.at(tick)}%`, y: 13 }, format.number(tick, 3)),
  );
  return element(
    "div",
    { className: "violins" },
    ...rows.flatMap((row) => [name(row), picture(row, axis)]),
    element("small", {}, axisLabel),
    shape("svg", { class: "axis", "aria-hidden": true }, ...labels),
  );
}

function logAxis(low, high) {
  const first = Math.floor(Math.log10(low));
  const decades = Math.max(Math.ceil(Math.log10(high)) - first, 1);
  const step = Math.ceil(decades / MOST_TICKS);
  return {
    ticks: count(Math.floor(decades / step) + 1).map((tick) => 10 ** (first + tick * step)),
    at: (value) => (100 * Math.max(Math.log10(value) - first, 0)) / decades,
  };
}

function linearAxis(high) {
  const end = high || 1;
  const unit = 10 ** Math.floor(Math.log10(end / MOST_TICKS));
  const step = unit * [1, 2, 5, 10].find((times) => end / (unit * times) <= MOST_TICKS);
  return {
    ticks: count(Math.floor(end / step) + 1).map((tick) => tick * step),
    at: (value) => (100 * value) / end,
  };
}

const count = (length) => [...Array(length).keys()];

function name({ label, isOwn, count: values, quartiles }) {
  const facts = interpolate(gettext("n = %s, median %s"), [
    format.number(values),
    format.number(quartiles[1], quartiles[1] < 1 ? 3 : 1),
  ]);
  return element("div", {}, element(isOwn ? "b" : "span", {}, label), element("small", {}, facts));
}

function picture(row, { at, ticks }) {
  const x = (value) => `${at(value)}%`;
  const [first, median, third] = row.quartiles;
  const marks = row.points.length
    ? row.points.map((point) => shape("circle", { class: "point", cx: x(point), cy: "50%", r: 3.5 }))
    : [
        outline(row, at),
        shape("line", { class: "quartiles", x1: x(first), x2: x(third), y1: "50%", y2: "50%" }),
        shape("circle", { class: "median", cx: x(median), cy: "50%", r: 3 }),
      ];
  const quartiles = row.quartiles.map((value) => format.number(value, 3));
  return shape(
    "svg",
    { class: row.isOwn ? "violin own" : "violin", role: "img" },
    shape("title", {}, interpolate(gettext("%s: quartiles %s, %s and %s"), [row.label, ...quartiles])),
    ...ticks.map((tick) => shape("line", { class: "tick", x1: x(tick), x2: x(tick), y2: "100%" })),
    ...marks,
  );
}

function outline({ span, density }, at) {
  const [left, right] = span.map(at);
  const side = (sign) =>
    density.map((value, step) => [
      left + ((right - left) * step) / (density.length - 1),
      50 + (sign * 44 * value) / DENSITY_PEAK,
    ]);
  const points = [...side(-1), ...side(1).reverse()].join(" ");
  const stretched = { viewBox: "0 0 100 100", preserveAspectRatio: "none" };
  return shape("svg", stretched, shape("polygon", { points }));
}
