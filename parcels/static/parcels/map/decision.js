// Confirming and rejecting. Only roles that may decide get the form.

import { byId, showText } from "./dom.js";
import * as format from "./format.js";
import { CONFLICT, write } from "./writes.js";

export class DecisionForm {
  isSaving = false;
  #form = byId("decision");
  #buttons = [...this.#form.querySelectorAll("button[value]")];
  #shown;
  #overruled; // the review that the user has chosen to replace

  constructor({ onDecided, onConflict }) {
    this.onDecided = onDecided;
    this.onConflict = onConflict;
    for (const button of this.#buttons) {
      // The second click of a double click would land on the next case.
      button.onclick = (event) => event.detail < 2 && this.decide(button.value);
    }
    byId("overrule").onclick = () => {
      this.#overruled = this.#standing.id;
      this.#complain("");
      this.#render();
      byId("reason").focus();
    };
  }

  /** A reason that is being typed survives a refresh of the same claim. */
  show(shown) {
    const before = this.#shown?.claim.id === shown.claim.id ? this.#shown : null;
    this.#shown = shown;
    if (!before) {
      this.#form.reset();
      this.#overruled = undefined;
      this.#complain("");
      byId("decided").classList.remove("news");
    } else if (shown.reviews[0]?.id !== before.reviews[0]?.id) {
      byId("decided").classList.add("news");
    } else if (shown.claim.version !== before.claim.version && !shown.claim.withdrawn) {
      this.#complain(gettext("This claim has just been amended. Look at it again."));
    }
    this.#setBusy(this.isSaving);
    this.#render();
  }

  get #standing() {
    return this.#shown.claim.decision ? this.#shown.reviews[0] : undefined;
  }

  /** A decided claim offers no buttons, so no click or key can overrule anybody unawares. */
  #render() {
    const review = this.#standing;
    const isSettled = Boolean(review) && review.id !== this.#overruled;
    this.#form.hidden = this.#shown.claim.withdrawn;
    byId("deciding").hidden = isSettled;
    byId("decided").hidden = !isSettled;
    if (!isSettled) return;
    const text =
      review.decision === "rejected"
        ? gettext("%(who)s rejected this claim on %(when)s.")
        : gettext("%(who)s confirmed this claim on %(when)s.");
    const facts = { who: review.decided_by, when: format.moment(review.decided_at) };
    byId("decided-by").textContent = interpolate(text, facts, true);
  }

  async decide(decision) {
    if (this.#buttons[0].disabled || !this.#buttons[0].checkVisibility()) return;
    const { claim } = this.#shown;
    const reason = byId("reason").value.trim();
    if (decision === "rejected" && !reason) {
      this.#complain(gettext("Give a reason for rejecting this claim."));
      return byId("reason").focus();
    }
    const review = { ...asSeen(claim), replaces: this.#standing?.id, decision, reason };
    this.#setBusy(true);
    this.isSaving = true;
    try {
      await write("reviews/", review);
    } catch (error) {
      this.isSaving = false;
      this.#setBusy(false);
      const unsaved = gettext("Your decision on %s was not saved. %s");
      this.#complain(interpolate(unsaved, [claim.parcel_id, error.message]));
      if (error.status === CONFLICT) await this.onConflict();
      return;
    }
    this.isSaving = false;
    if (this.#shown.claim.id === claim.id) this.#shown = undefined;
    await this.onDecided(claim, decision);
  }

  #complain(text) {
    showText(byId("decision-problem"), text);
  }

  #setBusy(busy) {
    for (const button of this.#buttons) button.disabled = busy;
  }
}

/** Tells the server what was looked at, so that it refuses a decision on anything else. */
export const asSeen = ({ id, version, assessment }) => ({
  claim: id,
  claim_version: version,
  assessment,
});
