// Score distributions: two crops against each other, and one crop under every hypothesis.

import { byId, element } from "../map/dom.js";
import * as format from "../map/format.js";
import { describeCell } from "./matrix.js";
import { shape } from "./svg.js";
import { drawViolins } from "./violins.js";

const note = (text) => element("p", { className: "note" }, text);
const scoreViolins = (rows) =>
  drawViolins(rows, { log: true, axisLabel: gettext("Score (low is similar)") });

export function drawPair(insight, claim, hypothesis) {
  const { crops, violins, counts } = insight;
  const [other, own] = [claim, hypothesis].map((crop) =>
    violins.find((violin) => violin.claim === crop && violin.hypothesis === hypothesis),
  );
  const rows = [other, own].filter(Boolean).map((violin) => ({
    ...violin,
    label: interpolate(gettext("Claimed as %s"), [crops[violin.claim]]),
    isOwn: violin === own,
  }));
  const isLeftOut = !other && counts[claim][hypothesis] > 0;
  byId("pair-title").textContent = interpolate(gettext("%s, scored as %s"), [
    crops[claim],
    crops[hypothesis],
  ]);
  const parts = [
    note(describeCell(insight, claim, hypothesis)),
    rows.length && scoreViolins(rows),
    other?.roc.length && rocCurve(insight.false_alarm_rates, other.roc, crops[claim], crops[hypothesis]),
    isLeftOut && note(gettext("With this many crops, only each crop's closest rivals are drawn.")),
  ];
  byId("pair-plots").replaceChildren(...parts.filter(Boolean));
}

function rocCurve(falseAlarms, caught, crop, other) {
  const [left, top, side] = [38, 8, 200];
  const x = (share) => left + side * share;
  const y = (share) => top + side * (1 - share);
  const percent = (share) => `${format.number(100 * share)} %`;
  const points = [[x(0), y(0)], ...falseAlarms.map((rate, step) => [x(rate), y(caught[step])])];
  const picture = shape(
    "svg",
    { viewBox: "0 0 258 228", role: "img", "aria-label": gettext("ROC curve") },
    shape("rect", { x: left, y: top, width: side, height: side }),
    shape("line", { x1: x(0), y1: y(0), x2: x(1), y2: y(1) }),
    shape("polyline", { points: points.join(" ") }),
    ...[0, 0.5, 1].flatMap((share) => [
      shape("text", { x: x(share), y: y(0) + 15, "text-anchor": "middle" }, percent(share)),
      shape("text", { x: left - 5, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    ]),
  );
  const caption = interpolate(
    gettext("ROC curve. Up: the share of %s that a threshold flags. Across: the share of %s that it flags too. The dotted line is a coin toss."),
    [crop, other],
  );
  return element("figure", { className: "roc" }, picture, element("figcaption", {}, caption));
}

export function drawCrop({ crops, violins }, claim) {
  const rows = violins
    .filter((violin) => violin.claim === claim)
    .map((violin) => ({
      ...violin,
      label: interpolate(gettext("Scored as %s"), [crops[violin.hypothesis]]),
      isOwn: violin.hypothesis === claim,
    }))
    .sort((a, b) => b.isOwn - a.isOwn || a.quartiles[1] - b.quartiles[1]);
  byId("crop").value = claim;
  byId("crop-plots").replaceChildren(
    rows.length ? scoreViolins(rows) : note(gettext("No parcel of this crop has a score.")),
  );
}
