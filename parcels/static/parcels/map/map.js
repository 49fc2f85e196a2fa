// The MapLibre map: claim tiles, the open case and its peers.

import { query } from "./api.js";
import { byId, config, element, statusMark } from "./dom.js";
import * as format from "./format.js";
import {
  MARKED,
  OUTLINES_FROM_ZOOM,
  PEER_LAYERS,
  baseStyle,
  claimLayers,
  isClaim,
} from "./layers.js";
import { showProblem } from "./notices.js";

const TILES = `${location.origin}/tiles/claims/`;
const CLICK_SLACK_PX = 6;
const PIN_CLEARANCE_PX = 40;
const PIN_SPACING_PX = 24;
const staticUrl = (path) => new URL(`../../${path}`, import.meta.url).href;
const position = ({ longitude, latitude }) => [longitude, latitude];
const geometry = (type, coordinates) => ({ type, coordinates });

/** Null in a browser that cannot draw the map. */
export function openMap(options) {
  maplibregl.setWorkerUrl(staticUrl("vendor/maplibre-gl/maplibre-gl-csp-worker.js"));
  try {
    return new maplibregl.Map({
      container: "map",
      style: baseStyle(config),
      attributionControl: Boolean(config.basemapCredit) && { compact: true },
      dragRotate: false,
      touchPitch: false,
      maxZoom: 19,
      ...options,
    });
  } catch {
    const text = gettext("This browser cannot draw the map: it needs WebGL.");
    byId("map").replaceChildren(element("div", { className: "card" }, text));
    return null;
  }
}

/** Resolves to null without a map. The queue works all the same. */
export async function createMap(onPick) {
  const map = openMap();
  if (!map) return null;
  const [icons] = await Promise.all([Promise.all(MARKED.map(loadIcon)), map.once("style.load")]);
  MARKED.forEach((status, index) => map.addImage(status, icons[index], { pixelRatio: 2 }));
  return new ClaimMap(map, onPick);
}

async function loadIcon(status) {
  const image = element("img", { src: staticUrl(`shell/status/${status}.svg`) });
  await image.decode();
  return image;
}

class ClaimMap {
  #map;
  #onPick;
  #markers = [];
  #selected = null;
  #layers = claimLayers(config);
  #tip = new maplibregl.Popup({ closeButton: false, closeOnClick: false, offset: 14 });

