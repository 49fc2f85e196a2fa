// What needs attention: one line for each kind, level and sensor, which opens to its parcels.

import { get, getNext, latestOnly } from "../../parcels/map/api.js";
import { byId, config, element, showText } from "../../parcels/map/dom.js";
import { day, number } from "../../parcels/map/format.js";
import { complain } from "../live.js";
import { levelBadge, say } from "../words.js";
import { action, deviceRow, headline, note, riskRow, showRows, source } from "./rows.js";

const PAGE_ROWS = 20;
const opened = new Map(); // a group's key, and how many of its parcels are listed
const keyOf = ({ kind, level, device }) => [kind, level, device].join();
const parcelCount = (count) => say(ngettext("%(count)s parcel", "%(count)s parcels", count), { count: number(count) });

async function members({ example }, filters) {
  const { kind, level, device } = example;
  const wanted = opened.get(keyOf(example));
  if (!wanted) return [];
  let page = await get("risks/", { ...filters, kind, level, device, no_device: !device, page_size: wanted });
  const risks = [...page.results];
  while (page.next && risks.length < wanted) {
    page = await getNext(page);
    risks.push(...page.results);
  }
  return risks;
}

/** Returns a function that refreshes the list. */
export function attentionList(currentFilters, { onParcel, onDevice, onBounds }) {
  const load = latestOnly(async (filters) => {
    const found = await get("risks/attention/", filters);
    for (const group of found.groups) group.members = await members(group, filters);
    return found;
  });
  const parcelButton = (risk) => action(() => onParcel(risk), risk.parcel_id);

  function groupRow({ example, parcels, bounds, members: listed }) {
    const kind = element("strong", {}, config.kinds[example.kind]);
    if (parcels === 1) return riskRow(headline(kind, parcelButton(example)), example);
    const key = keyOf(example);
    const list = (count) => {
      opened.set(key, count);
      refresh().then(() => byId(`group-${key}`)?.focus({ preventScroll: true }), complain);
    };
    const toggle = action(() => {
      if (!listed.length) onBounds(bounds);
      list(listed.length ? 0 : PAGE_ROWS);
    }, parcelCount(parcels));
    Object.assign(toggle, { id: `group-${key}`, ariaExpanded: listed.length > 0 });
    const rows = listed.map((risk) => element("li", {}, headline(parcelButton(risk), risk.crop), element("p", {}, risk.summary), source(risk)));
    return element(
      "li",
      {},
      headline(levelBadge(example.level), kind, toggle),
      element("p", {}, listed.length ? example.advice : say(gettext("For example: %(summary)s"), example)),
      !listed.length && source(example),
      listed.length && element("ul", { className: "rows members" }, ...rows),
      listed.length && listed.length < parcels && action(() => list(listed.length + PAGE_ROWS), gettext("Show more")),
    );
  }

  async function refresh() {
    const filters = currentFilters();
    const found = await load(filters);
    if (!found) return;
    const isWarning = ({ example }) => ["alarm", "alert"].includes(example.level);
    const sensors = filters.date ? [] : found.sensors; // their state is today's
    const rows = [
      ...found.groups.filter(isWarning).map(groupRow),
      ...sensors.map((device) => deviceRow(device, action(() => onDevice(device), device.name))),
      ...found.groups.filter((group) => !isWarning(group)).map(groupRow),
      found.unrated && element("li", {}, headline(levelBadge("unknown"), parcelCount(found.unrated)), note(gettext("Not assessed."))),
    ].filter(Boolean);
    showRows(byId("groups"), rows);
    byId("attention-title").textContent = filters.date
      ? say(gettext("Worst levels on %(day)s"), { day: day(Date.parse(filters.date) / 1000) })
      : gettext("Needs attention today");
    const empty = Object.keys(filters).length ? gettext("Nothing that matches these filters needs attention.") : gettext("Nothing needs attention.");
    showText(byId("remark"), found.has_more ? gettext("Less urgent lines are left out. Narrow the filters to see them.") : !rows.length && config.corners.length ? empty : "");
  }
  return refresh;
}
