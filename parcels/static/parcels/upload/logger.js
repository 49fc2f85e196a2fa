// The choices for a file of sensor readings.

import { getAll } from "../map/api.js";
import { byId, element } from "../map/dom.js";

const fields = byId("import").elements;

export const isLogger = () => fields.kind.value === "readings";

export async function showLogger() {
  const kinds = { "stations/": gettext("Weather stations"), "probes/": gettext("Soil probes") };
  const groups = Object.entries(kinds).map(async ([path, label]) => {
    const devices = await getAll(path, { active: true, page_size: 1000 });
    const options = devices.map(({ id, name }) => new Option(name, id));
    return options.length ? [element("optgroup", { label }, ...options)] : [];
  });
  const unnamed = new Option(gettext("The only station, or the probes that the file names"), "");
  fields.device.replaceChildren(unnamed, ...(await Promise.all(groups)).flat());
  byId("logger").hidden = byId("logger").disabled = !isLogger();
}

export function loggerChoices() {
  const pairs = fields.units.value.split(";").map((pair) => pair.split("=").map((s) => s.trim()));
  const units = Object.fromEntries(pairs.filter(([column]) => column));
  const typed = ["device", "timezone", "parcel"].map((name) => [name, fields[name].value.trim()]);
  return { kind: "readings", units, ...Object.fromEntries(typed.filter(([, value]) => value)) };
}
