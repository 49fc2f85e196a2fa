// The dialogs that set a probe's lines and method, and that log an irrigation.

import { button, guarded, line, write } from "../../alerts/subscriptions/actions.js";
import { get, getAll } from "../../parcels/map/api.js";
import { byId, config, element } from "../../parcels/map/dom.js";
import { changed, onSave } from "../live.js";
import { dayAndTime } from "../probe_state.js";
import { clock } from "../words.js";

const NUMBERS = ["full", "refill", "wilting", "root_depth_cm"];
const LOGGED_ROWS = 5;
const path = (part) => `probes/${config.probe}/${part}/`;
let drawn, zone;

export async function refreshLog(timeZone) {
  zone = timeZone;
  const latest = (await getAll(path("irrigations"), { page_size: 1000 })).slice(-LOGGED_ROWS).reverse();
  const text = JSON.stringify(latest);
  if (text !== drawn) byId("irrigations").replaceChildren(...latest.map(logRow)); // which takes the focus away
  drawn = text;
  byId("no-irrigations").hidden = latest.length > 0;
}

function logRow({ id, start, end }) {
  const remove = button(gettext("Remove"), () => write("DELETE", path(`irrigations/${id}`)).then(changed));
  return element("li", {}, line("", `${dayAndTime(start, zone)} – ${clock(end, zone)}`), config.mayAdvise && remove);
}

/** What the probe's clocks show at a moment, as if that were UTC. */
const onWall = (ms) => Date.parse(`${new Date(ms).toLocaleString("sv", { timeZone: zone }).replace(" ", "T")}Z`);

/** Twice, because the first guess may fall on the other side of a change of clocks. */
function momentOf(typed) {
  const wall = Date.parse(`${typed}Z`);
  const guess = 2 * wall - onWall(wall);
  return guess + wall - onWall(guess);
}

function offerSettings(dialog) {
  const fields = dialog.querySelector("form").elements;
  byId("adjust").onclick = guarded(async () => {
    const settings = await get(path("settings"));
    for (const name of [...NUMBERS, "method"]) fields[name].value = settings[name] ?? "";
    dialog.showModal();
  });
  byId("reset").onclick = () => NUMBERS.forEach((name) => (fields[name].value = ""));
  onSave(dialog, async (given) => {
    await write("PATCH", path("settings"), { ...given, ...Object.fromEntries(NUMBERS.map((name) => [name, given[name] || null])) });
    changed();
  });
}

function offerLogging(dialog) {
  const fields = dialog.querySelector("form").elements;
  byId("log").onclick = () => {
    fields.start.value = fields.end.value = new Date(onWall(Date.now())).toISOString().slice(0, 16);
    dialog.showModal();
  };
  onSave(dialog, async ({ start, end }) => {
    await write("POST", path("irrigations"), { start: new Date(momentOf(start)), end: new Date(momentOf(end)) });
    changed();
  });
}

if (config.mayAdvise) {
  offerSettings(byId("adjusting"));
  offerLogging(byId("logging"));
}
