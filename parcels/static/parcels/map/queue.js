// The list beside the map: undecided doubtful claims, worst first, or the results of a search.

import { get, getNext, latestOnly } from "./api.js";
import { byId, config, element, showText, statusMark } from "./dom.js";
import * as format from "./format.js";

const PAGE_SIZE = 50;

export class Queue {
  claims = [];
  #page = {};
  #search = "";
  #counts = {};
  #openId = null;
  #onOpen;
  #fetch = latestOnly((request) => request());

  constructor(onOpen) {
    this.#onOpen = onOpen;
    byId("queue-more").onclick = () => this.#loadMore();
  }

  /** A search looks through the whole season, whatever the other filters. */
  async load(filters, search) {
    const chosen = search ? { season: filters.season, search } : { ...filters, status: "doubtful" };
    const page = await this.#fetch(() => get("claims/", { ...chosen, page_size: PAGE_SIZE }));
    if (!page) return;
    [this.#page, this.#search, this.claims] = [page, search, page.results];
    this.#render();
    byId("queue").parentElement.scrollTop = 0;
  }

  async #loadMore() {
    const page = await this.#fetch(() => getNext(this.#page));
    if (!page) return;
    this.#page = page;
    this.claims.push(...page.results);
    this.#render();
  }

  /** Take a decided claim off the queue, and return the one to open next, if any. */
  async settle(id, status) {
    const place = this.claims.findIndex((claim) => claim.id === id);
    if (this.#search) {
      if (place >= 0) this.claims[place].status = status;
      this.#render();
      return undefined;
    }
    if (place >= 0) this.claims.splice(place, 1);
    const next = Math.max(place, 0);
    if (next >= this.claims.length && this.#page.next) await this.#loadMore();
    this.#render();
    return this.claims[next] ?? this.claims[0];
  }

  showCounts(counts) {
    this.#counts = counts;
    this.#renderCaptions();
  }

  highlight(id) {
    const isAnother = id !== this.#openId;
    this.#openId = id;
    for (const row of byId("queue").querySelectorAll("button")) {
      const isOpen = Number(row.value) === id;
      row.ariaCurrent = isOpen;
      if (isOpen && isAnother) row.scrollIntoView({ block: "nearest" });
    }
  }

  #render() {
    byId("queue").replaceChildren(...this.claims.map((claim) => this.#row(claim)));
    byId("queue-more").hidden = !this.#page.next;
    this.highlight(this.#openId);
    this.#renderCaptions();
  }

  #renderCaptions() {
    const waiting = element("b", {}, format.number(this.#counts.doubtful));
    const title = this.#search ? [gettext("Search results")] : [gettext("To review"), waiting];
    byId("queue-title").replaceChildren(...title);
    const isEmpty = this.#page.results && !this.claims.length;
    showText(byId("queue-note"), isEmpty ? this.#whyEmpty() : "");
  }

  #whyEmpty() {
    if (this.#search) return interpolate(gettext("No parcel id starts with “%s”."), [this.#search]);
    if (this.#counts.pending && !config.seesReviews) {
      return gettext("A result appears here once your agency sends a notice or decides.");
    }
    if (this.#counts.pending) {
      return gettext(
        "Some claims are not scored yet. Scoring follows the import of their signals.",
      );
    }
    return gettext("No doubtful claim is waiting for a decision.");
  }

  #row(claim) {
    const crops = [format.crop(claim.crop), claim.suggested_crop].filter(Boolean).join(" → ");
    const button = element(
      "button",
      { value: claim.id, onclick: () => this.#onOpen(claim.id) },
      statusMark(claim.status),
      element("strong", {}, claim.parcel_id),
      element("b", {}, format.probability(claim.wrong_probability)),
      element("small", { title: crops }, crops),
    );
    return element("li", {}, button);
  }
}
