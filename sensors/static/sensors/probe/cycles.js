// The period's cycles, the dialog that corrects one, and how the method agrees with corrections.

import { line, write } from "../../alerts/subscriptions/actions.js";
import { get } from "../../parcels/map/api.js";
import { byId, config, element, showText } from "../../parcels/map/dom.js";
import { number } from "../../parcels/map/format.js";
import { fill } from "../cards.js";
import { changed, onSave } from "../live.js";
import { dayAndTime, moisture } from "../probe_state.js";
import { levelBadge, say, UNKNOWN } from "../words.js";

const FIRST_ROWS = 8;
const VERDICTS = {
  valid: ["none", gettext("Valid")],
  invalid: ["alert", gettext("Invalid")],
  open: ["watch", gettext("Under way")],
};
const WATERS = {
  irrigation: gettext("Irrigation"),
  rain: gettext("Rain"),
  mixed: gettext("Irrigation and rain"),
  unknown: gettext("Irrigation or rain"),
};
const dialog = byId("correcting");
let drawn, corrected;
let shownRows = FIRST_ROWS;

export function showCycles(cycles, zone, whyNone) {
  const latest = cycles.toSorted((one, other) => Date.parse(other.start) - Date.parse(one.start)).slice(0, shownRows);
  const text = JSON.stringify(latest);
  if (text !== drawn) byId("cycles").replaceChildren(...latest.map((cycle) => cycleRow(cycle, zone))); // which takes the focus away
  drawn = text;
  showText(byId("no-cycles"), cycles.length ? "" : whyNone || gettext("There is no cycle in this period."));
  byId("more").hidden = latest.length === cycles.length;
}

function cycleRow(cycle, zone) {
  const facts = [
    WATERS[cycle.water],
    `${moisture(cycle.start_moisture)} → ${moisture(cycle.peak_moisture)}`,
    cycle.reached_cm && say(gettext("reached %(depth)s cm"), { depth: cycle.reached_cm }),
    { true: gettext("drained past the roots"), false: gettext("stayed in the root zone") }[cycle.drained_past_roots],
  ];
  const correction =
    cycle.corrected_by &&
    say(gettext("Corrected by %(name)s. The method said: %(verdict)s."), {
      name: cycle.corrected_by,
      verdict: VERDICTS[cycle.found_verdict][1],
    });
  const words = line(
    "",
    line("", levelBadge(...VERDICTS[cycle.verdict]), element("strong", {}, dayAndTime(cycle.start, zone))),
    line("", facts.filter(Boolean).join(" · ")),
    correction && line("note", correction, cycle.note && ` “${cycle.note}”`),
    line("note", cycle.reason),
  );
  const edit = config.mayAdvise && element("button", { type: "button", onclick: () => correct(cycle, zone) }, gettext("Edit"));
  return element("li", {}, words, edit);
}

function correct(cycle, zone) {
  const fields = dialog.querySelector("form").elements;
  corrected = cycle.id;
  byId("correcting-title").textContent = dayAndTime(cycle.start, zone);
  fields.verdict.value = cycle.corrected_by ? cycle.verdict : cycle.verdict === "invalid" ? "valid" : "invalid";
  fields.note.value = cycle.note ?? "";
  dialog.showModal();
}

export async function refreshAgreement() {
  const { tp, fp, fn, tn, precision, recall } = await get(`probes/${config.probe}/confusion/`);
  const percent = (share) => (share === null ? UNKNOWN : `${number(100 * share)}\u00a0%`);
  const all = tp + fp + fn + tn;
  const figures = [
    [gettext("Same verdict"), `${tp + tn} / ${all}`],
    [gettext("Precision"), percent(precision), say(gettext("wrongly valid: %(count)s"), { count: fp })],
    [gettext("Recall"), percent(recall), say(gettext("wrongly invalid: %(count)s"), { count: fn })],
  ];
  fill("agreement", "", all ? figures : []);
  byId("no-corrections").hidden = all > 0;
}

byId("more").onclick = () => {
  shownRows = Infinity;
  changed();
};
if (dialog) {
  onSave(dialog, async ({ verdict, note }) => {
    await write("POST", `probes/${config.probe}/cycles/${corrected}/correct/`, { verdict: verdict || null, note });
    changed();
  });
}
