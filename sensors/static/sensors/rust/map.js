// The map of rust levels, and its legend.

import { byId, config, element } from "../../parcels/map/dom.js";
import { openMap } from "../../parcels/map/map.js";
import { COLOURS, UNKNOWN_COLOUR, levelName, swatch } from "./levels.js";

const TILES = [`${location.origin}/tiles/risks/{z}/{x}/{y}.mvt?kind=rust`];
const colourOf = (key) => ["match", ["coalesce", ["get", key], -1], ...COLOURS.flatMap((colour, level) => [level, colour]), UNKNOWN_COLOUR];
const isRange = ["!=", ["get", "level_low"], ["get", "level_high"]];
const isParcel = (id) => ["==", ["get", "parcel"], id ?? -1];
const isPoint = ["==", ["geometry-type"], "Point"];
// A range is grey inside, since the colour of its lowest level would look safe.
const inside = ["case", isRange, UNKNOWN_COLOUR, colourOf("level_high")];
const LAYERS = [
  { id: "fills", type: "fill", paint: { "fill-color": inside } },
  { id: "ranges", type: "line", filter: isRange, paint: { "line-color": colourOf("level_high"), "line-width": 3 } },
  {
    id: "dots",
    type: "circle",
    filter: isPoint,
    paint: { "circle-color": inside, "circle-radius": 5, "circle-stroke-width": 2, "circle-stroke-color": colourOf("level_high") },
  },
  { id: "selected", type: "line", filter: isParcel(null), paint: { "line-color": "#35c8f0", "line-width": 4 } },
];

/** Resolves to null in a browser that cannot draw the map. */
export async function createMap(onPick) {
  showLegend();
  const map = openMap({ bounds: config.bounds ?? undefined, fitBoundsOptions: { padding: 24, maxZoom: 16 } });
  if (!map) return null;
  await map.once("style.load");
  map.addControl(new maplibregl.NavigationControl({ showCompass: false }));
  map.addSource("risks", { type: "vector", tiles: TILES, maxzoom: 14 });
  for (const layer of LAYERS) map.addLayer({ ...layer, source: "risks", "source-layer": "risks" });
  map.on("click", ["fills", "dots"], ({ features }) => onPick(features[0].properties.parcel));
  map.on("mouseenter", ["fills", "dots"], () => (map.getCanvas().style.cursor = "pointer"));
  map.on("mouseleave", ["fills", "dots"], () => (map.getCanvas().style.cursor = ""));
  map.on("render", () => (byId("map").ariaBusy = true));
  map.on("idle", () => (byId("map").ariaBusy = false));
  return {
    reload: () => map.isSourceLoaded("risks") && map.getSource("risks").setTiles(TILES),
    select: (parcel) => map.setFilter("selected", isParcel(parcel)),
  };
}

function showLegend() {
  const entries = [
    ...COLOURS.map((_, level) => [swatch(level), levelName(level)]),
    [swatch(0, 4), gettext("A range, edged by its highest level")],
    [swatch(null), config.levels.unknown],
  ];
  byId("legend").replaceChildren(...entries.map((entry) => element("li", {}, ...entry)));
}
