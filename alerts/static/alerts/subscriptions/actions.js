// Writes through the REST API, and shows a refusal beside the control that caused it.

import { send } from "../../parcels/map/api.js";
import { config, element, showText } from "../../parcels/map/dom.js";

export function write(method, path, body) {
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const headers = { "Content-Type": "application/json", "X-CSRFToken": token };
  return send(`/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
}

export const changed = () => document.dispatchEvent(new Event("records-changed"));

/** An event handler that runs once at a time, so that a double tap sends nothing twice. */
export function guarded(work) {
  let isBusy = false;
  return async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    const place = event.currentTarget.closest("form, section").querySelector(".problem");
    showText(place, "");
    try {
      await work();
    } catch (error) {
      showText(place, error.message);
      place.scrollIntoView({ block: "nearest" });
    }
    isBusy = false;
  };
}

export const button = (label, work) =>
  element("button", { type: "button", onclick: guarded(work) }, label);

export const line = (className, ...children) => element("div", { className }, ...children);

export const badge = (status, label) =>
  element("span", { className: "badge", dataset: { status } }, label);

export function contactName({ channel, address, owner, mine }) {
  const who = [address, !mine && owner].filter(Boolean).join(", ");
  return `${config.channels[channel]}: ${who}`;
}
