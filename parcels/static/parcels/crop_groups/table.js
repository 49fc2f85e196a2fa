// The table of codes, and the edits in it that are not saved yet.

import { byId, config, element } from "../map/dom.js";
import { number } from "../map/format.js";

export const edits = new Map(); // a group, or null, by code
let rows = [];

const total = (codes) => codes.reduce((sum, code) => sum + code.claims, 0);
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export function showCodes(codes) {
  rows = codes.map((code) => ({ code, row: rowOf(code) }));
  byId("codes").replaceChildren(...rows.map(({ row }) => row));
  byId("coverage").textContent = coverage(codes.filter((code) => code.claims));
  showEdits();
  offerGroups();
  search();
}

export function search() {
  const words = plain(byId("search").value).split(/\s+/);
  for (const { code, row } of rows) {
    const text = plain(`${code.crop} ${groupOf(code) ?? ""}`);
    row.hidden = !words.every((word) => text.includes(word));
  }
  byId("no-match").hidden = rows.some(({ row }) => !row.hidden);
}

export function discardEdits() {
  edits.clear();
  showCodes(rows.map(({ code }) => code));
}

const groupOf = (code) => (edits.has(code.crop) ? edits.get(code.crop) : code.group);

function coverage(declared) {
  const unmapped = declared.filter((code) => code.group === null);
  if (!declared.length) return gettext("No crop is declared in this season.");
  if (!unmapped.length) return gettext("Every declared code has a group.");
  const text = gettext(
    "Unmapped: %s of %s declared codes, and %s of %s claims. Each is compared under its own name.",
  );
  const counts = [unmapped.length, declared.length, total(unmapped), total(declared)];
  return interpolate(text, counts.map((count) => number(count)));
}

function rowOf(code) {
  const group = config.mayEdit ? fieldOf(code) : (code.group ?? gettext("Unmapped"));
  const row = element(
    "tr",
    {},
    element("th", { scope: "row" }, code.crop),
    element("td", { className: "count" }, number(code.claims)),
    element("td", {}, group),
  );
  row.classList.toggle("unmapped", code.group === null);
  row.classList.toggle("edited", edits.has(code.crop));
  return row;
}

function fieldOf(code) {
  const field = element("input", {
    type: "text",
    value: groupOf(code) ?? "",
    maxLength: 200,
    placeholder: gettext("Unmapped"),
    ariaLabel: interpolate(gettext("Group of %s"), [code.crop]),
    onchange: offerGroups,
    // Attached late: a browser is slow to keep hundreds of fields in step with one list.
    onfocus: () => field.setAttribute("list", "group-names"),
    onblur: () => field.removeAttribute("list"),
    oninput() {
      const group = field.value.trim() || null;
      if (group === code.group) edits.delete(code.crop);
      else edits.set(code.crop, group);
      field.closest("tr").classList.toggle("edited", edits.has(code.crop));
      showEdits();
    },
  });
  return field;
}

function offerGroups() {
  const names = [...new Set(rows.map(({ code }) => groupOf(code)))].filter(Boolean).sort();
  byId("group-names").replaceChildren(...names.map((value) => element("option", { value })));
}

function showEdits() {
  const text = ngettext("%s unsaved change", "%s unsaved changes", edits.size);
  byId("unsaved-count").textContent = interpolate(text, [number(edits.size)]);
  byId("unsaved").hidden = !edits.size;
}
