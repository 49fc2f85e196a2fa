// Connects the filters, the queue, the map and the case panel.

import { ApiError, get, getAll, latestOnly, post } from "./api.js";
import { loadCase, renderCase } from "./case.js";
import { DecisionForm } from "./decision.js";
import { byId, config } from "./dom.js";
import * as filters from "./filters.js";
import { createMap } from "./map.js";
import { showProblem, showToast, showWork } from "./notices.js";
import { Queue } from "./queue.js";
import { renderWarning } from "./warning.js";

const BUSY_POLL_MS = 1500;
const IDLE_POLL_MS = 15000;
const NOT_FOUND = 404;

let summary = null;
let shown = null; // the open case
let shownRun = null;
let pollTimer;
let pollFailed = false;

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  showProblem(event.reason.message);
});

const queue = new Queue(openCase);
const form = config.mayDecide ? new DecisionForm({ onDecided, onConflict: reloadAll }) : null;
const map = await createMap((id) => openCase(id, { move: false }));

const fetchSummary = latestOnly(({ season, ...rest }) => get(`seasons/${season}/summary/`, rest));
const loadQueue = () => queue.load(filters.chosen(), filters.searchText());
const loadTiles = () => map?.showClaims(filters.chosen(), filters.shownStatuses());

async function loadSummary() {
  const answer = await fetchSummary(filters.chosen());
  if (!answer) return;
  summary = answer;
  filters.showSummary(summary);
  queue.showCounts(summary.statuses);
  showWork(summary.work);
}

/** Fit the map first, so that no tiles are fetched for a view that nobody sees. */
async function showSelection() {
  showProblem("");
  await Promise.all([loadSummary(), loadQueue()]);
  shownRun = summary?.current_run;
  if (summary?.bounds) map?.fit(summary.bounds, { animate: false });
  loadTiles();
}

async function reloadAll() {
  loadTiles();
  const reopening = shown && openCase(shown.claim.id, { move: false, focus: false });
  await Promise.all([loadSummary(), loadQueue(), reopening]);
}

async function openCase(id, { move = true, focus = true } = {}) {
  const loaded = await loadCase(id);
  if (!loaded) return;
  const { claim, evidence } = loaded;
  if (String(claim.season ?? 0) !== filters.chosen().season) {
    filters.chooseSeason(claim.season ?? 0);
    await showSelection();
  }
  const isAnother = claim.id !== shown?.claim.id;
  shown = loaded;
  showProblem("");
  renderCase(shown, openCase);
  renderWarning(shown, reloadAll);
  form?.show(shown);
  queue.highlight(claim.id);
  history.replaceState(null, "", `?claim=${claim.id}`);
  if (isAnother) byId("case").querySelector(".scroller").scrollTop = 0;
  if (focus) byId("case").focus({ preventScroll: true });
  map?.showCase(claim, evidence);
  if (move) map?.fitAround(claim, evidence.nearest_peers);
  else if (isAnother) map?.keepInView(claim);
}

function closeCase() {
  loadCase(null);
  if (!shown) return;
  shown = null;
  byId("case").hidden = true;
  queue.highlight(null);
  map?.clearCase();
  history.replaceState(null, "", location.pathname);
}

async function onDecided(claim, decision) {
  const text = decision === "rejected" ? gettext("Rejected %s.") : gettext("Confirmed %s.");
  showToast(interpolate(text, [claim.parcel_id]), gettext("Open again"), () => openCase(claim.id));
  loadTiles();
  const next = await queue.settle(claim.id, decision);
  const hasMovedOn = shown?.claim.id !== claim.id;
  const opening = hasMovedOn || openCase((next ?? claim).id, { move: Boolean(next) });
  await Promise.all([opening, loadSummary()]);
}

/** Follows imports and runs, and shows their results once they are published. */
async function poll() {
  const before = summary;
  filters.showSeasons(await getAll("seasons/"));
  const { season } = filters.chosen();
  byId("no-parcels").hidden = season !== "";
  byId("legend").hidden = season === "";
  if (season === "") return;
  if (!before?.bounds) return showSelection();
  await loadSummary();
  const isNewRun = summary.current_run !== shownRun;
  shownRun = summary.current_run;
  if (isNewRun) showToast(gettext("New results are on the map."));
  if (isNewRun || summary.statuses.pending !== before.statuses.pending) await reloadAll();
  else if (JSON.stringify(summary.statuses) !== JSON.stringify(before.statuses)) loadTiles();
}

async function keepPolling() {
  try {
    if (!document.hidden || !summary) await poll();
    if (pollFailed) {
      showProblem("");
      if (summary) loadTiles();
    }
    pollFailed = false;
  } catch (error) {
    pollFailed = true;
    throw error;
  } finally {
    const isBusy = !summary || (summary.work && summary.work.state !== "failed");
    clearTimeout(pollTimer);
    pollTimer = setTimeout(keepPolling, isBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
  }
}

async function openLinkedCase() {
  const id = new URLSearchParams(location.search).get("claim");
  if (!id) return;
  try {
    await openCase(Number(id));
  } catch (error) {
    if (error.status !== NOT_FOUND && /^\d+$/.test(id)) throw error;
    showProblem(gettext("The linked claim does not exist, or is in another organisation."));
  }
}

filters.listen({
  onFilter() {
    closeCase();
    return showSelection();
  },
  onLegend: loadTiles,
  onSearch: loadQueue,
  async onSearchEntered() {
    await loadQueue();
    if (filters.searchText() && queue.claims.length) await openCase(queue.claims[0].id);
  },
});
byId("rescore")?.addEventListener("click", async () => {
  const token = byId("decision").elements.csrfmiddlewaretoken.value;
  await post("runs/", { season: filters.chosen().season }, token);
  await keepPolling();
});
byId("case-close").onclick = closeCase;
byId("show-peers").onclick = () =>
  map?.fitAround(shown.claim, [...shown.evidence.peers, ...shown.evidence.nearest_peers]);
byId("show-parcel").onclick = () => map?.fitAround(shown.claim, [], { maxZoom: 15.5 });
addEventListener("keydown", (event) => event.key === "Escape" && closeCase());
document.addEventListener("visibilitychange", keepPolling);

keepPolling().then(openLinkedCase);
