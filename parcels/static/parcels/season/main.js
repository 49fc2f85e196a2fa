// Shows a season's dashboard, and sends an administrator's lock date and sample.

import { get } from "../map/api.js";
import { byId, config, element, showText } from "../map/dom.js";
import { day, moment, number } from "../map/format.js";
import { onSubmit, write } from "../map/writes.js";

const path = `seasons/${config.season}/`;
const language = document.documentElement.lang;
let hasSample = false;

/** Rounding must not turn a few into none, or most into all. */
function percent(share) {
  const isExtreme = Math.min(share, 1 - share) < 0.001;
  const digits = isExtreme ? 4 : 1;
  return share.toLocaleString(language, { style: "percent", maximumFractionDigits: digits });
}

function showShare(id, { count, total, value, low, high }, whyUnknown) {
  const counted = interpolate(gettext("%s of %s"), [number(count), number(total)]);
  const interval =
    low === null ? "" : interpolate(gettext("likely %s to %s"), [percent(low), percent(high)]);
  const card = byId(id);
  card.querySelector(".figure").textContent = value === null ? gettext("Unknown") : percent(value);
  card.querySelector(".basis").textContent =
    value === null ? whyUnknown : [counted, interval].filter(Boolean).join(" · ");
}

const row = (heading, ...cells) =>
  element("tr", {}, element("th", { scope: "row" }, heading), ...cells.map((c) => element("td", {}, c)));

function showCounts({ statuses, notices, inspectors, unassigned }) {
  const total = Object.values(statuses).reduce((sum, count) => sum + count, 0);
  byId("statuses").replaceChildren(
    ...Object.entries(statuses).map(([status, count]) => {
      const label = config.statuses[status];
      const badge = element("span", { className: "badge", dataset: { status } }, label);
      const bar = element("progress", { max: total || 1, value: count, ariaLabel: label });
      return row(badge, bar, number(count));
    }),
  );
  for (const cell of byId("notices").querySelectorAll("td")) {
    cell.textContent = number(notices[cell.dataset.count]);
  }
  byId("inspectors").replaceChildren(
    ...inspectors.map(({ name, assigned, open, confirmed, rejected }) =>
      row(name, ...[assigned, open, confirmed, rejected].map((count) => number(count))),
    ),
  );
  byId("progress").hidden = !inspectors.length;
  byId("no-progress").hidden = inspectors.length > 0;
  const waiting = gettext("Doubtful or sampled claims that nobody has been given: %s.");
  byId("unassigned").textContent = interpolate(waiting, [number(unassigned)]);
}

function lockState({ lock_date: date, locked }) {
  if (!date) return gettext("None is set, so claims can be amended or withdrawn at any time.");
  const text = locked
    ? gettext("Locked. Claims could be amended or withdrawn until %s.")
    : gettext("Claims can be amended or withdrawn until %s.");
  return interpolate(text, [day(Date.parse(date) / 1000)]);
}

function sampleState({ sample, sample_decided: decided }) {
  if (!sample) return gettext("None has been drawn. It takes claims at random, whatever their verdict.");
  const text = gettext("%s of %s decided. Drawn by %s on %s with seed %s.");
  const { size, drawn_by: who, drawn_at: when, seed } = sample;
  return interpolate(text, [number(decided), number(size), who, moment(when), seed]);
}

async function load() {
  const board = await get(`${path}dashboard/`);
  hasSample = board.sample !== null;
  const noMissRate = hasSample
    ? gettext("No consistent claim of the sample has been decided.")
    : gettext("No sample has been drawn.");
  showShare("precision", board.precision, gettext("No doubtful claim has been decided."));
  showShare("miss_rate", board.miss_rate, noMissRate);
  showShare("not_assessable", board.not_assessable, gettext("No claim has been scored."));
  showCounts(board);
  byId("lock-state").textContent = lockState(board);
  byId("sample-state").textContent = sampleState(board);
  if (byId("lock")) byId("lock").lock_date.value = board.lock_date ?? "";
  byId("loading").hidden = true;
  byId("dashboard").hidden = false;
}

async function save(address, fields, method) {
  const given = Object.entries(fields).map(([name, value]) => [name, value || null]);
  await write(address, Object.fromEntries(given), method);
  await load();
}

const mayReplace = () =>
  !hasSample || confirm(gettext("Replace the sample? The audit trail keeps every draw."));

if (byId("lock")) {
  onSubmit(byId("lock"), (fields) => save(path, fields, "PATCH"));
  onSubmit(byId("draw"), (fields) => mayReplace() && save(`${path}sample/`, fields));
}
load().catch((error) => showText(byId("loading"), error.message));
