// How claims and peers are drawn.

export const COLOURS = {
  ground: "#12242a",
  peer: "#62c4ff",
  nearest: "#c9a7ff",
};
const STATUS_COLOURS = {
  doubtful: "#ffc53d",
  rejected: "#e5484d",
  pending: "#56646a",
  not_assessable: "#8b979c",
  confirmed: "#3ecf8a",
  consistent: "#35875e",
  withdrawn: "#3a4a50",
};
const PRESSING = ["doubtful", "rejected", "confirmed"];
const GREY = ["not_assessable", "pending", "withdrawn"];
export const MARKED = [...PRESSING, ...GREY];
export const OUTLINES_FROM_ZOOM = 11;

const status = ["get", "status"];
const colour = ["match", status, ...Object.entries(STATUS_COLOURS).flat(), STATUS_COLOURS.pending];
const hasStatus = (statuses) => ["in", status, ["literal", statuses]];
const isPoint = ["==", ["geometry-type"], "Point"];
const isOutline = ["!", isPoint];
const byZoom = (...stops) => ["interpolate", ["linear"], ["zoom"], ...stops];
const claims = { source: "claims", "source-layer": "claims" };

export const isClaim = (id) => ["==", ["id"], id ?? -1];

export function baseStyle({ basemapUrl, basemapCredit }) {
  const layers = [
    { id: "ground", type: "background", paint: { "background-color": COLOURS.ground } },
  ];
  if (!basemapUrl) return { version: 8, sources: {}, layers };
  const basemap = {
    type: "raster",
    tiles: [basemapUrl],
    tileSize: 256,
    maxzoom: 18,
    attribution: basemapCredit,
  };
  const paint = { "raster-brightness-max": 0.7, "raster-saturation": -0.4 };
  layers.push({ id: "basemap", type: "raster", source: "basemap", paint });
  return { version: 8, sources: { basemap }, layers };
}

export function claimLayers({ basemapUrl }) {
  // Close up, an inspector wants to see the imagery through the parcel.
  const opacity = basemapUrl ? byZoom(13, 0.7, 16, 0.2) : ["case", hasStatus(PRESSING), 0.95, 0.7];
  const crowding = ["interpolate", ["linear"], ["get", "count"], 1, 3, 30, 5];
  return [
    {
      id: "fills",
      type: "fill",
      filter: isOutline,
      paint: { "fill-color": colour, "fill-opacity": opacity },
    },
    {
      id: "borders",
      type: "line",
      filter: isOutline,
      paint: {
        "line-color": basemapUrl ? colour : ["step", ["zoom"], colour, 12, COLOURS.ground],
        "line-width": byZoom(11, 0.5, 16, 1.5),
      },
    },
    {
      id: "dots",
      type: "circle",
      filter: isPoint,
      layout: { "circle-sort-key": ["case", hasStatus(PRESSING), 1, 0] },
      paint: { "circle-color": colour, "circle-radius": byZoom(10, crowding, 14, 7) },
    },
    {
      id: "selected",
      type: "line",
      filter: isClaim(null),
      layout: { "line-join": "round" },
      paint: { "line-color": "#fff", "line-width": 3 },
    },
    marks("grey-marks", hasStatus(GREY), 0.5, 0.75),
    marks("marks", hasStatus(PRESSING), 0.75, 1.1),
  ].map((layer) => ({ ...layer, ...claims }));
}

function marks(id, filter, farSize, nearSize) {
  const layout = {
    "icon-image": status,
    "icon-size": byZoom(OUTLINES_FROM_ZOOM, farSize, 15, nearSize),
    "icon-padding": 0,
    "symbol-sort-key": ["index-of", status, ["literal", MARKED]],
  };
  return { id, type: "symbol", filter, layout };
}

export const PEER_LAYERS = [
  {
    id: "peers",
    type: "circle",
    source: "peers",
    paint: {
      "circle-color": COLOURS.peer,
      "circle-radius": byZoom(10, 3, 15, 5),
      "circle-stroke-color": COLOURS.ground,
      "circle-stroke-width": 1,
    },
  },
  {
    id: "links",
    type: "line",
    source: "links",
    paint: { "line-color": COLOURS.nearest, "line-width": 1.5, "line-dasharray": [3, 2] },
  },
];
