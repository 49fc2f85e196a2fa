// Shows the start of a file, and holds the choices of how to read it.

import { byId, element, showText } from "../map/dom.js";
import { drawPlace } from "./place.js";
import { table } from "./table.js";

const AXES = /:(xy|yx)$/i;
const form = byId("import");
const fields = form.elements;
const isRegister = () => fields.kind.value === "parcels";

let ownCrs = "";

export function forgetChoices() {
  for (const name of ["layer", "id_column", "crop_column"]) fields[name].replaceChildren();
  fields.crs.value = fields.axes.value = ownCrs = "";
  byId("layer-choice").hidden = true;
}

/** The choices that change the preview. */
export function reading() {
  if (!isRegister()) return { kind: "signals" };
  const typed = fields.crs.value.trim().replace(/^(?=\d)/, "EPSG:");
  const code = typed || ownCrs;
  const crs = fields.axes.value && code ? code.replace(AXES, "") + fields.axes.value : typed;
  return { kind: "parcels", layer: byId("layer-choice").hidden ? "" : fields.layer.value, crs };
}

export function choices() {
  const names = isRegister() ? ["id_column", "crop_column", "season"] : ["id_column"];
  const all = [...Object.entries(reading()), ...names.map((name) => [name, fields[name].value])];
  return Object.fromEntries(all.filter(([, value]) => value));
}

/** An earlier choice stays. Otherwise a column is chosen only when it is the sole candidate. */
function offerColumns(select, columns, candidates) {
  const group = (label, names) =>
    names.length ? [element("optgroup", { label }, ...names.map((n) => new Option(n, n)))] : [];
  const earlier = columns.includes(select.value) && select.value;
  select.replaceChildren(
    new Option(select.required ? gettext("Choose a column") : gettext("Let the import find it"), ""),
    ...group(gettext("Likely"), candidates),
    ...group(gettext("Other"), columns.filter((name) => !candidates.includes(name))),
  );
  select.value = earlier || (candidates.length === 1 ? candidates[0] : "");
}

function markChosenColumns() {
  const chosen = [fields.id_column.value, isRegister() && fields.crop_column.value];
  for (const title of byId("sample").querySelectorAll("th")) {
    title.classList.toggle("chosen", chosen.includes(title.textContent));
  }
}

export function showPlace(outlines, problem) {
  byId("place").replaceChildren(...(outlines ? drawPlace(outlines) : []));
  showText(byId("no-place"), problem);
}

export function showPreview(preview, asked) {
  for (const part of form.querySelectorAll("[data-register]")) {
    part.hidden = part.disabled = !isRegister();
  }
  fields.layer.replaceChildren(...preview.layers.map((name) => new Option(name, name)));
  fields.layer.value = preview.layer;
  byId("layer-choice").hidden = preview.layers.length < 2;
  offerColumns(fields.id_column, preview.columns, preview.id_candidates);
  offerColumns(fields.crop_column, preview.columns, preview.crop_candidates);

  if (!asked.crs) ownCrs = preview.crs ?? "";
  fields.crs.placeholder = ownCrs
    ? interpolate(gettext("%s, as the file says"), [ownCrs])
    : gettext("Such as EPSG:25832");
  const count = preview.feature_count;
  const features = ngettext("%s feature", "%s features", count);
  const facts = [count !== null && interpolate(features, [count.toLocaleString()]), preview.crs];
  showText(byId("facts"), facts.filter(Boolean).join(" · "));
  showPlace(preview.outlines, preview.problem);
  byId("sample").replaceChildren(table(preview.columns, preview.rows));
  markChosenColumns();
  byId("choices").hidden = false;
}

form.addEventListener("change", markChosenColumns);
