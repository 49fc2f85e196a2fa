// Shows the phone's copy at once, and keeps it current while there is a signal.

import { pushContact } from "../alerts/push_contact.js";
import { guarded, write } from "../alerts/subscriptions/actions.js";
import { getAll } from "../parcels/map/api.js";
import { byId, showText } from "../parcels/map/dom.js";
import { say } from "../sensors/words.js";
import { age, showCards } from "./cards.js";
import { prepareForms } from "./forms.js";
import { keep, read } from "./store.js";
import { synchronise } from "./sync.js";

const REFRESH_MS = 30_000;
const WORKER = "/field/worker.js";
const TITLE = byId("holding").textContent;
let trouble = null;
let turn = Promise.resolve();
let queued = 0;

function connectionText(copy) {
  if (read("logout owed")) return gettext("This phone's copy is cleared. Logging out finishes when you open this page with a signal.");
  if (trouble?.status === 401) return gettext("You are logged out. Log in to see new warnings and to send your entries.");
  if (trouble?.status === 403) return trouble.message;
  if (!trouble && navigator.onLine) return "";
  const cause = trouble?.status || trouble?.name === "QuotaExceededError" ? trouble.message : gettext("No connection.");
  const shown = copy && say(gettext("This is the last known state, from %(age)s."), { age: age(copy, copy.at) });
  return [cause, gettext("New warnings cannot arrive here."), shown].filter(Boolean).join(" ");
}

function show() {
  const copy = read("copy");
  const connection = connectionText(copy);
  if (connection !== byId("connection").textContent) showText(byId("connection"), connection);
  byId("holding").textContent = copy?.holding ?? TITLE;
  byId("age").textContent = copy ? say(gettext("Updated %(age)s"), { age: age(copy, copy.at) }) : "";
  byId("log-in").hidden = trouble?.status !== 401;
  byId("loading").hidden = Boolean(copy || connection);
  byId("views").hidden = byId("tabs").hidden = !copy;
  document.querySelector("[name=csrfmiddlewaretoken]").value = copy?.csrf_token ?? "";
  showCards(copy);
  prepareForms(copy);
}

function showView() {
  const tabs = [...byId("tabs").children];
  const chosen = tabs.find((tab) => tab.hash === location.hash) ?? tabs[0];
  for (const tab of tabs) {
    tab.ariaCurrent = tab === chosen ? "page" : null;
    document.querySelector(`[data-view=${tab.hash.slice(1)}]`).hidden = tab !== chosen;
  }
  scrollTo(0, 0);
}

/** One exchange with the server runs at a time, and at most one more waits. */
function refresh() {
  show();
  if (queued > 1) return;
  queued += 1;
  byId("refresh").ariaBusy = "true";
  turn = turn.then(async () => {
    trouble = await synchronise().then(() => null, (error) => error);
    queued -= 1;
    byId("refresh").ariaBusy = String(queued > 0);
    show();
    if (trouble?.status === 401 && !read("copy")) location.assign(byId("log-in").href);
  });
}

function showPush() {
  const isOn = read("push") === read("copy")?.owner && window.Notification?.permission === "granted";
  byId("push-state").textContent = isOn
    ? gettext("Push is on. It needs a signal, so keep a call or SMS for frost too.")
    : gettext("Push is off on this phone.");
}

async function enablePush() {
  const contact = await write("POST", "contacts/", await pushContact(WORKER));
  const reachesPhone = ({ paused, contacts }) => !paused && contacts.includes(contact.id);
  if (!(await getAll("subscriptions/")).some(reachesPhone)) {
    await write("POST", "subscriptions/", { name: TITLE, contacts: [contact.id] });
  }
  keep("push", read("copy").owner);
  showPush();
}

const refreshIfSeen = () => document.hidden || refresh();
setInterval(refreshIfSeen, REFRESH_MS);
document.addEventListener("visibilitychange", refreshIfSeen);
document.addEventListener("entry-made", refresh);
document.addEventListener("copy-cleared", show);
addEventListener("online", refresh);
addEventListener("offline", show);
addEventListener("storage", show);
addEventListener("hashchange", showView);
byId("refresh").onclick = refresh;
byId("push").onclick = guarded(enablePush);
showView();
if (read("copy")) showPush();
refresh();
turn.then(() => read("copy") && showPush());
// Without a signal this fails, and the worker that is already installed carries on.
navigator.serviceWorker?.register(WORKER).catch(() => {});
