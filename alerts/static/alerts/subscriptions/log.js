// The delivery log, which keeps itself up to date.

import { get, latestOnly } from "../../parcels/map/api.js";
import { byId, config, element } from "../../parcels/map/dom.js";
import { badge, button, contactName, guarded, line, write } from "./actions.js";

const PAGE_SIZE = 25;
const MAX_PAGE_SIZE = 1000;
const MARKS = { pending: "pending", sent: "done", failed: "failed", dropped: "revoked" };
const followed = new Map();
let names = new Map();
let shown = new Map();
let size = PAGE_SIZE;

const when = (time) =>
  new Date(time).toLocaleString(document.documentElement.lang, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    timeZoneName: "short",
  });
const stateBadge = ({ state }) => badge(MARKS[state], config.states[state]);
const load = latestOnly(() =>
  get("deliveries/", {
    contact: byId("log-contact").value,
    state: byId("log-state").value,
    page_size: size,
  }),
);

export function nameContacts(contacts) {
  names = new Map(contacts.map((contact) => [contact.id, contactName(contact)]));
  const chosen = Number(byId("log-contact").value);
  const options = [...names].map(([id, name]) => new Option(name, id, false, id === chosen));
  byId("log-contact").replaceChildren(new Option(gettext("Any contact"), ""), ...options);
}

/** Shows a delivery's outcome in `place`, until it has ended. */
export function follow(delivery, place) {
  place.replaceChildren(stateBadge(delivery), " ", delivery.outcome);
  if (delivery.state === "pending") followed.set(place, delivery.id);
  else followed.delete(place);
}

export const isFollowing = () => followed.size > 0;

export async function refreshLog() {
  for (const [place, id] of followed) follow(await get(`deliveries/${id}/`), place);
  const page = await load();
  if (!page) return;
  const before = shown;
  shown = new Map();
  for (const delivery of page.results) {
    const version = JSON.stringify([delivery, names.get(delivery.contact)]);
    const old = before.get(delivery.id);
    const item = old?.version === version ? old.item : row(delivery, old?.item.firstChild.open);
    shown.set(delivery.id, { version, item });
  }
  // Rows that have not changed stay in place, with the reader's focus and selection.
  const list = byId("log");
  for (const [id, { item }] of before) if (shown.get(id)?.item !== item) item.remove();
  [...shown.values()].forEach(({ item }, index) => {
    if (list.children[index] !== item) list.insertBefore(item, list.children[index] ?? null);
  });
  byId("log-more").hidden = !page.next || size >= MAX_PAGE_SIZE;
}

function row(delivery, open = false) {
  const untitled = delivery.event_count ? gettext("Alert") : gettext("Test message");
  const recipient = names.get(delivery.contact) ?? config.channels[delivery.channel];
  const isWaiting = delivery.state === "pending";
  const summary = element(
    "summary",
    {},
    line(
      "facts",
      element("strong", {}, delivery.subject || untitled),
      line("quiet", `${when(delivery.created_at)} · ${recipient}`),
    ),
    stateBadge(delivery),
  );
  const replay = () => write("POST", `deliveries/${delivery.id}/replay/`).then(refreshLog);
  const details = element(
    "details",
    { open },
    summary,
    delivery.text && line("message", ...withLink(delivery)),
    ...delivery.attempts.map(({ at, outcome }) => line("quiet", `${when(at)}: ${outcome}`)),
    delivery.outcome !== (delivery.attempts.at(-1)?.outcome ?? "") && line("", delivery.outcome),
    isWaiting
      ? line("quiet", interpolate(gettext("Due: %s"), [when(delivery.due_at)]))
      : button(gettext("Replay"), replay),
  );
  return element("li", {}, details);
}

/** Only the last line, which the server writes, becomes a link. Users' text stays text. */
function withLink({ id, text }) {
  const href = text.split("\n").at(-1);
  if (!new RegExp(`^https?://\\S+/a/${id}\\.\\S+$`).test(href)) return [text];
  return [text.slice(0, -href.length), element("a", { href }, href)];
}

byId("log-contact").onchange = byId("log-state").onchange = guarded(refreshLog);
byId("log-more").onclick = guarded(() => {
  size += PAGE_SIZE;
  return refreshLog();
});
