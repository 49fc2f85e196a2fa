// What can be said of a probe. A stale schedule or a broken probe says nothing of the soil.

import { get } from "../parcels/map/api.js";
import { clock, decimal, levelBadge, say } from "./words.js";

/** The probe's unit may be a fraction, a percentage or a vendor's count. */
export const digitsFor = (value) => (Math.abs(value) < 2 ? 3 : Math.abs(value) < 200 ? 1 : 0);
export const moisture = (value) => decimal(value, digitsFor(value));

export function dayAndTime(moment, zone) {
  const year = new Date(moment).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return clock(moment, zone, { year, weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
}

export const loadSchedule = (probe) => get(`probes/${probe.id}/schedule/`);

const isRaised = (schedule, name) => schedule.alarms.some(({ alarm }) => alarm === name);

export function stateOf(probe, schedule) {
  if (!probe.active) return "unused";
  if (!probe.last_reading_at) return "new";
  if (!schedule) return "unchecked";
  if (isRaised(schedule, "silent") || (schedule.stale && probe.health.state === "silent")) return "silent";
  if (isRaised(schedule, "stuck")) return "stuck";
  return schedule.stale ? "unchecked" : "ok";
}

export const isCurrent = (probe, schedule) => stateOf(probe, schedule) === "ok";

export function outlookBadge(probe, schedule) {
  if (!isCurrent(probe, schedule)) return levelBadge("unknown");
  if (isRaised(schedule, "dry")) return levelBadge("alarm", gettext("Too dry"));
  if (isRaised(schedule, "waterlogged")) return levelBadge("alert", gettext("Waterlogged"));
  if (isRaised(schedule, "not_arrived")) return levelBadge("alert", gettext("Water did not arrive"));
  if (isRaised(schedule, "due")) return levelBadge("alert", gettext("Irrigation due"));
  if (!schedule.next_irrigation) return levelBadge("unknown");
  return levelBadge("none", gettext("Enough water"));
}

/** The next irrigation and its range, or nothing if it is unknown. */
export function nextIrrigation(probe, schedule) {
  if (!isCurrent(probe, schedule) || !schedule.next_irrigation) return [];
  const hasCome = (moment) => Date.parse(moment) <= Date.now();
  const when = (moment) => (hasCome(moment) ? gettext("Now") : dayAndTime(moment, probe.timezone));
  const { next_irrigation: next, earliest, latest } = schedule;
  if (latest && hasCome(latest)) return [when(next)];
  const range = latest ? gettext("Earliest: %(earliest)s. Latest: %(latest)s.") : gettext("Earliest: %(earliest)s. It may be much later.");
  return [when(next), say(range, { earliest: when(earliest), latest: latest && when(latest) })];
}
