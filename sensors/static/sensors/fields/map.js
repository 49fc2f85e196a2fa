// The map of risks and sensors, and its legend.

import { query } from "../../parcels/map/api.js";
import { byId, config, element } from "../../parcels/map/dom.js";
import { openMap } from "../../parcels/map/map.js";
import { complain } from "../live.js";
import { MARKS, levelBadge } from "../words.js";
import { deviceMark, deviceState } from "./rows.js";

/** Least urgent first. */
const COLOURS = { none: "#35875e", unknown: "#6f7c82", watch: "#7fb8e6", alert: "#ffc53d", alarm: "#e5484d" };
const LEVELS = Object.keys(COLOURS);
const CLICK_SLACK_PX = 8;
const MAX_PINS = 60; // more would cover the risks
const PADDING_PX = { top: 80, right: 48, bottom: 32, left: 48 }; // the tool bar lies at the top
const level = ["get", "level"];
const colour = ["match", level, ...Object.entries(COLOURS).flat(), COLOURS.unknown];
const urgency = ["index-of", level, ["literal", LEVELS]];
const isPoint = ["==", ["geometry-type"], "Point"];
const isParcel = (id) => ["==", ["get", "parcel"], id ?? -1];
const SHAPES = [
  { id: "fills", type: "fill", paint: { "fill-color": colour, "fill-opacity": config.basemapUrl ? 0.55 : 0.85 } },
  { id: "borders", type: "line", paint: { "line-color": colour } },
  { id: "dots", type: "circle", filter: isPoint, layout: { "circle-sort-key": urgency }, paint: { "circle-color": colour, "circle-radius": 4 } },
  { id: "selected", type: "line", filter: isParcel(null), paint: { "line-color": "#fff", "line-width": 3 } },
  {
    id: "marks",
    type: "symbol",
    filter: ["!=", level, "none"],
    layout: { "icon-image": level, "icon-size": 0.9, "icon-padding": 6, "symbol-sort-key": ["-", urgency] },
  },
];
const LAYERS = SHAPES.flatMap((shape) =>
  ["unrated", "risks"].map((name) => ({ ...shape, id: `${name}-${shape.id}`, source: "risks", "source-layer": name })),
);

async function loadIcon(name) {
  const image = element("img", { src: new URL(`../../shell/status/${MARKS[name]}.svg`, import.meta.url) });
  await image.decode();
  return image;
}

/** Resolves to null in a browser that cannot draw the map. */
export async function createMap(onDevice) {
  showLegend();
  const map = openMap();
  if (!map) return null;
  const [icons] = await Promise.all([Promise.all(LEVELS.map(loadIcon)), map.once("style.load")]);
  LEVELS.forEach((name, index) => map.addImage(name, icons[index], { pixelRatio: 2 }));
  return new FieldMap(map, onDevice);
}

class FieldMap {
  #onDevice;
  #devices = [];
  #pins = new Map();
  #selected = null;

  constructor(map, onDevice) {
    this.view = map;
    this.#onDevice = onDevice;
    map.touchZoomRotate.disableRotation();
    map.addControl(new maplibregl.NavigationControl({ showCompass: false }));
    map.addControl(new maplibregl.GeolocateControl());
    map.addControl(new maplibregl.ScaleControl());
    map.on("moveend", () => this.showDevices(this.#devices));
    map.on("render", () => (byId("map").ariaBusy = true));
    map.on("idle", () => (byId("map").ariaBusy = false));
    map.on("error", () => complain(new Error(gettext("Part of the map could not be loaded."))));
  }

  showRisks(filters) {
    const map = this.view;
    const tiles = [`${location.origin}/tiles/risks/{z}/{x}/{y}.mvt?${query({ ...filters, unrated: true })}`];
    const source = map.getSource("risks");
    if (source && map.isSourceLoaded("risks")) return void source.setTiles(tiles);
    if (source?.tiles?.[0] === tiles[0]) return;
    // A tile that is on its way would outlast `setTiles`, and show the earlier filters.
    if (source) {
      for (const { id } of LAYERS) map.removeLayer(id);
      map.removeSource("risks");
    }
    map.addSource("risks", { type: "vector", tiles, maxzoom: 14 });
    for (const layer of LAYERS) map.addLayer(layer, "drawing-fill");
    this.select(this.#selected);
  }

  /** Where they crowd the view, only those that give no usable data, or else none. */
  showDevices(all) {
    this.#devices = all;
    const bounds = this.view.getBounds();
    const isFew = (some) => some.filter(({ longitude, latitude }) => bounds.contains([longitude, latitude])).length <= MAX_PINS;
    const devices = [all, all.filter(({ health }) => health.state !== "ok")].find(isFew) ?? [];
    const ids = new Set(devices.map(({ id }) => id));
    for (const [id, pin] of this.#pins) pin.getElement().hidden = !ids.has(id);
    for (const device of devices) {
      if (!this.#pins.has(device.id)) {
        const button = element("button", { type: "button", className: "sensor-pin" });
        const anchor = device.kind === "station" ? "bottom" : "top"; // the two often share a spot
        this.#pins.set(device.id, new maplibregl.Marker({ element: button, anchor }).setLngLat([0, 0]).addTo(this.view));
      }
      const button = this.#pins.get(device.id).setLngLat([device.longitude, device.latitude]).getElement();
      button.title = button.ariaLabel = `${config.deviceKinds[device.kind]} ${device.name}: ${deviceState(device)}`;
      button.replaceChildren(deviceMark(device.kind, device.health.state));
      button.onclick = (event) => {
        event.stopPropagation();
        this.#onDevice(device);
      };
    }
  }

  select(parcel) {
    this.#selected = parcel;
    for (const id of ["risks-selected", "unrated-selected"]) this.view.setFilter(id, isParcel(parcel));
  }

  fit(corners, maxZoom = 15) {
    if (!corners.length) return;
    const bounds = corners.reduce((box, corner) => box.extend(corner), new maplibregl.LngLatBounds());
    this.view.fitBounds(bounds, { padding: PADDING_PX, maxZoom, animate: false });
  }

  /** The properties of what is under the pointer, or else within a fingertip of it. */
  parcelAt(point) {
    const around = [-CLICK_SLACK_PX, CLICK_SLACK_PX].map((by) => [point.x + by, point.y + by]);
    const topmost = (where) => this.view.queryRenderedFeatures(where).find(({ source }) => source === "risks");
    return (topmost(point) ?? topmost(around))?.properties;
  }
}

function showLegend() {
  const swatch = (name) => {
    const made = element("i", { className: "swatch" });
    made.style.background = COLOURS[name];
    return made;
  };
  const entries = [
    ...LEVELS.toReversed().map((name) => [swatch(name), levelBadge(name)]),
    ...Object.entries(config.deviceKinds).map(([kind, label]) => [deviceMark(kind, "ok"), label]),
    [deviceMark("station", "silent"), gettext("No usable data")],
  ];
  byId("legend").replaceChildren(...entries.map((entry) => element("li", {}, ...entry)));
}
