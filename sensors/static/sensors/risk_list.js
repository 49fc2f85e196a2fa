// Loads a list of risks, with the page's search box and its button for more.

import { get, getAll, getNext, latestOnly } from "../parcels/map/api.js";
import { byId } from "../parcels/map/dom.js";
import { complain } from "./live.js";

const MORE_ROWS = 50;

/** Returns a function that refreshes the list, through `show(risks, isSearch)`. */
export function riskList(filters, firstRows, show) {
  let wanted = firstRows;
  const sought = () => byId("find").value.trim();
  const load = latestOnly(async () => {
    if (sought()) {
      const parcels = await getAll("parcels/", { parcel_id: sought() }); // one for each season
      const found = await Promise.all(parcels.map(({ id }) => getAll("risks/", { ...filters, parcel: id })));
      return { risks: found.flat(), hasMore: false };
    }
    let page = await get("risks/", { ...filters, page_size: wanted });
    const risks = [...page.results];
    while (page.next && risks.length < wanted) {
      page = await getNext(page);
      risks.push(...page.results);
    }
    return { risks, hasMore: Boolean(page.next) };
  });

  async function refresh() {
    const loaded = await load();
    if (!loaded) return;
    show(loaded.risks, Boolean(sought()));
    byId("more").hidden = !loaded.hasMore;
  }

  byId("find").oninput = () => refresh().catch(complain);
  byId("more").onclick = () => {
    wanted += MORE_ROWS;
    refresh().catch(complain);
  };
  return refresh;
}
