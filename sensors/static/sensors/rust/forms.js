// The dialogs for site values, answers and scouting.

import { guarded, write } from "../../alerts/subscriptions/actions.js";
import { get } from "../../parcels/map/api.js";
import { byId, config, element } from "../../parcels/map/dom.js";
import { changed, onSave } from "../live.js";
import { attributeName, rule } from "./attributes.js";

const numberOrNull = (text) => (text === "" ? null : Number(text));
const activeAttributes = async () => (await get("rust-schemes/current/")).attributes.filter(({ enabled }) => enabled);
const valuesIn = (id) => [...byId(id).querySelectorAll("[data-key]")].map(({ dataset, value }) => [dataset.key, numberOrNull(value)]);

/** `chosen` gives the parcel that is shown. */
export function offerForms(chosen) {
  function offer(buttonId, dialogId, prepare, save) {
    const dialog = byId(dialogId);
    const form = dialog.querySelector("form");
    let parcel;
    byId(buttonId).onclick = guarded(async () => {
      parcel = chosen();
      form.reset();
      await prepare(parcel, form.elements);
      dialog.showModal();
    });
    onSave(dialog, async (given) => {
      await save(parcel, given);
      changed();
    });
  }
  offer("describe", "describing", askSiteValues, saveSiteValues);
  offer("answer", "answering", askQuestions, saveAnswers);
  offer("scout", "scouting", askScouting, saveScouting);
}

async function askSiteValues(parcel, fields) {
  const [site, attributes] = await Promise.all([get(`parcels/${parcel}/site/`), activeAttributes()]);
  const byVariable = new Map(attributes.filter(({ group }) => group === "site").map((each) => [each.variable, each]));
  const labels = [...byVariable].map(([key, attribute]) =>
    element(
      "label",
      {},
      config.variables[key] ?? attributeName(attribute),
      element("input", { type: "number", step: "any", value: site.rust_values[key] ?? "", dataset: { key } }),
    ),
  );
  byId("site-values").replaceChildren(...labels);
  fields.uses_open_meteo.checked = site.uses_open_meteo;
}

function saveSiteValues(parcel, given) {
  const values = Object.fromEntries(valuesIn("site-values"));
  return write("PATCH", `parcels/${parcel}/site/`, { rust_values: values, uses_open_meteo: "uses_open_meteo" in given });
}

async function askQuestions() {
  const question = (attribute) => {
    const options = [new Option(gettext("No answer"), ""), new Option(gettext("Yes"), 1), new Option(gettext("No"), 0)];
    const choice = element("select", { dataset: { key: attribute.key } }, ...options);
    return element("label", {}, `${attributeName(attribute)}: ${rule(attribute)}`, choice);
  };
  const weather = (await activeAttributes()).filter(({ group }) => group === "weather");
  byId("questions").replaceChildren(...weather.map(question));
}

async function saveAnswers(parcel) {
  for (const [key, bit] of valuesIn("questions")) {
    if (bit !== null) await write("POST", `parcels/${parcel}/rust/answers/`, { key, bit });
  }
}

function askScouting(_parcel, fields) {
  fields.date.valueAsNumber = Date.now() - new Date().getTimezoneOffset() * 60_000;
}

function saveScouting(parcel, { date, ...figures }) {
  const numbers = Object.entries(figures).map(([name, text]) => [name, numberOrNull(text)]);
  return write("POST", "scouting/", { parcel, date, ...Object.fromEntries(numbers) });
}
