// The plots, worst first.

import { byId, element } from "../../parcels/map/dom.js";
import { riskList } from "../risk_list.js";
import { levelLabel } from "./levels.js";

const FIRST_ROWS = 100;

/** Returns a function that refreshes the list. */
export function plotList(chosen, onPick) {
  let drawn;
  return riskList({ kind: "rust" }, FIRST_ROWS, (risks) => {
    const rows = risks.toSorted(worstFirst).map((risk) => row(risk, risk.parcel === chosen(), onPick));
    const text = rows.map((each) => each.outerHTML).join();
    if (text !== drawn) byId("plots").replaceChildren(...rows); // which would take the focus away
    drawn = text;
    byId("no-plots").hidden = rows.length > 0;
  });
}

const rank = ({ details }) => 10 * (details.level_low ?? -1) + (details.level_high ?? -1);
const worstFirst = (one, other) => rank(other) - rank(one);

function row({ parcel, parcel_id: name, device_name: station, details }, isChosen, onPick) {
  const button = element(
    "button",
    { type: "button", ariaCurrent: isChosen, onclick: () => onPick(parcel) },
    element("strong", {}, name),
    levelLabel(details.level_low, details.level_high),
    element("span", { className: "note" }, station ?? gettext("No station")),
  );
  return element("li", {}, button);
}
