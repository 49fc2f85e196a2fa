// The fields of a scheme: its attributes and its codebook.

import { byId, config, element } from "../../parcels/map/dom.js";

const GROUPS = { site: gettext("Site"), weather: gettext("Weather") };
const OPERATORS = { ">": ">", "<": "<", ">=": "≥" };
const BLANK = { key: "", name: "", group: "site", operator: ">", step: 1, enabled: true };

const labelled = (text, control) => element("label", {}, text, control);

function input(name, value, options = {}) {
  return element("input", { type: "text", name, value: value ?? "", required: true, ...options });
}

function select(name, chosen, choices) {
  const options = Object.entries(choices).map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  return element("select", { name }, ...options);
}

/** A site attribute may name any value that parcels record, so its list only suggests. */
function variableField(group, variable) {
  if (group === "weather") return select("variable", variable, config.variables.weather);
  const field = input("variable", variable);
  field.setAttribute("list", "site-variables");
  return field;
}

function rowOf(attribute) {
  const decimal = { type: "number", step: "any" };
  const checked = attribute.enabled;
  const enabled = element("input", { type: "checkbox", name: "enabled", checked });
  const row = element(
    "div",
    { className: "attribute", role: "group" },
    labelled(gettext("Key"), input("key", attribute.key)),
    labelled(gettext("Name"), input("name", attribute.name)),
    labelled(gettext("Group"), select("group", attribute.group, GROUPS)),
    labelled(gettext("Variable"), variableField(attribute.group, attribute.variable)),
    labelled(gettext("Days"), input("window", attribute.window, { type: "number" })),
    labelled(gettext("Operator"), select("operator", attribute.operator, OPERATORS)),
    labelled(gettext("Threshold"), input("threshold", attribute.threshold, decimal)),
    labelled(gettext("Step"), input("step", attribute.step, decimal)),
    element("label", { className: "tick" }, enabled, gettext("Enabled")),
  );
  const field = (name) => row.querySelector(`[name=${name}]`);
  function refresh() {
    const isTimeless =
      field("group").value === "site" || field("variable").value === "rain_last_month";
    field("window").disabled = isTimeless;
    if (isTimeless) field("window").value = "";
    row.ariaLabel = field("name").value;
    row.classList.toggle("off", !enabled.checked);
  }
  field("group").oninput = ({ target }) =>
    field("variable").replaceWith(variableField(target.value));
  row.oninput = refresh;
  refresh();
  if (!attribute.key) {
    const remove = element("button", { type: "button" }, gettext("Remove"));
    remove.onclick = () => {
      row.remove();
      announceEdit();
    };
    row.append(remove);
  }
  return row;
}

const announceEdit = () => byId("fields").dispatchEvent(new Event("input"));

export function addAttribute() {
  const row = byId("attributes").appendChild(rowOf(BLANK));
  row.querySelector("input").focus();
  announceEdit();
}

export function showCodebook(entries) {
  byId("codebook").value = entries.map(({ word, level }) => `${word} ${level}`).join("\n");
}

function lockCodebook() {
  byId("codebook").readOnly = byId("proposed").checked;
}

export function showDraft({ attributes, codebook, is_proposed: isProposed }) {
  byId("attributes").replaceChildren(...attributes.map(rowOf));
  byId("proposed").checked = isProposed;
  showCodebook(codebook);
  lockCodebook();
}

function readAttribute(row) {
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value || null);
  const fields = [...row.querySelectorAll("[name]")];
  return Object.fromEntries(fields.map((field) => [field.name, valueOf(field)]));
}

function readCodebook() {
  const lines = byId("codebook").value.split("\n");
  return lines.flatMap((line, at) => {
    const cells = line.split(/[\s,;:=]+/).filter(Boolean);
    if (!cells.length) return [];
    if (cells.length === 2 && /^\d+$/.test(cells[1])) return { word: cells[0], level: cells[1] };
    const text = gettext("Line %s of the codebook must hold a word and the number of its level.");
    throw new Error(interpolate(text, [at + 1]));
  });
}

export function readDraft() {
  return {
    attributes: [...byId("attributes").children].map(readAttribute),
    codebook: byId("proposed").checked ? null : readCodebook(),
  };
}

byId("proposed").addEventListener("input", lockCodebook);
