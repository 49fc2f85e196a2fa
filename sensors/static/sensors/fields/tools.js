// Asks for a polygon, a point or a changed outline on the map, one at a time.

import { guarded } from "../../alerts/subscriptions/actions.js";
import { PolygonDrawing } from "../../maps/polygon_drawing.js";
import { byId, element, showText } from "../../parcels/map/dom.js";

const MAX_HANDLES = 200;
const rounded = (lngLat) => lngLat.wrap().toArray().map((degrees) => Number(degrees.toFixed(6)));

/** Each tool ends once its `use` has succeeded, so that a refusal loses no work. */
export class Tools {
  #map;
  #drawing;
  #task = null;
  #markers = [];
  #area = null;

  constructor(map) {
    this.#map = map;
    this.#drawing = new PolygonDrawing(map, (polygon, isDrawing) => {
      this.#offer(polygon);
      if (!isDrawing) byId("done").click();
    });
    map.on("click", ({ lngLat }) => this.#task?.onClick?.(lngLat));
    byId("undo").onclick = () => this.#task.onUndo();
    byId("cancel").onclick = () => this.cancel();
    byId("done").onclick = guarded(async () => {
      const task = this.#task;
      if ((await task.use(task.value)) !== false && task === this.#task) this.#end();
    });
    document.addEventListener("keydown", ({ key }) => key === "Escape" && !document.querySelector("dialog[open]") && this.cancel());
  }

  get isBusy() {
    return this.#task !== null;
  }

  /** The area of the query, which is shown whenever no tool is at work. */
  showArea(area) {
    this.#area = area;
    if (!this.isBusy) this.#drawing.show(area);
  }

  cancel() {
    const task = this.#task;
    this.#end();
    task?.onCancel?.();
  }

  polygon(use, onCancel) {
    const onUndo = () => (this.#drawing.isDrawing ? this.#drawing.undo() : this.#drawing.start());
    this.#begin(gettext("Tap each corner on the map."), { use, onCancel, onUndo });
    this.#drawing.start();
  }

  point(use, onCancel) {
    const marker = new maplibregl.Marker({ draggable: true });
    marker.on("dragend", () => this.#offer(rounded(marker.getLngLat())));
    const onClick = (lngLat) => {
      marker.setLngLat(lngLat).addTo(this.#map);
      this.#offer(rounded(lngLat));
    };
    this.#begin(gettext("Tap the place on the map."), { use, onCancel, onClick });
    this.#markers.push(marker);
  }

  /** A point, or an outline with too many corners to drag, is drawn afresh. */
  outline(geometry, use) {
    const rings = { Polygon: geometry.coordinates, MultiPolygon: geometry.coordinates.flat() }[geometry.type];
    if (!rings || rings.flat().length > MAX_HANDLES) return this.polygon(use);
    this.#begin(gettext("Drag a corner to move it. Drag a small dot to add one."), { use });
    const history = [];
    this.#task.onUndo = () => {
      history.pop()?.forEach((ring, at) => rings[at].splice(0, Infinity, ...ring));
      settle();
    };
    byId("undo").hidden = false;
    const handle = (className, place, ring, at, isNew) => {
      const marker = new maplibregl.Marker({ element: element("div", { className }), draggable: true });
      marker.on("dragstart", () => {
        history.push(structuredClone(rings));
        if (isNew) ring.splice(at, 0, place);
      });
      marker.on("drag", () => {
        ring[at] = rounded(marker.getLngLat());
        ring[ring.length - 1] = ring[0];
        this.#drawing.show(geometry);
      });
      marker.on("dragend", settle);
      this.#markers.push(marker.setLngLat(place).addTo(this.#map));
    };
    const settle = () => {
      this.#clearMarkers();
      for (const ring of rings) {
        ring.slice(0, -1).forEach((corner, at) => {
          handle("handle between", corner.map((degrees, axis) => (degrees + ring[at + 1][axis]) / 2), ring, at + 1, true);
          handle("handle corner", corner, ring, at, false);
        });
      }
      this.#drawing.show(geometry);
      this.#offer(history.length ? geometry : null);
    };
    settle();
  }

  #begin(hint, task) {
    this.cancel();
    this.#task = task;
    this.#offer(null);
    byId("hint").textContent = hint;
    byId("undo").hidden = !task.onUndo;
    byId("tool").hidden = false;
    showText(byId("outcome"), "");
    byId("overview").scrollIntoView({ block: "nearest" });
  }

  #offer(value) {
    this.#task.value = value;
    byId("done").disabled = !value;
  }

  #end() {
    this.#task = null;
    this.#clearMarkers();
    this.#drawing.show(this.#area);
    byId("tool").hidden = true;
    showText(byId("tool").querySelector(".problem"), "");
  }

  #clearMarkers() {
    for (const marker of this.#markers.splice(0)) marker.remove();
  }
}
