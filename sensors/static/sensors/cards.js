// What the pages of stations and probes both show.

import { byId, element, showText } from "../parcels/map/dom.js";
import { number } from "../parcels/map/format.js";
import { decimal, say } from "./words.js";

export function showPlace(device) {
  const altitude = device.altitude_m !== null && `${number(device.altitude_m)} m`;
  const zone = say(gettext("Times are in %(zone)s"), { zone: device.timezone });
  const spot = `${decimal(device.latitude, 3)}°, ${decimal(device.longitude, 3)}°`;
  byId("place").textContent = [spot, altitude, zone].filter(Boolean).join(" · ");
}

/** Each figure is [label, value, note]. */
export function fill(card, caution, figures) {
  const entries = figures.map(([label, value, note]) =>
    element(
      "div",
      {},
      element("dt", {}, label),
      element("dd", { className: "figure" }, value),
      note && element("dd", { className: "note" }, note),
    ),
  );
  byId(card).querySelector("dl").replaceChildren(...entries);
  showText(byId(card).querySelector(".caution"), caution || "");
}
