// Draws or reshapes a parcel, and places or moves a sensor.

import { write } from "../../alerts/subscriptions/actions.js";
import { get } from "../../parcels/map/api.js";
import { byId, element, showText } from "../../parcels/map/dom.js";
import { changed, complain, onSave } from "../live.js";
import { say } from "../words.js";
import { timezone } from "./filters.js";

const filled = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));

/** Resolves to whether it was saved. */
function ask(dialog, save) {
  let isSaved = false;
  onSave(dialog, async (given) => {
    await save(filled(given));
    isSaved = true;
    dialog.querySelector("form").reset();
  });
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(isSaved), { once: true }));
}

function saved({ warnings = [] }) {
  showText(byId("outcome"), warnings.length ? `${gettext("Saved, with a warning:")} ${warnings.join("; ")}` : "");
  changed();
}

const holdingsLike = async (search) => (await get("holdings/", { search })).results;

async function holdingNamed(name) {
  const found = (await holdingsLike(name)).find((holding) => holding.name === name);
  if (!found) throw new Error(gettext("No holding has this name."));
  return found.id;
}

/** Of the latest season, which is the last one imported. */
async function parcelUnder(place) {
  return (await get("parcels/", { bbox: [...place, ...place].join() })).results.at(-1);
}

export function offerEditing(map, tools, { chosen, onParcel, onDevice }) {
  const addParcel = (geometry) =>
    ask(byId("new-parcel"), async ({ holding, ...given }) => {
      if (holding) given.holding = await holdingNamed(holding.trim());
      const parcel = await write("POST", "parcels/", { ...given, geometry });
      onParcel(parcel.id);
      saved(parcel);
    });

  async function addSensor([longitude, latitude]) {
    const parcel = await parcelUnder([longitude, latitude]);
    byId("sensor-parcel").textContent = parcel
      ? say(gettext("A probe here belongs to parcel %(parcel_id)s."), parcel)
      : gettext("A probe here is outside every parcel, and so rates none.");
    byId("new-sensor").querySelector("[name=timezone]").value ||= timezone;
    return ask(byId("new-sensor"), async ({ kind, ...given }) => {
      if (kind === "probe") given.parcel = parcel?.id;
      const device = await write("POST", `${kind}s/`, { ...given, longitude, latitude });
      onDevice({ ...device, kind });
      saved(device);
    });
  }

  async function move(device, [longitude, latitude]) {
    const changes = { longitude, latitude };
    // A parcel that is only a point has no inside, so a probe outside every outline keeps its own.
    if (device.kind === "probe") changes.parcel = (await parcelUnder([longitude, latitude]))?.id;
    saved(await write("PATCH", `${device.kind}s/${device.id}/`, changes));
  }

  async function edit({ parcel, device }) {
    if (device) return tools.point((place) => move(device, place));
    const { geometry } = await get(`parcels/${parcel}/`, { format: "geojson" });
    if (geometry.type !== "Point") map.fit(geometry.coordinates.flat(geometry.type === "Polygon" ? 1 : 2), 18);
    tools.outline(geometry, async (outline) => saved(await write("PATCH", `parcels/${parcel}/`, { geometry: outline })));
  }

  byId("draw-parcel").onclick = () => tools.polygon(addParcel);
  byId("place-sensor").onclick = () => tools.point(addSensor);
  byId("edit").onclick = () => edit(chosen()).catch(complain);
  const holding = byId("new-parcel").querySelector("[name=holding]");
  holding.oninput = holding.onfocus = () =>
    holdingsLike(holding.value).then((found) => byId("holdings").replaceChildren(...found.map(({ name }) => element("option", { value: name }))), complain);
}
