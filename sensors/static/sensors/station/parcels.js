// The parcels that the station stands for, and the dialog that describes one.

import { line, write } from "../../alerts/subscriptions/actions.js";
import { get } from "../../parcels/map/api.js";
import { byId, config, element } from "../../parcels/map/dom.js";
import { distance, probability } from "../../parcels/map/format.js";
import { changed, complain, onSave } from "../live.js";
import { riskList } from "../risk_list.js";
import { celsius, clock, levelBadge, say } from "../words.js";

const FIRST_ROWS = 6;
const dialog = byId("describing");
const fields = dialog.querySelector("form").elements;
let drawn, stages, described, zone;

const refresh = riskList({ kind: "frost", device: config.station }, FIRST_ROWS, (risks, isSearch) => {
  const rows = risks.map(parcelRow);
  const text = rows.map((row) => row.textContent).join();
  if (text !== drawn) byId("parcels").replaceChildren(...rows); // which would take the focus away
  drawn = text;
  byId("no-parcels").hidden = rows.length > 0 || isSearch;
  byId("not-found").hidden = rows.length > 0 || !isSearch;
});

export function refreshParcels(timeZone) {
  zone = timeZone;
  return refresh();
}

function parcelRow(risk) {
  const critical = risk.details.critical_c ?? null;
  const facts = [
    risk.crop,
    distance(risk.distance_m),
    critical !== null && say(gettext("damage from %(critical)s"), { critical: celsius(critical) }),
  ];
  const title = line(
    "",
    levelBadge(risk.level),
    element("strong", {}, risk.parcel_id),
    element("span", { className: "note" }, facts.filter(Boolean).join(" · ")),
  );
  const edit = element("button", { type: "button", onclick: () => describe(risk).catch(complain) }, gettext("Crop and stage"));
  return element("li", {}, line("", title, line("note", outlook(risk))), edit);
}

/** The API's own summary gives its hour in UTC. */
function outlook({ summary, details }) {
  const { minimum_c: minimum, coldest_at: hour, reading_c: now, chance_of_critical: chance } = details;
  if (!hour || minimum === null || now === null) return summary;
  const text = say(gettext("Now %(now)s, lowest %(minimum)s around %(hour)s"), {
    now: celsius(now),
    minimum: celsius(minimum),
    hour: clock(hour, zone),
  });
  return chance === null ? text : `${text} · ${say(gettext("chance of damage %(chance)s"), { chance: probability(chance) })}`;
}

const cropName = (crop) => crop[0].toUpperCase() + crop.slice(1).replaceAll("_", " ");

async function describe(risk) {
  stages ??= await get("growth-stages/");
  const site = await get(`parcels/${risk.parcel}/site/`);
  const crops = [...new Set(stages.map(({ crop }) => crop))].sort();
  described = risk.parcel;
  byId("describing-title").textContent = risk.parcel_id;
  fields.frost_crop.replaceChildren(new Option(gettext("Not set"), ""), ...crops.map((crop) => new Option(cropName(crop), crop)));
  fields.frost_crop.value = site.frost_crop;
  offerStages();
  fields.stage.value = site.stage;
  fields.frost_offset_c.value = site.frost_offset_c;
  dialog.showModal();
}

function offerStages() {
  const options = stages
    .filter(({ crop }) => crop === fields.frost_crop.value)
    .map(({ stage, critical_c: critical }) => new Option(`${stage} (${celsius(critical)})`, stage));
  fields.stage.replaceChildren(new Option(gettext("Not set"), ""), ...options);
}

fields.frost_crop.onchange = offerStages;
onSave(dialog, async (given) => {
  await write("PATCH", `parcels/${described}/site/`, given);
  changed();
});
