// Loads the coffee rust page, and keeps it fresh. The address names the chosen parcel.

import { get, latestOnly } from "../../parcels/map/api.js";
import { byId } from "../../parcels/map/dom.js";
import { complain, keepFresh } from "../live.js";
import { offerForms } from "./forms.js";
import { showIncidence } from "./incidence.js";
import { plotList } from "./list.js";
import { createMap } from "./map.js";
import { showInfection, showRating } from "./rating.js";
import { showSeason } from "./season.js";

let parcel = Number(new URLSearchParams(location.search).get("parcel")) || null;
let map;
const chosen = () => parcel;
const refreshList = plotList(chosen, pick);

const loadPlot = latestOnly(() =>
  Promise.all([
    get(`parcels/${parcel}/rust/`),
    get(`parcels/${parcel}/rust/season/`),
    get(`parcels/${parcel}/rust/incidence/`),
  ]),
);

async function refreshPlot() {
  const loaded = parcel && (await loadPlot());
  if (!loaded) return;
  const [rating, season, incidence] = loaded;
  byId("plot").hidden = false;
  showRating(rating);
  showInfection(rating);
  showIncidence(incidence);
  showSeason(season);
}

async function pick(picked) {
  parcel = picked;
  history.replaceState(null, "", `?parcel=${parcel}`);
  map?.select(parcel);
  try {
    await Promise.all([refreshPlot(), refreshList()]);
    byId("plot").scrollIntoView({ behavior: "smooth" });
  } catch (error) {
    byId("plot").hidden = true; // or another plot's figures would stand for this one
    complain(error);
  }
}

offerForms(chosen);
keepFresh(async () => {
  await Promise.all([refreshList(), refreshPlot()]);
  map?.reload();
});
map = await createMap(pick);
map?.select(parcel);
