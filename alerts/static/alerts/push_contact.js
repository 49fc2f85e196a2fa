// Makes this browser a contact for push.

import { config } from "../parcels/map/dom.js";

export function localPreferences() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return { language: document.documentElement.lang.split("-")[0], timezone: timeZone };
}

/** `script` is the service worker that shows the messages. */
export async function pushContact(script) {
  if (!(navigator.serviceWorker && window.PushManager)) {
    throw new Error(gettext("Push needs HTTPS and a browser that supports it."));
  }
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error(gettext("Allow notifications for this site in your browser, and try again."));
  }
  const registration = await navigator.serviceWorker.register(script);
  // `serviceWorker.ready` waits for a worker that controls this page, which this one may not.
  while (!registration.active) {
    const worker = registration.installing ?? registration.waiting;
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  const options = { userVisibleOnly: true, applicationServerKey: config.pushKey };
  const { endpoint, keys } = (await registration.pushManager.subscribe(options)).toJSON();
  return { channel: "push", address: endpoint, keys, ...localPreferences() };
}
