// The filters, the search box, and the legend that doubles as a filter.

import { get, latestOnly } from "./api.js";
import { byId, config, element } from "./dom.js";
import * as format from "./format.js";

const TYPING_PAUSE_MS = 200;
const legendBoxes = [...byId("legend").querySelectorAll("input")];
const findHoldings = latestOnly((search) => get("holdings/", { search, page_size: 50 }));
let holding = null;

export const chosen = () => ({
  season: byId("season").value,
  crop: byId("crop").value,
  marker: byId("marker").value,
  holding,
  assignee: byId("assignee")?.value,
  sample: byId("sample")?.checked || null,
});

/** What the queue lists. A search looks through the whole season, whatever the other filters. */
export function listed() {
  const search = byId("search").value.trim();
  if (search) return { season: chosen().season, search };
  return { ...chosen(), status: byId("status").value };
}

export const shownStatuses = () => legendBoxes.filter((box) => box.checked).map((box) => box.value);

export function listen({ onFilter, onLegend, onList, onSearchEntered }) {
  byId("season").onchange = (event) => {
    chooseSeason(event.target.value);
    onFilter();
  };
  byId("crop").onchange = byId("marker").onchange = onFilter;
  byId("legend").onchange = onLegend;
  byId("status").onchange = onList;
  if (config.seesReviews) {
    byId("assignee").onchange = onFilter;
    byId("sample").onchange = () => {
      widenForSample();
      onFilter();
    };
  }
  byId("search").oninput = afterPause(onList);
  byId("search").onkeydown = (event) => event.key === "Enter" && onSearchEntered();
  byId("holding").onfocus = offerHoldings;
  byId("holding").oninput = afterPause(async () => {
    const before = holding;
    await offerHoldings();
    if (holding !== before) await onFilter();
  });
}

/** The sample is drawn from green claims too. */
function widenForSample() {
  byId("status").value = chosen().sample ? "" : "doubtful";
}

/** Lets other pages link to a list, such as `?assignee=me` or `?sample=true`. */
export function chooseFromAddress() {
  const given = new URLSearchParams(location.search);
  if (config.seesReviews) byId("sample").checked = given.get("sample") === "true";
  widenForSample();
  for (const select of byId("filters").querySelectorAll("select")) {
    const option = [...select.options].find(({ value }) => value === given.get(select.id));
    if (option) option.selected = true;
  }
}

export function chooseSeason(year) {
  byId("season").value = year;
  byId("crop").value = "";
}

export function showSeasons(seasons) {
  const options = seasons.map(({ year }) => new Option(year || gettext("Undated"), year));
  replaceOptions(byId("season"), options);
}

export function showSummary({ crops, statuses }) {
  const names = new Set([...crops.map(({ crop }) => crop), byId("crop").value].filter(Boolean));
  const options = [...names]
    .sort((a, b) => a.localeCompare(b))
    .map((crop) => new Option(crop, crop));
  replaceOptions(byId("crop"), [new Option(gettext("All"), ""), ...options]);
  replaceOptions(byId("crop-names"), [...names].map((crop) => new Option(crop, crop)));
  for (const box of legendBoxes) {
    box.parentElement.lastElementChild.textContent = format.number(statuses[box.value] ?? 0);
  }
}

/** Leaves an unchanged list alone, since it may be open. */
function replaceOptions(select, options) {
  const values = (list) => JSON.stringify([...list].map((option) => option.value));
  if (values(options) === values(select.options)) return;
  const kept = select.value;
  select.replaceChildren(...options);
  if (options.some((option) => option.value === kept)) select.value = kept;
}

/** There may be too many holdings for a list, so the server suggests them. */
async function offerHoldings() {
  const name = byId("holding").value.trim();
  const page = await findHoldings(name);
  if (!page) return;
  byId("holdings").replaceChildren(
    ...page.results.map((row) => element("option", { value: row.name })),
  );
  const exact = page.results.find((row) => row.name === name);
  const only = name && page.results.length === 1 ? page.results[0] : undefined;
  holding = (exact ?? only)?.id ?? null;
  byId("holding").ariaInvalid = Boolean(name) && holding === null;
}

function afterPause(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, TYPING_PAUSE_MS);
  };
}
