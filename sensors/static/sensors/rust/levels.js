// The rust levels' names and colours.

import { config, element } from "../../parcels/map/dom.js";

/** From level 0 up. They darken in order, so they can be told apart without seeing hue. */
export const COLOURS = ["#e4f1d0", "#f7e08a", "#f6b352", "#e87a36", "#c63d2b", "#7f1432"];
export const UNKNOWN_COLOUR = "#8d999e";

export const levelName = (level) => `${level} ${config.rustLevels[level]}`;

export function rangeName(low, high) {
  if ((low ?? null) === null) return config.levels.unknown;
  return low === high ? levelName(low) : `${levelName(low)} – ${levelName(high)}`;
}

/** As on the map: a range is grey, and edged by its highest level. */
export function swatch(low, high = low) {
  const made = element("i", { className: "swatch" });
  made.style.background = (low === high && COLOURS[low]) || UNKNOWN_COLOUR;
  made.style.color = COLOURS[high] ?? UNKNOWN_COLOUR;
  return made;
}

export const levelLabel = (low, high) => element("span", {}, swatch(low, high), rangeName(low, high));
