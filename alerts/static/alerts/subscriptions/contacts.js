// The list of contacts, their editor, and push on this device.

import { byId, element } from "../../parcels/map/dom.js";
import { localPreferences, pushContact } from "../push_contact.js";
import { badge, button, changed, contactName, guarded, line, write } from "./actions.js";
import { follow } from "./log.js";

const EXAMPLES = { email: "name@example.org", webhook: "https://example.org/hook" };
const dialog = byId("contact-editor");
const form = dialog.querySelector("form");
const fields = form.elements;
const outcomes = new Map();

export function showContacts(contacts) {
  byId("contacts").replaceChildren(...contacts.map(row));
}

function row(contact) {
  const path = `contacts/${contact.id}/`;
  if (!outcomes.has(contact.id)) outcomes.set(contact.id, element("div", { role: "status" }));
  const outcome = outcomes.get(contact.id);
  const hours = [contact.quiet_from, contact.quiet_until].map((time) => time?.slice(0, 5));
  const quiet = contact.quiet_from && interpolate(gettext("quiet from %s until %s"), hours);
  const facts = line(
    "facts",
    element("strong", {}, contactName(contact)),
    line("quiet", [contact.timezone, quiet].filter(Boolean).join(" · ")),
    !contact.enabled &&
      line("", badge("failed", gettext("Switched off")), " ", contact.disabled_because),
    outcome,
  );
  const actions = line(
    "actions",
    !contact.enabled &&
      button(gettext("Enable"), () => write("POST", `${path}enable/`).then(changed)),
    button(gettext("Send a test"), async () => follow(await write("POST", `${path}test/`), outcome)),
    button(gettext("Edit"), () => edit(contact)),
    button(gettext("Replay failed"), async () => {
      const { queued, left } = await write("POST", `${path}replay/`);
      outcome.textContent = interpolate(gettext("Queued again: %s. Left: %s."), [queued, left]);
    }),
    contact.channel === "webhook" &&
      button(gettext("New secret"), async () => {
        if (!confirm(gettext("Replace this webhook's secret?"))) return;
        showSecret(await write("POST", `${path}rotate/`));
      }),
    button(gettext("Remove"), async () => {
      if (!confirm(gettext("Remove this contact, also from every subscription?"))) return;
      await write("DELETE", path).then(changed);
    }),
  );
  return element("li", {}, facts, actions);
}

function showSecret({ secret }) {
  if (!secret) return;
  byId("secret").querySelector("pre").textContent = secret;
  byId("secret").showModal();
}

function showExample() {
  fields.address.placeholder = EXAMPLES[fields.channel.value] ?? "+34 600 000 000";
}

function edit(contact) {
  form.reset();
  form.querySelector(".problem").hidden = true;
  for (const [name, value] of Object.entries(contact ?? localPreferences())) {
    if (fields[name]) fields[name].value = value ?? "";
  }
  fields.channel.disabled = fields.address.disabled = Boolean(contact);
  showExample();
  form.onsubmit = guarded(async () => {
    const given = [...new FormData(form)].map(([name, value]) => [name, value || null]);
    const [method, path] = contact ? ["PATCH", `contacts/${contact.id}/`] : ["POST", "contacts/"];
    const saved = await write(method, path, Object.fromEntries(given));
    dialog.close();
    showSecret(saved);
    changed();
  });
  dialog.showModal();
}

async function enablePush() {
  const contact = await pushContact(new URL("../push_worker.js", import.meta.url));
  await write("POST", "contacts/", contact).then(changed);
}

byId("zones").append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
byId("add-contact").onclick = () => edit();
byId("push").onclick = guarded(enablePush);
byId("secret").onclose = () => byId("secret").querySelector("pre").replaceChildren();
fields.channel.onchange = showExample;
