// Temperatures, times and states as people read them. Unknown is a dash, never zero.

import { config, element } from "../parcels/map/dom.js";

export const UNKNOWN = "–";
const language = document.documentElement.lang;

export const say = (text, values) => interpolate(text, values, true);

export function decimal(value, digits = 1) {
  const style = { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative" };
  return value?.toLocaleString(language, style).replace("-", "−") ?? UNKNOWN;
}

export const celsius = (value) => ((value ?? null) === null ? UNKNOWN : `${decimal(value)}\u00a0°C`);

export function clock(moment, timeZone, parts = { weekday: "short", hour: "2-digit", minute: "2-digit" }) {
  return new Date(moment).toLocaleString(language, { timeZone, hourCycle: "h23", ...parts });
}

export function ago(moment) {
  if (!moment) return UNKNOWN;
  const minutes = Math.max(Math.floor((Date.now() - Date.parse(moment)) / 60_000), 0);
  const [per, unit] = minutes < 120 ? [1, "minute"] : minutes < 2880 ? [60, "hour"] : [1440, "day"];
  return new Intl.RelativeTimeFormat(language, { style: "short" }).format(-Math.floor(minutes / per), unit);
}

export const isStale = (moment) => !moment || Date.now() - Date.parse(moment) > config.staleAfterS * 1000;

/** The shell's marks give each level a shape of its own. */
export const MARKS = { unknown: "not_assessable", none: "consistent", watch: "pending", alert: "doubtful", alarm: "rejected" };

export function levelBadge(level, label = config.levels[level]) {
  return element("span", { className: "badge", dataset: { status: MARKS[level], level } }, label);
}
