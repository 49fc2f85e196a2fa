// The query: the form's fields, and an area from the map.

import { byId } from "../../parcels/map/dom.js";

const DEGREE_M = 111_195;
const form = byId("filters");
export const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
let area = () => ({});

export function currentFilters() {
  const given = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  return { ...given, ...(given.date && { timezone }), ...area() };
}

function circle([longitude, latitude], radiusM) {
  const reach = radiusM / DEGREE_M;
  const ring = Array.from({ length: 65 }, (_, step) => {
    const angle = (step * Math.PI) / 32;
    return [longitude + (reach * Math.cos(angle)) / Math.cos((latitude * Math.PI) / 180), latitude + reach * Math.sin(angle)];
  });
  return { type: "Polygon", coordinates: [ring] };
}

function box(map) {
  const [southWest, northEast] = map.getBounds().toArray();
  const wrapped = (corner) => maplibregl.LngLat.convert(corner).wrap().toArray();
  return northEast[0] - southWest[0] >= 360 ? {} : { bbox: [...wrapped(southWest), ...wrapped(northEast)].join() };
}

/** Returns a function that adds the queries by area, once there is a map. */
export function watchFilters(onChange) {
  const choice = byId("area");
  const announce = () => {
    byId("clear").hidden = !Object.keys(currentFilters()).length;
    onChange();
  };
  form.elements.date.max = new Date().toLocaleDateString("sv"); // Swedish dates are ISO dates
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = () => form.reportValidity() && announce();
  form.onreset = () => setTimeout(() => choice.dispatchEvent(new Event("change", { bubbles: true })));

  return (map, tools) => {
    const radiusM = () => 1000 * byId("radius").valueAsNumber;
    const set = (filters, shape = null) => {
      area = () => filters;
      tools.showArea(shape);
    };
    const giveUp = () => {
      choice.value = "";
      byId("radius-label").hidden = true;
    };
    const around = (centre) => {
      const apply = () => set({ near: centre.join(), radius_m: radiusM() }, circle(centre, radiusM()));
      byId("radius").onchange = () => byId("radius").validity.valid && apply();
      byId("radius").onchange();
      announce();
    };
    const inside = (polygon) => {
      set({ polygon: JSON.stringify(polygon) }, polygon);
      announce();
    };
    choice.onchange = () => {
      const chosen = choice.value;
      tools.cancel();
      choice.value = chosen;
      set({});
      byId("radius").onchange = null;
      byId("radius-label").hidden = chosen !== "near";
      if (chosen === "bbox") area = () => box(map);
      if (chosen === "polygon") tools.polygon(inside, giveUp);
      if (chosen === "near") tools.point(around, giveUp);
    };
    map.on("moveend", () => choice.value === "bbox" && announce());
  };
}
