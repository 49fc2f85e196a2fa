// Connects the filters, the queue, the map and the case panel.

import { ApiError, get, getAll, latestOnly } from "./api.js";
import { assign, offerBulkActions } from "./bulk.js";
import { prefetch } from "./cases.js";
import { byId, config } from "./dom.js";
import * as filters from "./filters.js";
import { createMap } from "./map.js";
import { showProblem, showToast, showWork } from "./notices.js";
import { Panel } from "./panel.js";
import { Queue } from "./queue.js";
import { listenToKeys } from "./shortcuts.js";
import { write } from "./writes.js";

const BUSY_POLL_MS = 1500;
const IDLE_POLL_MS = 15000;
const SCORING_PATIENCE_MS = 60000;
const NOT_FOUND = 404;

let seasons = config.seasons;
let summary = null;
let shownRun = null;
let pollTimer;
let scoredBy = 0;
let pollFailed = false;

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  showProblem(event.reason.message);
});

const seasonOf = (claim) => seasons.find(({ year }) => year === (claim.season ?? 0));
const panel = new Panel({ onShown, onClosed, onDecided, onChanged, seasonOf });
const queue = new Queue((id) => panel.open(id));

// Starting WebGL blocks the page, so the first requests leave before it. Nothing waits for the map.
const mapReady = new Promise((resolve) => setTimeout(resolve)).then(() =>
  createMap((id) => panel.open(id, { move: false })),
);
const onMap = (action) => void mapReady.then((map) => map && action(map));

const fetchSummary = latestOnly(({ season, ...rest }) => get(`seasons/${season}/summary/`, rest));
const loadTiles = () => onMap((map) => map.showClaims(filters.chosen(), filters.shownStatuses()));
const prefetchNext = () => prefetch(queue.beside(panel.wantedId, 1)?.id);

async function loadQueue() {
  await queue.load(filters.listed());
  if (panel.shown) prefetchNext();
}

async function loadSummary() {
  const answer = await fetchSummary(filters.chosen());
  if (!answer) return;
  summary = answer;
  filters.showSummary(summary);
  queue.showCounts(summary.statuses);
  showWork(summary.work);
}

/** Fit the map first, so that no tiles are fetched for a view that nobody sees. */
async function showOnMap() {
  await loadSummary();
  shownRun = summary?.current_run;
  if (panel.shown) fitCase({ animate: false });
  else if (summary?.bounds) onMap((map) => map.fit(summary.bounds, { animate: false }));
  loadTiles();
}

const showSelection = () => Promise.all([showOnMap(), loadQueue()]);

/** An amended claim gets its verdict a moment later. */
async function onChanged() {
  await reloadAll();
  scoredBy = Date.now() + SCORING_PATIENCE_MS;
  pollLater();
}

/** The counts come first, so that the next poll notices a verdict that the rest just missed. */
async function reloadAll() {
  // The open case explains the season's lock date.
  [seasons] = await Promise.all([getAll("seasons/"), loadSummary()]);
  loadTiles();
  await Promise.all([panel.refresh(), loadQueue()]);
}

function fitCase(options) {
  const { claim, evidence } = panel.shown;
  onMap((map) => map.fitAround(claim, evidence.nearest_peers, options));
}

function onShown({ claim, evidence }, { move, isAnother }) {
  showProblem("");
  if (String(claim.season ?? 0) !== filters.chosen().season) {
    filters.chooseSeason(claim.season ?? 0);
    showSelection();
  }
  queue.highlight(claim.id);
  onMap((map) => map.showCase(claim, evidence));
  if (move) fitCase();
  else if (isAnother) onMap((map) => map.keepInView(claim));
  prefetchNext();
}

function onClosed() {
  queue.highlight(null);
  onMap((map) => map.clearCase());
}

async function onDecided(claim, decision) {
  const text = decision === "rejected" ? gettext("Rejected %s.") : gettext("Confirmed %s.");
  const reopen = () => panel.open(claim.id);
  showToast(interpolate(text, [claim.parcel_id]), gettext("Open again"), reopen);
  const next = await queue.settle(claim.id, decision);
  if (panel.wantedId === claim.id) await panel.open((next ?? claim).id, { move: Boolean(next) });
  loadTiles();
  await loadSummary();
}

async function step(by) {
  const claim = await queue.step(panel.wantedId, by);
  if (claim) await panel.open(claim.id);
  else showToast(gettext("There is no further case in this list."));
}

