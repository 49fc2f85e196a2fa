// A subscription's area: drawn over the claims, or pasted. The text box holds the value.

import { PolygonDrawing } from "../../maps/polygon_drawing.js";
import { get } from "../../parcels/map/api.js";
import { byId, config } from "../../parcels/map/dom.js";
import { baseStyle, claimLayers } from "../../parcels/map/layers.js";

const box = document.querySelector("textarea[name=area]");
const FIT = { padding: 24, maxZoom: 15, animate: false };
let map, drawing, district;

export function readArea() {
  if (drawing?.isDrawing && !box.value) throw new Error(gettext("An area needs three corners."));
  try {
    return JSON.parse(box.value.trim() || "null");
  } catch {
    throw new Error(gettext("The area is not GeoJSON."));
  }
}

export async function showArea(area) {
  box.value = area ? JSON.stringify(area) : "";
  if (!map) await createMap();
  preview();
}

async function createMap() {
  const worker = new URL("../../vendor/maplibre-gl/maplibre-gl-csp-worker.js", import.meta.url);
  maplibregl.setWorkerUrl(worker.href);
  byId("draw").disabled = true;
  try {
    map = new maplibregl.Map({
      container: "area-map",
      style: baseStyle(config),
      attributionControl: Boolean(config.basemapCredit) && { compact: true },
      dragRotate: false,
      renderWorldCopies: false,
    });
  } catch {
    byId("area-map").textContent = gettext("This browser cannot draw the map: it needs WebGL.");
    return;
  }
  map.addControl(new maplibregl.NavigationControl({ showCompass: false }));
  const [seasons] = await Promise.all([get("seasons/"), map.once("style.load")]);
  for (const { year } of seasons.results.slice(0, 1)) {
    const tiles = [`${location.origin}/tiles/claims/{z}/{x}/{y}.mvt?season=${year}`];
    map.addSource("claims", { type: "vector", tiles, maxzoom: 14 });
    for (const layer of claimLayers(config)) if (layer.type !== "symbol") map.addLayer(layer);
    district = (await get(`seasons/${year}/summary/`)).bounds;
  }
  drawing = new PolygonDrawing(map, (polygon, isDrawing) => {
    box.value = polygon ? JSON.stringify(polygon) : "";
    showTools(isDrawing);
  });
  byId("draw").disabled = false;
}

function showTools(isDrawing) {
  byId("draw").textContent = isDrawing ? gettext("Finish") : gettext("Draw an area");
  byId("undo").hidden = byId("draw-hint").hidden = !isDrawing;
}

function preview() {
  if (!drawing) return;
  showTools(false);
  drawing.show(null);
  map.resize();
  try {
    const given = readArea();
    const area = given?.features?.[0].geometry ?? given?.geometry ?? given;
    const corners = area?.coordinates.flat(area.type === "Polygon" ? 1 : 2);
    const bounds = corners?.reduce((all, one) => all.extend(one), new maplibregl.LngLatBounds());
    if (bounds ?? district) map.fitBounds(bounds ?? district, FIT);
    drawing.show(area);
  } catch {
    // Half-typed text has no preview. Saving says what is wrong with it.
  }
}

box.oninput = preview;
byId("draw").onclick = () => (drawing.isDrawing ? drawing.finish() : drawing.start());
byId("undo").onclick = () => drawing.undo();
byId("clear-area").onclick = () => showArea(null);
