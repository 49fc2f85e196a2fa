// The list of subscriptions, and their editor.

import { get, getAll, latestOnly } from "../../parcels/map/api.js";
import { byId, config, element } from "../../parcels/map/dom.js";
import { badge, button, changed, contactName, guarded, line, write } from "./actions.js";
import { readArea, showArea } from "./area.js";

const dialog = byId("subscription-editor");
const form = dialog.querySelector("form");
const fields = form.elements;
const findHoldings = latestOnly((search) => get("holdings/", { search, page_size: 20 }));
let choices = new Map();
let steps = [];

const stepName = (id) =>
  choices.has(id) ? contactName(choices.get(id)) : gettext("Someone who has left");

export function showSubscriptions(subscriptions, contacts) {
  choices = new Map(contacts.map((contact) => [contact.id, contact]));
  byId("subscriptions").replaceChildren(...subscriptions.map(row));
}

function row(subscription) {
  const { id, name, kinds, parcel_ids: parcels, contacts, paused } = subscription;
  const path = `subscriptions/${id}/`;
  const what = kinds.map((kind) => config.kinds[kind]).join(", ") || gettext("All kinds");
  const filters = [
    name && what,
    interpolate(gettext("Least severity: %s"), [config.severities[subscription.min_severity]]),
    subscription.holding_name,
    parcels.length && interpolate(gettext("Parcels: %s"), [parcels.length]),
    subscription.area && gettext("Within an area"),
    !subscription.mine && subscription.owner,
  ];
  const facts = line(
    "facts",
    element("strong", {}, name || what),
    line("quiet", filters.filter(Boolean).join(" · ")),
    line("", contacts.map(stepName).join(" → ")),
    paused && badge("revoked", gettext("Paused")),
    !contacts.some((each) => choices.get(each)?.enabled) &&
      badge("failed", gettext("Reaches nobody")),
  );
  const actions = line(
    "actions",
    button(gettext("Edit"), () => edit(subscription)),
    button(paused ? gettext("Resume") : gettext("Pause"), () =>
      write("PATCH", path, { paused: !paused }).then(changed),
    ),
    button(gettext("Delete"), async () => {
      if (confirm(gettext("Delete this subscription?"))) await write("DELETE", path).then(changed);
    }),
  );
  return element("li", {}, facts, actions);
}

function setSteps(ids) {
  steps = ids;
  const change = (label, changedSteps) =>
    button(label, () => {
      setSteps(changedSteps);
      byId("next-step").focus();
    });
  const items = steps.map((id, index) => {
    const others = steps.toSpliced(index, 1);
    const actions = line(
      "actions",
      index > 0 && change(gettext("Earlier"), others.toSpliced(index - 1, 0, id)),
      change(gettext("Remove"), others),
    );
    return element("li", {}, line("facts", `${index + 1}. ${stepName(id)}`), actions);
  });
  byId("steps").replaceChildren(...items);
}

async function readHolding() {
  const search = fields.holding.value.trim();
  if (!search) return null;
  const found = (await getAll("holdings/", { search })).find(({ name }) => name === search);
  if (!found) throw new Error(gettext("Choose a holding from the list."));
  return found.id;
}

async function save(subscription) {
  if (!steps.length) throw new Error(gettext("Add at least one contact as a step."));
  const body = {
    name: fields.name.value,
    kinds: new FormData(form).getAll("kinds"),
    min_severity: fields.min_severity.value,
    parcel_ids: fields.parcel_ids.value.split("\n").filter((id) => id.trim()),
    holding: await readHolding(),
    area: readArea(),
    contacts: steps,
    escalate_after_minutes: fields.escalate_after_minutes.valueAsNumber,
  };
  if (subscription) await write("PATCH", `subscriptions/${subscription.id}/`, body);
  else await write("POST", "subscriptions/", body);
  dialog.close();
  changed();
}

function edit(subscription) {
  form.reset();
  form.querySelector(".problem").hidden = true;
  if (subscription) {
    for (const name of ["name", "min_severity", "escalate_after_minutes"]) {
      fields[name].value = subscription[name];
    }
    for (const box of fields.kinds) box.checked = subscription.kinds.includes(box.value);
    fields.holding.value = subscription.holding_name ?? "";
    fields.parcel_ids.value = subscription.parcel_ids.join("\n");
  }
  const own = [...choices.values()].filter(({ mine }) => mine).map(({ id }) => id);
  const offered = new Set([...own, ...choices.keys()]);
  byId("next-step").replaceChildren(...[...offered].map((id) => new Option(stepName(id), id)));
  setSteps(subscription?.contacts ?? own.slice(0, 1));
  form.onsubmit = guarded(() => save(subscription));
  dialog.showModal();
  return showArea(subscription?.area);
}

byId("add-subscription").onclick = guarded(() => edit());
byId("add-step").onclick = guarded(() => {
  if (!byId("next-step").value) throw new Error(gettext("Add a contact first."));
  setSteps([...steps, Number(byId("next-step").value)]);
});
fields.holding.oninput = fields.holding.onfocus = async () => {
  const page = await findHoldings(fields.holding.value);
  if (page) byId("holdings").replaceChildren(...page.results.map(({ name }) => new Option(name)));
};
