// Loads the fields page, keeps it fresh, and shows the parcel or sensor that was chosen.

import { get, getAll, latestOnly } from "../../parcels/map/api.js";
import { byId, config, element } from "../../parcels/map/dom.js";
import * as format from "../../parcels/map/format.js";
import { complain, keepFresh } from "../live.js";
import { attentionList } from "./attention.js";
import { offerEditing } from "./editing.js";
import { currentFilters, watchFilters } from "./filters.js";
import { createMap } from "./map.js";
import { deviceRow, riskRow, showRows } from "./rows.js";
import { Tools } from "./tools.js";

let map;
let devices = [];
let chosen = {};
const placeOf = ({ longitude, latitude }) => [longitude, latitude];

const describeChosen = latestOnly(async ({ parcel: id, device }) => {
  if (device) {
    const fresh = { ...(await get(`${device.kind}s/${device.id}/`)), kind: device.kind };
    return { title: fresh.name, facts: [], rows: [deviceRow(fresh)], edit: gettext("Move") };
  }
  if (!id) return null;
  const { date, timezone } = currentFilters();
  const [parcel, risks] = await Promise.all([get(`parcels/${id}/`), getAll("risks/", { parcel: id, date, timezone })]);
  const row = ([kind, label]) => riskRow(element("strong", {}, label), risks.find((risk) => risk.kind === kind));
  const facts = [format.crop(parcel.crop), parcel.area_ha && `${format.number(parcel.area_ha, 2)} ha`, date && format.day(Date.parse(date) / 1000)];
  return { title: parcel.parcel_id, facts, rows: Object.entries(config.kinds).map(row), edit: gettext("Edit the outline") };
});

async function refreshChosen() {
  const described = await describeChosen(chosen);
  if (!described) return;
  byId("chosen-title").textContent = described.title;
  byId("chosen-note").textContent = described.facts.filter(Boolean).join(" · ");
  showRows(byId("chosen-rows"), described.rows);
  if (config.mayEdit) byId("edit").textContent = described.edit;
  byId("chosen").hidden = false;
}

async function choose(what, place) {
  chosen = what;
  byId("chosen").hidden = true; // or another parcel's levels would stand for this one
  map?.select(what.parcel);
  if (place) map?.fit([place], Math.max(map.view.getZoom(), 14));
  await refreshChosen().catch(complain);
  byId("chosen-title").focus({ preventScroll: true });
  byId("chosen").scrollIntoView({ block: "nearest" });
}

const refreshList = attentionList(currentFilters, {
  onParcel: (risk) => choose({ parcel: risk.parcel }, placeOf(risk)),
  onDevice: (device) => choose({ device }, placeOf(device)),
  onBounds: (bounds) => currentFilters().bbox || map?.fit([bounds.slice(0, 2), bounds.slice(2)]),
});

async function refreshDevices() {
  const ofKind = async (kind) => (await getAll(`${kind}s/`, { active: true, page_size: 1000 })).map((device) => ({ ...device, kind }));
  devices = (await Promise.all(Object.keys(config.deviceKinds).map(ofKind))).flat();
  map?.showDevices(devices);
}

const refresh = keepFresh(async () => {
  map?.showRisks(currentFilters());
  await Promise.all([refreshList(), refreshChosen(), refreshDevices()]);
});
const addAreas = watchFilters(refresh);
byId("unchoose").onclick = () => choose({});

map = await createMap((device) => choose({ device }));
if (map) {
  const tools = new Tools(map.view);
  if (!config.corners.length) await refreshDevices().catch(complain);
  map.fit(config.corners.length ? config.corners : devices.map(placeOf));
  map.showRisks(currentFilters());
  map.showDevices(devices);
  map.view.on("click", ({ point, lngLat }) => {
    const found = !tools.isBusy && map.parcelAt(point);
    if (found?.count > 1) map.view.easeTo({ center: lngLat, zoom: map.view.getZoom() + 3 });
    else if (found) choose({ parcel: found.parcel });
  });
  addAreas(map.view, tools);
  if (config.mayEdit) {
    offerEditing(map, tools, { chosen: () => chosen, onParcel: (parcel) => choose({ parcel }), onDevice: (device) => choose({ device }) });
  }
  for (const control of document.querySelectorAll("[data-needs-map]")) control.disabled = false;
}
