// Assigning, confirming and rejecting the claims that are ticked in the queue.

import { asSeen } from "./decision.js";
import { byId, element } from "./dom.js";
import * as format from "./format.js";
import { showToast } from "./notices.js";
import { onSubmit, resetForm, write } from "./writes.js";

/** `choice` is the value of an assignee list: a user's id, or "none". */
export function assign(claims, choice) {
  const assignee = choice === "none" ? null : Number(choice);
  return write("claims/assign/", { claims: claims.map(({ id }) => id), assignee });
}

export function offerBulkActions(queue, reload) {
  byId("bulk-assignee").onchange = async ({ target }) => {
    const [claims, choice] = [queue.ticked, target.value];
    target.value = "";
    await assign(claims, choice);
    const text = ngettext("%s assignment changed.", "%s assignments changed.", claims.length);
    showToast(interpolate(text, [format.number(claims.length)]));
    queue.tickAll(false);
    await reload();
  };
  for (const button of byId("bulk").querySelectorAll("button[value]")) {
    button.onclick = () => askToDecide(queue, button.value, reload);
  }
}

function askToDecide(queue, decision, reload) {
  const [claims, dialog, form] = [queue.ticked, byId("bulk-dialog"), byId("bulk-form")];
  const isRejection = decision === "rejected";
  const question = isRejection
    ? ngettext("Reject %s claim", "Reject %s claims", claims.length)
    : ngettext("Confirm %s claim", "Confirm %s claims", claims.length);
  const save = byId("bulk-save");
  resetForm(form);
  byId("bulk-title").textContent = save.textContent = interpolate(question, [claims.length]);
  byId("bulk-claims").replaceChildren(claims.map((claim) => claim.parcel_id).join(", "));
  save.value = decision;
  save.hidden = byId("bulk-reason").hidden = false;
  form.elements.reason.required = isRejection;
  onSubmit(form, async ({ reason }) => {
    const answer = await write("reviews/bulk/", { claims: claims.map(asSeen), decision, reason });
    const refused = answer.results.filter((result) => result.review === null);
    const counts = [claims.length - refused.length, claims.length];
    const outcome = interpolate(gettext("Decisions saved: %s of %s."), counts);
    if (refused.length) showRefusals(outcome, refused, claims);
    else {
      dialog.close();
      showToast(outcome);
    }
    queue.tickAll(false);
    await reload();
  });
  dialog.showModal();
}

function showRefusals(outcome, refused, claims) {
  const names = new Map(claims.map((claim) => [claim.id, claim.parcel_id]));
  byId("bulk-title").textContent = outcome;
  byId("bulk-save").hidden = byId("bulk-reason").hidden = true;
  byId("bulk-claims").replaceChildren(
    ...refused.map(({ claim, detail }) =>
      element("p", {}, element("strong", {}, `${names.get(claim)}: `), detail),
    ),
  );
}
