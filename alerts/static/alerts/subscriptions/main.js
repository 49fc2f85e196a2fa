// Loads the page's three lists, and keeps the log fresh.

import { getAll, latestOnly } from "../../parcels/map/api.js";
import { byId, showText } from "../../parcels/map/dom.js";
import { showContacts } from "./contacts.js";
import { isFollowing, nameContacts, refreshLog } from "./log.js";
import { showSubscriptions } from "./subscriptions.js";

const TICK_MS = 1000;
const IDLE_TICKS = 5;
const LISTS = ["contacts/", "contacts/choices/", "subscriptions/"];
const load = latestOnly(() => Promise.all(LISTS.map((path) => getAll(path, { page_size: 1000 }))));

async function refresh() {
  const lists = await load();
  if (!lists) return;
  const [contacts, choices, subscriptions] = lists;
  showContacts(contacts);
  showSubscriptions(subscriptions, [...choices, ...contacts]);
  nameContacts(contacts);
  await refreshLog();
}

const attempt = (work) =>
  work().then(
    () => showText(byId("problem"), ""),
    (error) => showText(byId("problem"), error.message),
  );

for (const cancel of document.querySelectorAll("[data-close]")) {
  cancel.onclick = () => cancel.closest("dialog").close();
}
document.addEventListener("records-changed", () => attempt(refresh));
await attempt(refresh);
byId("subscribing").hidden = false;
for (let tick = 1; ; tick++) {
  await new Promise((resolve) => setTimeout(resolve, TICK_MS));
  if (document.hidden || !(isFollowing() || tick % IDLE_TICKS === 0)) continue;
  await attempt(byId("problem").hidden ? refreshLog : refresh);
}
