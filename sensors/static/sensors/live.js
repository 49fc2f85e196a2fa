// Keeps a page fresh, and sends its dialogs.

import { guarded } from "../alerts/subscriptions/actions.js";
import { byId, showText } from "../parcels/map/dom.js";

const EVERY_MS = 15_000;
const REASSESSED_WITHIN_MS = [0, 1000, 4000];
const CHANGED = "sensor-changed";

/** Returns a function that refreshes at once. After a failure, old figures lose their colour. */
export function keepFresh(load) {
  async function refresh() {
    const problem = await load().then(
      () => "",
      (error) => `${error.message} ${gettext("What you see may be out of date.")}`,
    );
    showText(byId("problem"), problem);
  }
  const refreshIfSeen = () => document.hidden || refresh();
  setInterval(refreshIfSeen, EVERY_MS);
  document.addEventListener("visibilitychange", refreshIfSeen);
  document.addEventListener(CHANGED, refresh);
  refresh();
  return refresh;
}

export const complain = (error) => showText(byId("problem"), error.message);

export function onSave(dialog, save) {
  const form = dialog.querySelector("form");
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  dialog.onclose = () => showText(form.querySelector(".problem"), "");
  form.onsubmit = guarded(async () => {
    await save(Object.fromEntries(new FormData(form)));
    dialog.close();
  });
}

/** Refreshes at once, and again when a worker has had time to weigh the change. */
export function changed() {
  for (const delay of REASSESSED_WITHIN_MS) setTimeout(() => document.dispatchEvent(new Event(CHANGED)), delay);
}
