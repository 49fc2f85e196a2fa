// The page about crops. It follows the season's current run.

import { get } from "../map/api.js";
import { byId, config, showText } from "../map/dom.js";
import * as format from "../map/format.js";
import { drawGroups } from "./groups.js";
import { drawMatrix, formatAuc, markCell } from "./matrix.js";
import { drawCrop, drawPair } from "./scores.js";

const POLL_MS = 2000;
const showRare = byId("rare").querySelector("input");
let insight = null;
let poll = null;

/** Loads a run that is not on screen yet, and looks again for as long as work goes on. */
async function refresh() {
  const { current_run: run, work } = await get(`seasons/${config.season}/summary/`);
  if (run !== null && run !== insight?.run) {
    insight = await get(`seasons/${config.season}/separability/`);
    draw();
  }
  byId("unscored").hidden = run !== null;
  const hasFailed = work?.state === "failed";
  const isWorking = work && !hasFailed;
  const failure = hasFailed && interpolate(gettext("The last run failed: %s"), [work.error]);
  showText(byId("problem"), failure || "");
  showText(byId("status"), isWorking ? gettext("Scoring is under way. This page will follow.") : "");
  clearTimeout(poll);
  if (isWorking) poll = setTimeout(() => refresh().catch(fail), POLL_MS);
}

function fail(error) {
  showText(byId("status"), "");
  showText(byId("problem"), error.message);
  byId("problem").scrollIntoView({ block: "nearest" });
}

function draw() {
  const { crops, claim_counts: counts, crops_left_out: leftOut, until } = insight;
  byId("findings").hidden = byId("training-set").hidden = false;
  byId("alike-key").textContent = interpolate(gettext("Alike: below %s"), [
    formatAuc(insight.alike_below_auc),
  ]);
  const scope = [
    until && interpolate(gettext("Readings up to %s."), [format.day(Date.parse(until) / 1000)]),
    leftOut && interpolate(gettext("Rarest crops left out: %s."), [format.number(leftOut)]),
  ];
  showText(byId("scope"), scope.filter(Boolean).join(" "));
  byId("crop").replaceChildren(
    ...crops.map((crop, place) => new Option(`${crop} (${format.number(counts[place])})`, place)),
  );
  drawGroups(insight, (change) => change.then(refresh).then(() => scrollTo(0, 0), fail));
  drawCrop(insight, counts.indexOf(Math.max(...counts)));
  drawComparison();
}

/** Opens on the pair that is hardest to tell apart. */
function drawComparison() {
  const { crops, auc, min_parcels: needed } = insight;
  const all = [...crops.keys()];
  const known = all.flatMap((a) => all.filter((b) => auc[a][b] !== null).map((b) => [a, b]));
  const comparable = new Set(known.flat());
  const rare = all.filter((crop) => !comparable.has(crop));
  byId("rare").hidden = !rare.length || all.length < 2;
  byId("rare").lastElementChild.textContent = interpolate(
    ngettext("Show %s crop with too few scored parcels", "Show %s crops with too few scored parcels", rare.length),
    [format.number(rare.length)],
  );
  const shown = [...all.filter((crop) => comparable.has(crop)), ...(showRare.checked ? rare : [])];
  drawMatrix(insight, shown, (claim, hypothesis) => {
    choose(claim, hypothesis);
    drawCrop(insight, claim);
    byId("pair").scrollIntoView({ block: "nearest" });
  });
  byId("matrix").hidden = byId("pair").hidden = shown.length < 2;
  byId("cell-note").textContent = known.length
    ? ""
    : interpolate(gettext("Nothing to compare yet: that takes two crops with %s scored parcels each."), [needed]);
  known.sort(([a, b], [c, d]) => auc[a][b] - auc[c][d]);
  if (shown.length > 1) choose(...(known[0] ?? shown.slice(0, 2)));
}

function choose(claim, hypothesis) {
  markCell(claim, hypothesis);
  drawPair(insight, claim, hypothesis);
}

byId("season").onchange = ({ target }) => location.assign(`?season=${target.value}`);
byId("crop").onchange = ({ target }) => drawCrop(insight, Number(target.value));
showRare.onchange = drawComparison;
refresh().catch(fail);
