// The frost forecast from typed readings, scouting, and the answer to a notice.

import { guarded } from "../alerts/subscriptions/actions.js";
import { byId, element, showText } from "../parcels/map/dom.js";
import { celsius, clock, levelBadge, say } from "../sensors/words.js";
import { condensedForecast } from "./condensed.js";
import { read } from "./store.js";
import { enqueue, newId } from "./sync.js";

const HOUR_MS = 3_600_000;
const MARGIN_C = 3; // the forecast is rough, and buds run colder than the air
const MAX_CHANGE_C = 10;
const [readings, visit, answering] = ["readings", "visit", "answering"].map(byId);

const today = () => new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
const levelAt = (temperatureC) => (temperatureC <= 0 ? "alarm" : temperatureC <= MARGIN_C ? "alert" : null);

function offer(select, choices) {
  const listed = JSON.stringify(choices);
  if (select.dataset.listed === listed) return;
  const chosen = select.value;
  select.dataset.listed = listed;
  select.replaceChildren(...choices.map(([id, name]) => new Option(name, id, false, String(id) === chosen)));
}

export function prepareForms(copy) {
  const stations = Object.entries(read("models") ?? {}).map(([id, { name }]) => [id, name]);
  offer(readings.elements.station, stations);
  readings.hidden = !stations.length;
  byId("no-model").hidden = !readings.hidden;
  const coffee = (copy?.parcels ?? []).filter((parcel) => parcel.grows_coffee);
  offer(visit.elements.parcel, coffee.map(({ id, parcel_id }) => [id, parcel_id]).sort((a, b) => a[1].localeCompare(b[1])));
  byId("scouting-tab").hidden = !coffee.length;
  visit.elements.date.max = visit.elements.date.defaultValue = today();
}

function forecast() {
  const { station, ...fields } = Object.fromEntries(new FormData(readings));
  const typed = (name) => (fields[name] === "" ? null : Number(fields[name]));
  if (Math.abs(typed("now") - typed("earlier")) > MAX_CHANGE_C) {
    throw new Error(gettext("The two temperatures are too far apart for one hour. Check them."));
  }
  const { model } = read("models")[station];
  const now = Date.now();
  const ahead = condensedForecast(model, typed("now"), typed("earlier"), (now / HOUR_MS) % 24, typed("humidity"), typed("earlierHumidity"));
  const hours = [0, ...model.leads].map((lead, at) => ({ time: clock(now + lead * HOUR_MS), valueC: [typed("now"), ...ahead][at] }));
  const coldest = hours.reduce((one, other) => (other.valueC < one.valueC ? other : one));
  const labels = { alarm: gettext("Frost"), alert: gettext("Frost is possible") };
  const badge = (valueC) => levelAt(valueC) && levelBadge(levelAt(valueC), labels[levelAt(valueC)]);
  const cell = (content) => element("td", {}, content);
  const row = ({ time, valueC }) => element("tr", {}, element("th", { scope: "row" }, time), cell(celsius(valueC)), cell(badge(valueC)));
  const lowest = say(gettext("Lowest: %(temperature)s, %(time)s"), { temperature: celsius(coldest.valueC), time: coldest.time });
  const caveat = gettext("A rough estimate, made on this phone. It raises no alarm. Measure again every hour.");
  const table = element("table", {}, ...hours.map(row));
  const card = element("div", { className: "card" }, badge(coldest.valueC), element("h3", {}, lowest), element("p", { className: "quiet" }, caveat), table);
  byId("forecast").replaceChildren(card);
  card.scrollIntoView();
}

function saveVisit() {
  const { parcel, date, inspected, rusty } = visit.elements;
  if (rusty.valueAsNumber > inspected.valueAsNumber) {
    throw new Error(gettext("There cannot be more leaves with rust than leaves inspected."));
  }
  const counts = { leaves_inspected: inspected.valueAsNumber, leaves_with_rust: rusty.valueAsNumber };
  const facts = { parcel: parcel.selectedOptions[0].text, date: date.value, ...counts };
  const label = say(gettext("Scouting of %(parcel)s on %(date)s: rust on %(leaves_with_rust)s of %(leaves_inspected)s leaves"), facts);
  const id = newId();
  enqueue(label, "scouting/", { parcel: Number(parcel.value), date: date.value, ...counts, client_id: id }, id);
  inspected.value = rusty.value = "";
  showText(byId("saved"), say(gettext("Saved. %(entry)s."), { entry: label }));
}

export const answerPath = (alert) => `notices/${alert.notice.id}/answer/`;

export function askForAnswer(alert) {
  const form = answering.querySelector("form");
  if (form.dataset.path !== answerPath(alert)) form.reset();
  form.dataset.path = answerPath(alert);
  byId("question").textContent = alert.headline;
  form.onsubmit = guarded(() => {
    const answer = form.elements.answer.value.trim();
    if (!answer) throw new Error(gettext("Write your answer first."));
    enqueue(say(gettext("Answer about %(name)s: %(answer)s"), { name: alert.name, answer }), answerPath(alert), { answer });
    form.reset();
    answering.close();
  });
  answering.showModal();
}

readings.onsubmit = guarded(forecast);
readings.oninput = () => byId("forecast").replaceChildren();
visit.onsubmit = guarded(saveVisit);
visit.oninput = () => showText(byId("saved"), "");
byId("cancel").onclick = () => answering.close();
