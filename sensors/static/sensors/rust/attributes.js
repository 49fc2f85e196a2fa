// A scheme's attributes as people read them.

import { config } from "../../parcels/map/dom.js";
import { number } from "../../parcels/map/format.js";
import { say } from "../words.js";

const UNITS = { shade: "%", rain: "mm", rain_last_month: "mm", mean_temperature: "°C", wet_hours: "h", density: "/ha" };

export const attributeName = ({ name }) => config.attributeNames[name] ?? name;

export const amount = ({ variable }, value) => [number(value, 2), value !== null && UNITS[variable]].filter(Boolean).join("\u00a0");

export function rule(attribute) {
  const test = `${attribute.operator.replace(">=", "≥")}\u00a0${amount(attribute, attribute.threshold)}`;
  return attribute.window ? say(gettext("%(test)s in %(days)s days"), { test, days: attribute.window }) : test;
}
