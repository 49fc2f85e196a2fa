// Confirming and rejecting. Only roles that may decide get the form.

import { post } from "./api.js";
import { byId, showText } from "./dom.js";

const CONFLICT = 409;

export class DecisionForm {
  #form = byId("decision");
  #buttons = [...this.#form.querySelectorAll("button")];
  #shown;

  constructor({ onDecided, onConflict }) {
    this.onDecided = onDecided;
    this.onConflict = onConflict;
    for (const button of this.#buttons) {
      // The second click of a double click would land on the next case.
      button.onclick = (event) => event.detail < 2 && this.#decide(button.value);
    }
  }

  /** A reason that is being typed survives a refresh of the same claim. */
  show(shown) {
    if (shown.claim.id !== this.#shown?.claim.id) {
      this.#form.reset();
      this.#complain("");
    }
    this.#shown = shown;
    this.#setBusy(false);
  }

  async #decide(decision) {
    const { claim, reviews } = this.#shown;
    const reason = byId("reason").value.trim();
    if (decision === "rejected" && !reason) {
      this.#complain(gettext("Give a reason for rejecting this claim."));
      return byId("reason").focus();
    }
    const review = {
      claim: claim.id,
      claim_version: claim.version,
      assessment: claim.assessment,
      replaces: claim.decision ? reviews[0]?.id : undefined,
      decision,
      reason,
    };
    this.#setBusy(true);
    try {
      await post("reviews/", review, this.#form.elements.csrfmiddlewaretoken.value);
    } catch (error) {
      this.#setBusy(false);
      const unsaved = gettext("Your decision on %s was not saved. %s");
      this.#complain(interpolate(unsaved, [claim.parcel_id, error.message]));
      if (error.status === CONFLICT) await this.onConflict();
      return;
    }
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
