// Suggested crop groups, their evidence, and applying one.

import { get } from "../map/api.js";
import { byId, config, element } from "../map/dom.js";
import * as format from "../map/format.js";
import { write } from "../map/writes.js";
import { formatAuc } from "./matrix.js";

/** `onApply` is given the promise of the change. */
export function drawGroups({ groups, alike_below_auc: limit }, onApply) {
  const note = groups.length
    ? gettext("Within each, every pair has an AUC below %s both ways. Grouped crops are scored as one, so a mix-up among them is no longer flagged.")
    : gettext("None. No two crops with enough parcels have an AUC below %s both ways.");
  byId("groups-note").textContent = interpolate(note, [formatAuc(limit)]);
  byId("groups").replaceChildren(...groups.map((group) => groupRow(group, onApply)));
}

function groupRow(group, onApply) {
  const evidence = group.pairs.map((pair) =>
    interpolate(gettext("%s and %s: AUC %s, and %s in reverse"), [
      pair.crop,
      pair.other,
      formatAuc(pair.auc),
      formatAuc(pair.reverse_auc),
    ]),
  );
  const button = element("button", { type: "button" }, gettext("Apply this group"));
  button.onclick = () => {
    button.disabled = true;
    const change = apply(group);
    change.catch(() => (button.disabled = false));
    onApply(change);
  };
  return element(
    "li",
    {},
    element("h3", {}, group.crops.join(" + ")),
    element("span", {}, interpolate(gettext("%s claims"), [format.number(group.claim_count)])),
    element("ul", {}, ...evidence.map((text) => element("li", {}, text))),
    config.mayEdit && button,
  );
}

/** A member may itself be a group, and then it is that group's codes that must move. */
async function apply({ name, crops }) {
  const path = `seasons/${config.season}/crop-groups/`;
  const { results } = await get(path);
  const codes = results.filter((use) => crops.includes(use.group ?? use.crop));
  const groups = Object.fromEntries(codes.map((use) => [use.crop, name]));
  return write(path, { groups });
}
