// The strip of pictures of one parcel, one for each clear date.

import { byId, element } from "./dom.js";
import * as format from "./format.js";

export function renderChips(claim, { chips, outliers }) {
  byId("case-chips").hidden = !chips.length;
  const figures = chips.map((day) => {
    const date = format.span({ first_date: day, last_date: day });
    const picture = element("img", {
      loading: "lazy",
      src: `/api/v1/parcels/${claim.id}/chips/${day}/?version=${claim.version}`,
      alt: interpolate(gettext("The parcel on %s"), [date]),
      onerror: () => picture.replaceWith(element("span", {}, gettext("Scene not available"))),
    });
    const note = outliers.dates.includes(day) && element("small", {}, gettext("Taken for cloud"));
    return element("figure", {}, picture, element("figcaption", {}, date, note));
  });
  byId("chips").replaceChildren(...figures);
}
