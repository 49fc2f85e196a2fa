// Draws sample outlines, and states where on Earth they lie.

import { shape } from "../crops/svg.js";
import { element } from "../map/dom.js";

const WIDTH = 480;
const HEIGHT = 300;
const MARGIN = 16;
const SMALLEST_OUTLINE = 4; // smaller ones are drawn as dots
const KM_PER_DEGREE = 111.2;

const RINGS = {
  Point: (point) => [[point]],
  Polygon: (rings) => rings,
  MultiPolygon: (polygons) => polygons.flat(),
};

const range = (values) => [
  values.reduce((a, b) => Math.min(a, b)),
  values.reduce((a, b) => Math.max(a, b)),
];
const extent = (points) => [0, 1].map((axis) => range(points.map((point) => point[axis])));
const degrees = (value, [positive, negative]) =>
  `${Math.abs(value).toFixed(3)}°\u00a0${value < 0 ? negative : positive}`;

/** The children of a figure. */
export function drawPlace({ features }) {
  const parcels = features
    .filter(({ geometry }) => RINGS[geometry?.type])
    .map(({ geometry }) => RINGS[geometry.type](geometry.coordinates));
  if (!parcels.length) return [];
  const [[west, east], [south, north]] = extent(parcels.flat(2));
  const [longitude, latitude] = [(west + east) / 2, (south + north) / 2];
  const narrowing = Math.cos((latitude * Math.PI) / 180);
  const [across, up] = [(east - west) * narrowing, north - south];
  const scale = Math.min((WIDTH - 2 * MARGIN) / across, (HEIGHT - 2 * MARGIN) / up, 1e6);
  const project = ([x, y]) => [
    WIDTH / 2 + (x - longitude) * narrowing * scale,
    HEIGHT / 2 - (y - latitude) * scale,
  ];

  const marks = parcels.map((parcel) => {
    const rings = parcel.map((ring) => ring.map(project));
    const [[left, right], [top, bottom]] = extent(rings.flat());
    return Math.max(right - left, bottom - top) < SMALLEST_OUTLINE
      ? shape("circle", { cx: left, cy: top, r: SMALLEST_OUTLINE / 2 })
      : shape("path", { d: rings.map((ring) => `M${ring.join("L")}Z`).join("") });
  });
  const label = gettext("Sample outlines");
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label };
  const centre = interpolate(gettext("Latitude %s, longitude %s"), [
    degrees(latitude, [gettext("N"), gettext("S")]),
    degrees(longitude, [gettext("E"), gettext("W")]),
  ]);
  const size = interpolate(gettext("The sample covers %s by %s km. Is this where your parcels are?"), [
    (across * KM_PER_DEGREE).toFixed(1),
    (up * KM_PER_DEGREE).toFixed(1),
  ]);
  const caption = element("figcaption", {}, element("strong", {}, centre), size);
  return [shape("svg", frame, ...marks), caption];
}
