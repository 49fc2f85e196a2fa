// Draws one polygon on a MapLibre map, corner by corner, with a mouse or a finger.

const SOURCE = "drawing";
const COLOUR = "#62c4ff";
const CORNER_SLACK_PX = 10;
const LAYERS = {
  fill: { "fill-color": COLOUR, "fill-opacity": 0.25 },
  line: { "line-color": COLOUR, "line-width": 2 },
  circle: { "circle-color": "#fff", "circle-radius": 4 },
};
const NOTHING = { type: "FeatureCollection", features: [] };

export class PolygonDrawing {
  #map;
  #onChange;
  #corners = null;

  /** `onChange(polygon, isDrawing)` gets GeoJSON, or null while there are under three corners. */
  constructor(map, onChange) {
    this.#map = map;
    this.#onChange = onChange;
    map.doubleClickZoom.disable();
    map.addSource(SOURCE, { type: "geojson", data: NOTHING });
    for (const [type, paint] of Object.entries(LAYERS)) {
      const only = type === "fill" && { filter: ["==", ["geometry-type"], "Polygon"] };
      map.addLayer({ id: `${SOURCE}-${type}`, source: SOURCE, type, paint, ...only });
    }
    map.on("click", (event) => this.#click(event));
  }

  get isDrawing() {
    return this.#corners !== null;
  }

  start() {
    this.#corners = [];
    this.#map.getCanvas().style.cursor = "crosshair";
    this.#redraw();
  }

  undo() {
    this.#corners.pop();
    this.#redraw();
  }

  finish() {
    const polygon = this.#polygon();
    this.show(polygon);
    this.#onChange(polygon, false);
  }

  /** Ends any drawing, and shows this GeoJSON, or nothing. */
  show(area) {
    this.#corners = null;
    this.#map.getCanvas().style.cursor = "";
    this.#map.getSource(SOURCE).setData(area ?? NOTHING);
  }

  #click({ point, lngLat }) {
    if (!this.isDrawing) return;
    const isHit = (corner) => this.#map.project(corner).dist(point) < CORNER_SLACK_PX;
    if (this.#corners.some(isHit)) return void (this.#polygon() && this.finish());
    this.#corners.push(lngLat.toArray().map((degrees) => Number(degrees.toFixed(6))));
    this.#redraw();
  }

  #polygon() {
    if (this.#corners.length < 3) return null;
    return { type: "Polygon", coordinates: [[...this.#corners, this.#corners[0]]] };
  }

  #redraw() {
    const type = this.#corners.length === 2 ? "LineString" : "MultiPoint";
    this.#map.getSource(SOURCE).setData(this.#polygon() ?? { type, coordinates: this.#corners });
    this.#onChange(this.#polygon(), true);
  }
}
