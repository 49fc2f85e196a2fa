// Numbers, dates and names as people read them. Unknown is a dash, never zero.

const UNKNOWN = "–";
const language = document.documentElement.lang;

export function number(value, digits = 0) {
  return value?.toLocaleString(language, { maximumFractionDigits: digits }) ?? UNKNOWN;
}

/** Rounding must not turn a probability into a certainty. */
export function probability(value) {
  if (value === null) return UNKNOWN;
  const shown = Math.min(Math.max(value, 0.01), 0.99);
  const sign = value > shown ? ">" : value < shown ? "<" : "";
  return sign + shown.toLocaleString(language, { style: "percent" });
}

export function distance(metres) {
  return metres < 1000 ? `${number(metres)} m` : `${number(metres / 1000, 1)} km`;
}

export function day(seconds, parts = { day: "numeric", month: "short", year: "numeric" }) {
  return new Date(seconds * 1000).toLocaleDateString(language, { timeZone: "UTC", ...parts });
}

export function span({ first_date: first, last_date: last }) {
  const style = new Intl.DateTimeFormat(language, { timeZone: "UTC", day: "numeric", month: "short" });
  return style.formatRange(new Date(first), new Date(last));
}

export function moment(text) {
  return new Date(text).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
}

export const crop = (name) => name || gettext("No crop declared");
