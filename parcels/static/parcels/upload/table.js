// A table of text.

import { element } from "../map/dom.js";

export function table(titles, rows) {
  const head = element("tr", {}, ...titles.map((title) => element("th", { scope: "col" }, title)));
  const line = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows.map(line)));
}
