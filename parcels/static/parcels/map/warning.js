// The notice to the farmer: what became of it, and the form that releases one.

import { byId, config, element, showText } from "./dom.js";
import * as format from "./format.js";
import { CONFLICT, write } from "./writes.js";

let shownId;

export function renderWarning({ claim, notices }, reload) {
  byId("case-notices").hidden = !notices.length;
  byId("released").replaceChildren(...notices.map(noticeRow));
  const form = byId("notify-form");
  if (!form) return;
  if (claim.id !== shownId) {
    form.reset();
    byId("notify").open = false;
    showText(byId("notify-problem"), "");
  }
  shownId = claim.id;
  byId("notify").hidden =
    claim.status !== "doubtful" || notices.some(({ state }) => state === "open");
  form.onsubmit = (event) => {
    event.preventDefault();
    release(form, claim, reload);
  };
}

async function release(form, claim, reload) {
  const fields = Object.fromEntries(new FormData(form));
  const button = form.querySelector("button");
  button.disabled = true;
  showText(byId("notify-problem"), "");
  try {
    await write("notices/", { claim: claim.id, claim_version: claim.version, ...fields });
  } catch (error) {
    showText(byId("notify-problem"), error.message);
    if (error.status !== CONFLICT) return;
  } finally {
    button.disabled = false;
  }
  await reload();
}

function noticeRow(notice) {
  const states = {
    open: interpolate(gettext("Open until %s"), [format.day(Date.parse(notice.deadline) / 1000)]),
    amended: gettext("Closed: the claim was amended"),
    decided: gettext("Closed: the claim was decided"),
    expired: gettext("Closed: the deadline passed"),
  };
  const { state, detail } = notice.outreach;
  const letters = Object.entries(config.languages).flatMap(([code, name]) => {
    const href = `/api/v1/notices/${notice.id}/letter/?language=${code}`;
    return [" ", element("a", { href, target: "_blank" }, name)];
  });
  const lines = [
    notice.note,
    notice.answered_at
      ? interpolate(gettext("Answer from %s: %s"), [notice.answered_by, notice.answer])
      : notice.acknowledged_by && interpolate(gettext("Acknowledged by %s"), [notice.acknowledged_by]),
  ];
  const isUnsent = state === "not_sent" && notice.state === "open";
  return element(
    "li",
    {},
    element("strong", {}, states[notice.state]),
    element("small", {}, `${notice.released_by} · ${format.moment(notice.released_at)}`),
    config.seesReviews && element("p", { className: isUnsent ? "unsent" : "" }, detail),
    ...lines.map((line) => line && element("p", {}, line)),
    element("p", {}, gettext("Letter to print:"), ...letters),
  );
}
