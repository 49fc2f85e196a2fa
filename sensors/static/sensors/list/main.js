// The lists of stations and probes, and the dialog that adds one.

import { line, write } from "../../alerts/subscriptions/actions.js";
import { getAll } from "../../parcels/map/api.js";
import { byId, element } from "../../parcels/map/dom.js";
import { keepFresh, onSave } from "../live.js";
import { showProbe, showSchedule } from "./probes.js";
import { showNight, showStation } from "./stations.js";

const KINDS = {
  stations: { show: showStation, showOutlook: showNight, rows: new Map() },
  probes: { show: showProbe, showOutlook: showSchedule, rows: new Map() },
};
const pageOf = (kind, device) => `/admin/${kind}/${device.id}/`;
const inSight = new Set(); // of a thousand devices, only these are asked for their forecast
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    inSight[isIntersecting ? "add" : "delete"](target);
    if (isIntersecting) target.showOutlook();
  }
});

async function refreshList(kind) {
  const { show, showOutlook, rows } = KINDS[kind];
  const devices = await getAll(`${kind}/`, { page_size: 1000 });
  const ids = new Set(devices.map(({ id }) => id));
  for (const [id, row] of rows) row.hidden = !ids.has(id);
  for (const device of devices) {
    if (!rows.has(device.id)) rows.set(device.id, addRow(kind, device));
    const row = rows.get(device.id);
    row.showOutlook = () => showOutlook(row, device);
    row.querySelector("a").textContent = device.name;
    show(row, device);
  }
  byId(`no-${kind}`).hidden = devices.length > 0;
}

function addRow(kind, device) {
  const link = element("a", { href: pageOf(kind, device) });
  const row = element("li", {}, line("name", link, line("")), line("latest"), line("outlook"));
  byId(kind).append(row);
  watcher.observe(row);
  return row;
}

/** The register has a row for each season; the last one imported is taken. */
async function findParcel(parcelId) {
  const found = await getAll("parcels/", { parcel_id: parcelId });
  if (!found.length) throw new Error(gettext("No parcel has this id."));
  return Math.max(...found.map(({ id }) => id));
}

function offerAdding(kind, title) {
  const dialog = byId("adding");
  byId("adding-title").textContent = title;
  for (const part of dialog.querySelectorAll("[data-for]")) part.hidden = part.dataset.for !== kind;
  dialog.querySelector("[name=timezone]").value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  onSave(dialog, async ({ parcel_id: parcelId, ...given }) => {
    if (kind === "probes" && parcelId.trim()) given.parcel = await findParcel(parcelId.trim());
    location.assign(pageOf(kind, await write("POST", `${kind}/`, { ...given, altitude_m: given.altitude_m || null })));
  });
  dialog.showModal();
}

keepFresh(async () => {
  await Promise.all(Object.keys(KINDS).map(refreshList));
  await Promise.all([...inSight].map((row) => row.showOutlook()));
});

for (const kind of Object.keys(KINDS)) {
  byId(`add-${kind}`)?.addEventListener("click", ({ target }) => offerAdding(kind, target.textContent));
  byId(`add-${kind}`)?.removeAttribute("disabled");
}
