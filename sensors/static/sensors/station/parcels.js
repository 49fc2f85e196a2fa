// The parcels that the station stands for, and the dialog that describes one.

import { line, write } from "../../alerts/subscriptions/actions.js";
import { get, getAll, getNext, latestOnly } from "../../parcels/map/api.js";
import { byId, config, element, showText } from "../../parcels/map/dom.js";
import { distance, probability } from "../../parcels/map/format.js";
import { changed, onSave } from "../live.js";
import { celsius, clock, levelBadge, say } from "../words.js";

const FIRST_ROWS = 6;
const MORE_ROWS = 50;
const dialog = byId("describing");
const fields = dialog.querySelector("form").elements;
let wanted = FIRST_ROWS;
let drawn, stages, described, zone;

const sought = () => byId("find").value.trim();
const load = latestOnly(async () => {
  const here = { kind: "frost", device: config.station };
  if (sought()) {
    const parcels = await getAll("parcels/", { parcel_id: sought() }); // one for each season
    const found = await Promise.all(parcels.map(({ id }) => getAll("risks/", { ...here, parcel: id })));
    return { risks: found.flat(), hasMore: false };
  }
  let page = await get("risks/", { ...here, page_size: wanted });
  const risks = [...page.results];
  while (page.next && risks.length < wanted) {
    page = await getNext(page);
    risks.push(...page.results);
  }
  return { risks, hasMore: Boolean(page.next) };
});

export async function refreshParcels(timeZone = zone) {
  zone = timeZone;
  const loaded = await load();
  if (!loaded) return;
  const rows = loaded.risks.map(parcelRow);
  const text = rows.map((row) => row.textContent).join();
  if (text !== drawn) byId("parcels").replaceChildren(...rows); // which would take the focus away
  drawn = text;
  byId("no-parcels").hidden = rows.length > 0 || Boolean(sought());
  byId("not-found").hidden = rows.length > 0 || !sought();
  byId("more").hidden = !loaded.hasMore;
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

const complain = (error) => showText(byId("problem"), error.message);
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
byId("find").oninput = () => refreshParcels().catch(complain);
byId("more").onclick = () => {
  wanted += MORE_ROWS;
  refreshParcels().catch(complain);
};
