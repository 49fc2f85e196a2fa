// Builds the page from data. Strings become text nodes, so nobody's text is read as markup.

export const byId = (id) => document.getElementById(id);

export const config = JSON.parse(byId("config").textContent);

export function element(tag, { dataset = {}, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.dataset, dataset);
  made.append(...children.filter(Boolean));
  return made;
}

/** Show a text, or hide its place when there is none. */
export function showText(place, text) {
  place.textContent = text ?? "";
  place.hidden = !text;
}

export function statusMark(status) {
  const label = config.statuses[status];
  return element("span", { className: "mark", role: "img", ariaLabel: label, dataset: { status } });
}
