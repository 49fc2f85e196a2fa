// A plot's level with its reasons, and its infection weather.

import { line } from "../../alerts/subscriptions/actions.js";
import { byId, element } from "../../parcels/map/dom.js";
import { day, distance } from "../../parcels/map/format.js";
import { fill } from "../cards.js";
import { seconds } from "../time_chart.js";
import { UNKNOWN, decimal, say } from "../words.js";
import { amount, attributeName, rule } from "./attributes.js";
import { levelLabel, rangeName } from "./levels.js";

const ORIGINS = { site: gettext("Site value"), station: gettext("Station"), answer: gettext("Answer"), open_meteo: "Open-Meteo" };
const WETNESS = { measured: gettext("Leaf wetness is measured"), estimated: gettext("Leaf wetness is estimated") };

export function showRating(rating) {
  byId("plot-title").textContent = rating.parcel_id;
  byId("level").replaceChildren(rating.stale ? levelLabel(null) : levelLabel(rating.level_low, rating.level_high));
  byId("summary").textContent = `${rating.summary} ${rating.advice}`;
  byId("reasons").hidden = rating.stale;
  byId("bits").replaceChildren(...rating.bits.map(bitRow));
  byId("decoding").textContent = [
    say(gettext("Codeword %(word)s"), rating),
    rating.distance !== null && say(gettext("Hamming distance %(distance)s"), rating),
    rating.tied ? gettext("a tie, so the higher level is given") : gettext("no tie"),
    say(gettext("scheme version %(version)s"), rating),
    rating.station ? `${rating.station_name}, ${distance(rating.distance_m)}` : gettext("No station"),
  ]
    .filter(Boolean)
    .join(" · ");
  const remedies = rating.remedies.length ? rating.remedies.map(remedy) : [gettext("No single change in the plot is known to lower it.")];
  byId("remedies").replaceChildren(...remedies.map((text) => element("li", {}, text)));
}

function bitRow(attribute) {
  const { bit, value, origin } = attribute;
  const cells = [
    [attributeName(attribute), line("note", ORIGINS[origin])],
    [amount(attribute, value)],
    [rule(attribute)],
    [bit === null ? gettext("Unknown") : `${bit ? gettext("Yes") : gettext("No")}\u00a0(${bit})`],
  ];
  return element("tr", { dataset: { bit } }, ...cells.map((content) => element("td", {}, ...content)));
}

function target(attribute) {
  const opposite = { ">": "≤", ">=": "<", "<": "≥" }[attribute.operator];
  return `${attributeName(attribute)} ${opposite} ${amount(attribute, attribute.threshold)}`;
}

function remedy(attribute) {
  const change = new Intl.ListFormat(document.documentElement.lang).format([attribute, ...attribute.together_with].map(target));
  return say(gettext("With %(change)s, the level would be %(level)s."), { change, level: rangeName(attribute.level_low, attribute.level_high) });
}

export function showInfection(rating) {
  const { infection_low: low, infection_high: high, wetness, symptoms_on: symptoms } = rating.stale ? {} : rating;
  const index = [...new Set([decimal(low, 2), decimal(high, 2)])].join(" … ");
  fill("infection", !wetness && gettext("There is no recent weather for this plot, so infection is unknown."), [
    [gettext("Yesterday's infection index"), index, WETNESS[wetness]],
    [gettext("Symptoms expected from"), symptoms ? day(seconds(symptoms)) : UNKNOWN, symptoms && gettext("If spores were present")],
  ]);
}
