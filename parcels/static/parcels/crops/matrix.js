// The heat map of ROC AUC: a table with one tab stop, walked with the arrow keys.

import { byId, element } from "../map/dom.js";
import * as format from "../map/format.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function formatAuc(auc) {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return auc?.toLocaleString(document.documentElement.lang, digits) ?? "?";
}

export function describeCell({ crops, auc, counts, min_parcels: needed }, claim, hypothesis) {
  const value = auc[claim][hypothesis];
  const sides = [claim, hypothesis].flatMap((crop) => [
    format.number(counts[crop][hypothesis]),
    crops[crop],
  ]);
  return value === null
    ? interpolate(gettext("Unknown: %s scored parcels of %s against %s of %s. Each side needs %s."), [...sides, needed])
    : interpolate(gettext("AUC %s, from %s parcels of %s against %s of %s."), [formatAuc(value), ...sides]);
}

function band(auc, alikeBelow) {
  if (auc === null) return "unknown";
  if (auc < alikeBelow) return "alike";
  return auc.toFixed(2) < 0.9 ? "close" : "apart";
}

/** `shown` holds positions in `insight.crops`. */
export function drawMatrix(insight, shown, onChoose) {
  const table = byId("matrix");
  const heading = (crop, scope) =>
    element("th", { scope, title: insight.crops[crop] }, element("span", {}, insight.crops[crop]));

  function cell(claim, hypothesis) {
    if (claim === hypothesis) return element("td");
    const auc = insight.auc[claim][hypothesis];
    const dataset = { claim, hypothesis, band: band(auc, insight.alike_below_auc) };
    return element("td", { tabIndex: -1, dataset }, formatAuc(auc));
  }

  const corner = element("td", {}, gettext("Claimed ↓ Scored as →"));
  const rows = shown.map((claim) =>
    element("tr", {}, heading(claim, "row"), ...shown.map((other) => cell(claim, other))),
  );
  table.replaceChildren(
    element("thead", {}, element("tr", {}, corner, ...shown.map((crop) => heading(crop, "col")))),
    element("tbody", {}, ...rows),
  );

  const onCell = (act) => (event) => {
    const { claim, hypothesis } = event.target.dataset;
    if (claim) act(Number(claim), Number(hypothesis), event);
  };
  const explain = onCell((claim, hypothesis, { target }) => {
    byId("cell-note").textContent = target.title = describeCell(insight, claim, hypothesis);
  });
  table.onmouseover = explain;
  table.onclick = onCell(onChoose);
  table.onkeydown = onCell((claim, hypothesis, event) => {
    if (event.key in ARROWS) neighbour(table, event.target, ...ARROWS[event.key])?.focus();
    else if (event.key === "Enter" || event.key === " ") onChoose(claim, hypothesis);
    else return;
    event.preventDefault();
  });
  // There is no `onfocusin`; the body is new on each drawing, so listeners do not pile up.
  table.tBodies[0].addEventListener("focusin", explain);
}

function neighbour(table, cell, down, right) {
  const next = table.rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + right];
  if (!next) return null;
  return next.dataset.band ? next : neighbour(table, next, down, right);
}

export function markCell(claim, hypothesis) {
  const table = byId("matrix");
  const before = table.querySelector("[aria-selected]");
  if (before) Object.assign(before, { ariaSelected: null, tabIndex: -1 });
  const cell = table.querySelector(`[data-claim="${claim}"][data-hypothesis="${hypothesis}"]`);
  if (cell) Object.assign(cell, { ariaSelected: "true", tabIndex: 0 });
}
