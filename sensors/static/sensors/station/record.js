// The station's own track record, beside persistence.

import { get } from "../../parcels/map/api.js";
import { byId, config, element } from "../../parcels/map/dom.js";
import { number } from "../../parcels/map/format.js";
import { celsius, say, UNKNOWN } from "../words.js";

const SHOWN_LEADS = [1, 3, 6, 12, 24];
const note = (text) => element("p", { className: "note" }, text);
const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));

export async function refreshRecord() {
  const { held_out: heldOut, live } = await get(`stations/${config.station}/track-record/`);
  byId("held-out").replaceChildren(
    ...(heldOut
      ? [table(heldOut.leads), note(nights(heldOut))]
      : [note(gettext("The station's history is still too short to test on."))]),
  );
  byId("live").replaceChildren(
    live.length ? table(live) : note(gettext("Nothing yet. Each forecast is scored once its hour has been measured.")),
  );
}

function table(leads) {
  const isCounted = leads.some((lead) => lead.forecasts);
  const titles = [gettext("Ahead"), gettext("Forecast error"), gettext("No-change error"), gettext("Within band")];
  const cells = (lead) => [
    `${lead.lead_hours} h`,
    celsius(lead.error_c),
    celsius(lead.persistence_error_c),
    lead.coverage === null ? UNKNOWN : `${number(100 * lead.coverage)} %`,
    ...(isCounted ? [number(lead.forecasts)] : []),
  ];
  const shown = leads.filter((lead) => SHOWN_LEADS.includes(lead.lead_hours));
  return element(
    "table",
    {},
    element("thead", {}, row("th", isCounted ? [...titles, gettext("Forecasts")] : titles)),
    element("tbody", {}, ...shown.map((lead) => row("td", cells(lead)))),
  );
}

function nights({ hours, nights }) {
  const text = gettext(
    "Hours tested: %(hours)s. Frost nights warned of: %(warned)s of %(frosts)s. False warnings: %(false)s of %(warnings)s.",
  );
  return say(text, { hours: number(hours), ...nights });
}