  constructor(map, onPick) {
    this.#map = map;
    this.#onPick = onPick;
    map.touchZoomRotate.disableRotation();
    map.keyboard.disableRotation();
    map.addControl(new maplibregl.NavigationControl({ showCompass: false }));
    map.addControl(new maplibregl.ScaleControl(), "bottom-right");
    for (const layer of PEER_LAYERS) {
      map.addSource(layer.source, { type: "geojson", data: geometry("MultiPoint", []) });
      map.addLayer(layer);
    }
    map.on("click", (event) => this.#click(event));
    map.on("mousemove", (event) => this.#hover(event));
    map.on("mouseout", () => this.#tip.remove());
    map.on("movestart", () => this.#tip.remove());
    map.on("zoom", () => this.#spreadPins());
    map.on("render", () => (byId("map").ariaBusy = true));
    map.on("idle", () => (byId("map").ariaBusy = false));
    map.on("error", ({ sourceId, error }) => {
      if (sourceId === "claims") showProblem(gettext("Part of the map could not be loaded."));
      else if (sourceId === "basemap") showProblem(gettext("The base map could not be loaded."));
      else console.error(error);
    });
  }

  /** Loads the tiles afresh, even when the filters are the same. */
  showClaims(filters, statuses) {
    const map = this.#map;
    const tiles = [`${TILES}{z}/{x}/{y}.mvt?${query({ ...filters, status: statuses.join() })}`];
    // A tile that is on its way would outlast `setTiles`, and show the earlier filters.
    if (map.getSource("claims") && map.isSourceLoaded("claims")) {
      map.getSource("claims").setTiles(tiles);
    } else {
      if (map.getSource("claims")) {
        for (const { id } of this.#layers) map.removeLayer(id);
        map.removeSource("claims");
      }
      map.addSource("claims", { type: "vector", tiles, maxzoom: 14 });
      for (const layer of this.#layers) {
        map.addLayer(layer, layer.type === "symbol" ? undefined : PEER_LAYERS[0].id);
      }
      this.#select(this.#selected);
    }
    for (const { id } of this.#layers) {
      map.setLayoutProperty(id, "visibility", statuses.length ? "visible" : "none");
    }
  }

  fit(bounds, options) {
    this.#map.resize();
    const frame = byId("map").getBoundingClientRect();
    const margin = Math.min(56, frame.height / 8);
    const legend = byId("legend").getBoundingClientRect();
    const covered = legend.height ? Math.min(frame.bottom - legend.top, frame.height / 3) : 0;
    const bottom = Math.max(margin, covered + 20);
    const padding = { top: margin, left: margin, right: margin, bottom };
    this.#map.fitBounds(bounds, { padding, maxZoom: 15, duration: 500, ...options });
  }

  fitAround(claim, others, options) {
    const bounds = new maplibregl.LngLatBounds(position(claim), position(claim));
    for (const other of others) bounds.extend(position(other));
    this.fit(bounds, options);
  }

  keepInView(claim) {
    this.#map.resize();
    if (!this.#map.getBounds().contains(position(claim))) this.#map.panTo(position(claim));
  }

  showCase(claim, { peers, nearest_peers: nearest }) {
    this.clearCase();
    this.#select(claim.id);
    this.#map.getSource("peers").setData(geometry("MultiPoint", peers.map(position)));
    const links = nearest.map((peer) => [position(claim), position(peer)]);
    this.#map.getSource("links").setData(geometry("MultiLineString", links));
    nearest.forEach((peer, index) => {
      const title = `${peer.parcel_id}: ${format.crop(peer.crop)}`;
      const pin = element("button", { className: "pin", title, ariaLabel: `${index + 1} ${title}` }, `${index + 1}`);
      pin.onclick = (event) => {
        event.stopPropagation();
        this.#onPick(peer.id);
      };
      this.#mark(pin, peer);
    });
    this.#mark(
      element("div", { className: "halo", role: "img", ariaLabel: claim.parcel_id }),
      claim,
    );
    this.#spreadPins();
  }

  /** Moves pins outwards until they cover neither the open parcel nor each other. */
  #spreadPins() {
    const points = this.#markers.map((marker) => this.#map.project(marker.getLngLat()));
    const centre = points.pop();
    const placed = [];
    points.forEach((point, index) => {
      const outwards = new maplibregl.Point(1, 0).rotate(point.angleTo(centre));
      let spot = centre.add(outwards.mult(Math.max(point.dist(centre), PIN_CLEARANCE_PX)));
      while (placed.some((other) => other.dist(spot) < PIN_SPACING_PX)) spot = spot.add(outwards);
      placed.push(spot);
      this.#markers[index].setOffset(spot.sub(point));
    });
  }

  clearCase() {
    for (const marker of this.#markers.splice(0)) marker.remove();
    this.#select(null);
    for (const { source } of PEER_LAYERS) {
      this.#map.getSource(source).setData(geometry("MultiPoint", []));
    }
  }

  #select(id) {
    this.#selected = id;
    // A linked case can open before the first tiles are asked for.
    if (this.#map.getLayer("selected")) this.#map.setFilter("selected", isClaim(id));
  }

  #mark(element, place) {
    const marker = new maplibregl.Marker({ element }).setLngLat(position(place));
    this.#markers.push(marker.addTo(this.#map));
  }

  /** What is under the pointer, or else within a fingertip of it. */
  #claimAt(point) {
    if (!this.#map.getSource("claims")) return undefined;
    const layers = ["marks", "grey-marks", "dots", "fills"];
    const around = [-CLICK_SLACK_PX, CLICK_SLACK_PX].map((by) => [point.x + by, point.y + by]);
    const topmost = (where) => this.#map.queryRenderedFeatures(where, { layers })[0];
    return topmost(point) ?? topmost(around);
  }

  #click({ point, lngLat }) {
    const found = this.#claimAt(point);
    if (!found) return;
    this.#tip.remove();
    if (found.properties.count > 1) {
      const zoom = Math.min(this.#map.getZoom() + 3, OUTLINES_FROM_ZOOM + 2);
      this.#map.easeTo({ center: lngLat, zoom });
    }
    if (found.properties.count === 1 || found.properties.status === "doubtful") {
      this.#onPick(found.id);
    }
  }

  #hover({ point, lngLat }) {
    const found = this.#map.isMoving() ? undefined : this.#claimAt(point);
    this.#map.getCanvas().style.cursor = found ? "pointer" : "";
    if (!found) return void this.#tip.remove();
    const { parcel_id: name, crop, status, count } = found.properties;
    const others =
      count > 1 && interpolate(gettext("and %s more here"), [format.number(count - 1)]);
    const lines = [`${format.crop(crop)} · ${config.statuses[status]}`, others].filter(Boolean);
    const content = element(
      "div",
      {},
      element("strong", {}, statusMark(status), name),
      ...lines.map((line) => element("div", {}, line)),
    );
    this.#tip.setLngLat(lngLat).setDOMContent(content);
    if (!this.#tip.isOpen()) this.#tip.addTo(this.#map);
  }
}
