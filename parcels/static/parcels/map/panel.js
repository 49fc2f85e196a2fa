// Opens and closes the case panel, and keeps it true to what colleagues do meanwhile.

import { renderAmending } from "./amending.js";
import { renderAttachments } from "./attachments.js";
import { renderCase } from "./case.js";
import { fetchCase, hasChanged, takePrefetched } from "./cases.js";
import { DecisionForm } from "./decision.js";
import { byId, config } from "./dom.js";
import { renderWarning } from "./warning.js";

const WATCH_MS = 3000;

export class Panel {
  shown = null;
  #opening = null;
  #requests = 0;
  #watchTimer;
  #hooks;

  constructor(hooks) {
    this.#hooks = hooks;
    const { onDecided, onChanged } = hooks;
    this.form = config.mayDecide ? new DecisionForm({ onDecided, onConflict: onChanged }) : null;
  }

  /** The case that is open, or about to be. */
  get wantedId() {
    return this.#opening ?? this.shown?.claim.id ?? null;
  }

  async open(id, { move = true } = {}) {
    const request = ++this.#requests;
    this.#opening = id;
    try {
      const prefetched = await takePrefetched(id);
      const loaded = prefetched ?? (await fetchCase(id));
      if (request !== this.#requests) return;
      this.#show(loaded, move);
      byId("case").focus({ preventScroll: true });
      if (prefetched) this.#watchAfter(0);
    } finally {
      if (request === this.#requests) this.#opening = null;
    }
  }

  /** Never gets in the way of a case that the user has asked for. */
  async refresh() {
    if (!this.shown || this.#opening) return;
    const request = ++this.#requests;
    const loaded = await fetchCase(this.shown.claim.id);
    if (request === this.#requests) this.#show(loaded, false);
  }

  close() {
    this.#requests++;
    this.#opening = null;
    if (!this.shown) return;
    this.shown = null;
    byId("case").hidden = true;
    history.replaceState(null, "", location.pathname);
    this.#hooks.onClosed();
  }

  #show(loaded, move) {
    const { onChanged, onShown, seasonOf } = this.#hooks;
    const { claim } = loaded;
    const isAnother = claim.id !== this.shown?.claim.id;
    this.shown = loaded;
    renderCase(loaded, (id) => this.open(id));
    renderWarning(loaded, onChanged);
    renderAttachments(loaded, isAnother, () => this.refresh());
    if (config.mayDecide) renderAmending(claim, seasonOf(claim), isAnother, onChanged);
    this.form?.show(loaded);
    history.replaceState(null, "", `?claim=${claim.id}`);
    if (isAnother) byId("case").querySelector(".scroller").scrollTop = 0;
    this.#watchAfter(WATCH_MS);
    onShown(loaded, { move, isAnother });
  }

  #watchAfter(delayMs) {
    clearTimeout(this.#watchTimer);
    this.#watchTimer = setTimeout(() => this.#watch(), delayMs);
  }

  async #watch() {
    const watched = this.shown;
    if (!watched) return;
    try {
      // The page's own poll reports a server that is away.
      const isStale = !document.hidden && (await hasChanged(watched).catch(() => false));
      if (isStale && watched === this.shown && !this.form?.isSaving) await this.#hooks.onChanged();
    } finally {
      if (watched === this.shown) this.#watchAfter(WATCH_MS);
    }
  }
}
