// Alerts, parcels and waiting entries, as they stand at this moment by the phone's copy.

import { badge, button, line } from "../alerts/subscriptions/actions.js";
import { byId, config, element } from "../parcels/map/dom.js";
import { ago, decimal, levelBadge, say } from "../sensors/words.js";
import { answerPath, askForAnswer } from "./forms.js";
import { entries, forget } from "./store.js";
import { enqueue, ownEntries } from "./sync.js";

const WORST_FIRST = ["alarm", "alert", "watch", "unknown", "none"];
const UNDATED_HOLDS_MS = 3 * 3_600_000; // for a risk that names no end of its own

const text = (content, className = "") => content && element("p", { className }, content);
const card = (level, ...children) => element("article", { className: "card", dataset: { level } }, ...children);
const worse = (one, other) => WORST_FIRST.indexOf(one.level) - WORST_FIRST.indexOf(other.level);

/** A server's time on this phone's clock, which may be wrong. */
const localMs = (copy, moment) => Date.parse(moment) + copy.clockAheadMs;
export const age = (copy, moment) => ago(new Date(localMs(copy, moment)).toISOString());

/** Leaves unchanged cards alone, so that a refresh does not move the focus or lose a tap. */
function fill(id, cards, emptyText) {
  const fresh = element("div", {}, ...(cards.length ? cards : [text(emptyText, "card")]));
  if (fresh.innerHTML !== byId(id).innerHTML) byId(id).replaceChildren(...fresh.childNodes);
}

function alertActions(alert, waiting) {
  const path = `field/alerts/${alert.id}/acknowledge/`;
  const seen = JSON.stringify(alert.seen);
  if (alert.notice?.answer) return [badge("done", gettext("Answered")), text(alert.notice.answer)];
  if (alert.notice && waiting.some((entry) => entry.path === answerPath(alert))) return [badge("pending", gettext("Waiting to be sent"))];
  const answer = alert.notice && button(gettext("Answer"), () => askForAnswer(alert));
  if (alert.state !== "active") return [badge("done", say(gettext("Acknowledged by %(name)s"), { name: alert.acknowledged_by })), answer];
  if (waiting.some((entry) => entry.path === path && JSON.stringify(entry.body) === seen)) {
    return [badge("pending", gettext("Waiting to be sent")), answer];
  }
  const label = say(gettext("Acknowledgement: %(headline)s"), alert);
  const acknowledge = button(gettext("Acknowledge"), () => enqueue(label, path, alert.seen));
  acknowledge.className = "primary";
  acknowledge.value = `${alert.id} ${seen}`; // so that `fill` sees every worsening
  return [acknowledge, answer];
}

function alertCard(copy, alert, waiting) {
  const hasExpired = alert.expires_at && localMs(copy, alert.expires_at) < Date.now();
  return card(
    hasExpired ? "unknown" : alert.severity,
    line("labels", levelBadge(alert.severity === "info" ? "watch" : alert.severity, config.severities[alert.severity]), element("span", {}, config.kinds[alert.kind]), element("span", { className: "quiet" }, age(copy, alert.raised_at))),
    element("h3", {}, alert.headline),
    text(alert.advice),
    hasExpired ? badge("not_assessable", gettext("Expired, with no all-clear")) : line("actions", ...alertActions(alert, waiting)),
  );
}

function asOfNow(copy, risk) {
  const untilMs = risk.valid_until ? localMs(copy, risk.valid_until) : localMs(copy, copy.at) + UNDATED_HOLDS_MS;
  if (risk.level === "unknown" || Date.now() <= untilMs) return risk;
  return { ...risk, level: "unknown", summary: gettext("The data is too old to say."), advice: "" };
}

function riskRow(copy, risk) {
  const source = [risk.device_name, risk.distance_m && `${decimal(risk.distance_m / 1000)}\u00a0km`, risk.data_at && age(copy, risk.data_at)];
  return line(
    "risk",
    line("labels", levelBadge(risk.level), element("strong", {}, config.kinds[risk.kind])),
    text(`${risk.summary} ${risk.advice}`),
    text(source.filter(Boolean).join(" · "), "quiet"),
  );
}

function parcelCards(copy) {
  const unwatched = () => line("labels", levelBadge("unknown"), gettext("No sensor watches this parcel."));
  return copy.parcels
    .map((parcel) => {
      const risks = parcel.risks.map((risk) => asOfNow(copy, risk)).sort(worse);
      return { ...parcel, risks, level: risks[0]?.level ?? "unknown" };
    })
    .sort(worse)
    .map(({ parcel_id, crop, risks, level }) => {
      const title = element("h3", {}, `${parcel_id} `, element("span", { className: "quiet" }, crop));
      return card(level, title, ...(risks.length ? risks.map((risk) => riskRow(copy, risk)) : [unwatched()]));
    });
}

function entryCard({ id, label, refusal }) {
  if (!refusal) return card("unknown", badge("pending", gettext("Waiting to be sent")), text(label));
  const dismiss = button(gettext("Dismiss"), () => {
    forget(`entry ${id}`);
    document.dispatchEvent(new Event("entry-made"));
  });
  dismiss.value = id;
  return card("alarm", badge("failed", gettext("Refused")), text(label), text(refusal, "reason"), dismiss);
}

export function showCards(copy) {
  if (!copy) return ["alerts", "parcels", "entries"].forEach((id) => byId(id).replaceChildren());
  const own = ownEntries();
  const waiting = own.filter((entry) => !entry.refusal);
  const noAlerts = say(gettext("No open alerts at the last update, %(age)s."), { age: age(copy, copy.at) });
  fill("alerts", copy.alerts.map((alert) => alertCard(copy, alert, waiting)), noAlerts);
  fill("parcels", parcelCards(copy), gettext("Your holding has no parcels yet. Ask your adviser."));
  const foreign = entries().length > own.length ? [text(gettext("Entries of another account wait here until it logs in again."), "card")] : [];
  fill("entries", [...own.map(entryCard), ...foreign]);
  byId("outbox").hidden = !entries().length;
  byId("truncated").hidden = !copy.truncated;
}
