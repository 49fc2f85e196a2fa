// A risk or a sensor as a row of a list.

import { config, element } from "../../parcels/map/dom.js";
import { distance } from "../../parcels/map/format.js";
import { ago, levelBadge, say } from "../words.js";

const STATES = {
  ok: gettext("Reporting"),
  new: gettext("No data yet"),
  silent: gettext("Silent"),
  faulty: gettext("Faulty"),
  stuck: gettext("Stuck"),
};

export const deviceState = ({ health }) => STATES[health.state] ?? STATES.faulty;
export const deviceMark = (kind, state) => element("i", { className: "sensor-mark", dataset: { kind, state } });
export const link = (href, text) => element("a", { href }, text);
export const action = (onclick, text) => element("button", { type: "button", className: "plain", onclick }, text);
export const headline = (...parts) => element("span", { className: "headline" }, ...parts);

export function note(...parts) {
  return element("p", { className: "note" }, ...parts.filter(Boolean).flatMap((part) => [" · ", part]).slice(1));
}

const deviceLink = (kind, id, name) => link(`/admin/${kind}s/${id}/`, name);

export function source(risk) {
  return note(
    risk.device ? deviceLink(risk.device_kind, risk.device, risk.device_name) : gettext("No sensor"),
    risk.distance_m > 0 && say(gettext("%(distance)s away"), { distance: distance(risk.distance_m) }),
    risk.distance_m === 0 && gettext("in the parcel"),
    risk.data_at && say(gettext("measured %(ago)s"), { ago: ago(risk.data_at) }),
    risk.kind === "rust" && link(`/admin/rust/?parcel=${risk.parcel}`, gettext("Reasons for the rust level")),
  );
}

/** Without a risk, the level is unknown. */
export function riskRow(title, risk) {
  const text = risk ? `${risk.summary} ${risk.advice}` : gettext("Not assessed.");
  return element("li", {}, headline(levelBadge(risk?.level ?? "unknown"), title), element("p", {}, text), risk && source(risk));
}

export function deviceRow(device, title) {
  const last = device.last_reading_at && say(gettext("last reading %(ago)s"), { ago: ago(device.last_reading_at) });
  return element(
    "li",
    {},
    headline(deviceMark(device.kind, device.health.state), element("strong", {}, deviceState(device)), title),
    note(deviceLink(device.kind, device.id, config.deviceKinds[device.kind]), last),
  );
}

/** Replaces only the rows that changed, so that the focus stays where it is. */
export function showRows(list, rows) {
  rows.forEach((row, at) => {
    const shown = list.children[at];
    if (!shown) list.append(row);
    else if (!shown.isEqualNode(row)) shown.replaceWith(row);
  });
  while (list.children.length > rows.length) list.lastChild.remove();
}
