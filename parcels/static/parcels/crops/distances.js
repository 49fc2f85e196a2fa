// The case panel's distances to neighbours. They are computed on demand, so only once it is open.

import { get, latestOnly } from "../map/api.js";
import { byId, element } from "../map/dom.js";
import * as format from "../map/format.js";
import { drawViolins } from "./violins.js";

const load = latestOnly((id) => get(`claims/${id}/distances/`).catch((error) => ({ error })));

export function offerDistances(claim) {
  const section = byId("case-distances");
  if (!section) return; // a farmer is not shown other farms
  const place = byId("distances");
  const note = (text) => element("p", { className: "note" }, text);
  let distances = null;

  function draw() {
    const rows = distances[section.querySelector("input:checked").value].map((row) => ({
      ...row,
      label: format.crop(row.crop),
      isOwn: row.crop === distances.crop,
    }));
    place.replaceChildren(
      rows.length
        ? drawViolins(rows, { log: false, axisLabel: gettext("Distance (low is alike)") })
        : note(gettext("There are too few readings or neighbours to measure.")),
    );
  }

  async function show() {
    if (!section.open) return;
    if (!distances) {
      place.replaceChildren(note(gettext("Measuring…")));
      const answer = await load(claim.id);
      if (!answer || section.ontoggle !== show) return;
      if (answer.error) return place.replaceChildren(note(answer.error.message));
      distances = answer;
    }
    draw();
  }

  place.replaceChildren();
  section.ontoggle = section.onchange = show;
  show();
}