/** Asks for itself, since a reload of the queue may overtake the queue's own request. */
async function openSearched() {
  const { season, search } = filters.listed();
  if (!search) return;
  const pages = await Promise.all([
    get("claims/", { season, parcel_id: search }),
    get("claims/", { season, search, page_size: 1 }),
  ]);
  const [claim] = pages.flatMap((page) => page.results);
  if (claim) await panel.open(claim.id);
}

async function assignOpenCase(choice) {
  if (!panel.shown) return;
  await assign([panel.shown.claim], choice);
  await reloadAll();
}

function showSeasons() {
  filters.showSeasons(seasons);
  byId("no-parcels").hidden = seasons.length > 0;
  byId("legend").hidden = !seasons.length;
}

/** Until the first import ends, there is no season whose summary could tell of it. */
async function showFirstImport() {
  if (!config.seesReviews) return;
  const [latest] = (await get("imports/", { page_size: 1 })).results;
  showWork(latest && latest.state !== "done" ? { ...latest, type: "import" } : null);
}

/** Follows imports and runs, and shows their results once they are published. */
async function poll() {
  const before = summary;
  seasons = await getAll("seasons/");
  showSeasons();
  if (!seasons.length) return showFirstImport();
  if (!before) return showSelection();
  await loadSummary();
  if (!before.bounds && summary.bounds) return showSelection();
  const isNewRun = summary.current_run !== shownRun;
  shownRun = summary.current_run;
  if (isNewRun) showToast(gettext("New results are on the map."));
  if (isNewRun || JSON.stringify(summary.statuses) !== JSON.stringify(before.statuses)) {
    await reloadAll();
  }
}

async function keepPolling(load = poll) {
  try {
    if (!document.hidden || !summary) await load();
    if (pollFailed) {
      showProblem("");
      if (summary) loadTiles();
    }
    pollFailed = false;
  } catch (error) {
    pollFailed = true;
    throw error;
  } finally {
    pollLater();
  }
}

function pollLater() {
  const isScoring = summary?.statuses.pending && Date.now() < scoredBy;
  const isBusy = !summary || isScoring || (summary.work && summary.work.state !== "failed");
  clearTimeout(pollTimer);
  pollTimer = setTimeout(keepPolling, isBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
}

async function openLinkedCase() {
  const id = new URLSearchParams(location.search).get("claim");
  if (!id) return;
  try {
    await panel.open(Number(id));
  } catch (error) {
    if (error.status !== NOT_FOUND && /^\d+$/.test(id)) throw error;
    showProblem(gettext("The linked claim does not exist, or is in another organisation."));
  }
}

function zoomToParcel() {
  const claim = panel.shown?.claim;
  if (claim) onMap((map) => map.fitAround(claim, [], { maxZoom: 15.5 }));
}

showSeasons();
filters.chooseFromAddress();
keepPolling(seasons.length ? showSelection : showFirstImport);
openLinkedCase();

filters.listen({
  onFilter() {
    panel.close();
    showProblem("");
    return showSelection();
  },
  onLegend: loadTiles,
  onList: loadQueue,
  onSearchEntered: () => Promise.all([openSearched(), loadQueue()]),
});
byId("case-close").onclick = () => panel.close();
byId("case-previous").onclick = () => step(-1);
byId("case-next").onclick = () => step(1);
byId("show-parcel").onclick = zoomToParcel;
byId("show-peers").onclick = () => {
  const { claim, evidence } = panel.shown;
  onMap((map) => map.fitAround(claim, [...evidence.peers, ...evidence.nearest_peers]));
};
byId("help-open").onclick = () => byId("help").showModal();
byId("bulk-close").onclick = () => byId("bulk-dialog").close();
document.addEventListener("visibilitychange", () => keepPolling());
listenToKeys({
  j: () => step(1),
  k: () => step(-1),
  z: zoomToParcel,
  "/": () => byId("search").select(),
  "?": () => byId("help").showModal(),
  escape: () => panel.close(),
});

if (config.mayDecide) {
  offerBulkActions(queue, reloadAll);
  byId("case-assignee").onchange = (event) => assignOpenCase(event.target.value);
  byId("decided-next").onclick = () => step(1);
  byId("rescore").onclick = async () => {
    await write("runs/", { season: filters.chosen().season });
    await keepPolling();
  };
  listenToKeys({
    c: () => panel.form.decide("confirmed"),
    r: () => panel.form.decide("rejected"),
    a: () => assignOpenCase(config.userId),
    x: () => queue.toggle(panel.wantedId),
  });
}
