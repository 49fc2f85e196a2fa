// The list beside the map: the filtered claims, or the results of a search.

import { get, getNext, latestOnly, query } from "./api.js";
import { byId, config, element, showText, statusMark } from "./dom.js";
import * as format from "./format.js";

const PAGE_SIZE = 50;

export class Queue {
  claims = [];
  #page = {};
  #asked = {};
  #counts = {};
  #tickedIds = new Set();
  #lastTicked = null;
  #openId = null;
  #openPlace = 0; // where the open case stands, or stood before it left the list
  #onOpen;
  #fetch = latestOnly((request) => request());

  constructor(onOpen) {
    this.#onOpen = onOpen;
    byId("queue-more").onclick = () => this.#loadMore();
    if (config.mayDecide) byId("tick-all").onchange = (event) => this.tickAll(event.target.checked);
  }

  /** Reloading the same list keeps its length, its ticks and the place in it. */
  async load(asked) {
    const isSame = query(asked) === query(this.#asked);
    const size = Math.max(PAGE_SIZE, isSame ? this.claims.length : 0);
    const page = await this.#fetch(() => get("claims/", { ...asked, page_size: size }));
    if (!page) return;
    [this.#page, this.#asked, this.claims] = [page, asked, page.results];
    if (!isSame) {
      this.#tickedIds.clear();
      this.#openPlace = byId("queue").parentElement.scrollTop = 0;
    }
    for (const link of byId("exports").querySelectorAll("a")) {
      link.href = `/api/v1/claims/export/?${query({ ...asked, as: link.dataset.as })}`;
    }
    this.#render();
  }

  async #loadMore() {
    const page = await this.#fetch(() => getNext(this.#page));
    if (!page) return;
    this.#page = page;
    this.claims.push(...page.results);
    this.#render();
  }

  #placeOf(id) {
    return this.claims.findIndex((claim) => claim.id === id);
  }

  /** The row after (1) or before (-1) a case, among those loaded. */
  beside(id, step) {
    const place = this.#placeOf(id);
    if (place >= 0) return this.claims[place + step];
    return this.claims[id === null ? 0 : this.#openPlace + Math.min(step, 0)];
  }

  async step(id, step) {
    if (step > 0 && !this.beside(id, step) && this.#page.next) await this.#loadMore();
    return this.beside(id, step);
  }

  /** Note a decision, and return the undecided claim to open next, if any. */
  async settle(id, decision) {
    const { search, status } = this.#asked;
    const following = await this.step(id, 1);
    const place = this.#placeOf(id);
    if (place >= 0 && status && status !== decision) this.claims.splice(place, 1);
    else if (place >= 0) Object.assign(this.claims[place], { status: decision, decision });
    this.#render();
    if (search) return undefined;
    const onwards = this.claims.slice(Math.max(this.claims.indexOf(following), 0));
    return [...onwards, ...this.claims].find((claim) => !claim.decision && !claim.withdrawn);
  }

  get ticked() {
    return this.claims.filter(({ id }) => this.#tickedIds.has(id));
  }

  tickAll(isTicked) {
    this.#tick(this.claims, isTicked);
  }

  toggle(id, { asRange = false } = {}) {
    const [place, anchor] = [id, this.#lastTicked].map((one) => this.#placeOf(one));
    if (place < 0) return;
    const ends = [place, asRange && anchor >= 0 ? anchor : place];
    this.#lastTicked = id;
    const range = this.claims.slice(Math.min(...ends), Math.max(...ends) + 1);
    this.#tick(range, !this.#tickedIds.has(id));
  }

  #tick(claims, isTicked) {
    for (const { id } of claims) this.#tickedIds[isTicked ? "add" : "delete"](id);
    this.#renderTicks();
  }

  showCounts(counts) {
    this.#counts = counts;
    this.#renderCaptions();
  }

  highlight(id) {
    const isAnother = id !== this.#openId;
    this.#openId = id;
    if (isAnother) this.#openPlace = 0;
    byId("queue")
      .querySelectorAll("button")
      .forEach((row, place) => {
        const isOpen = Number(row.value) === id;
        row.ariaCurrent = isOpen;
        if (isOpen) this.#openPlace = place;
        if (isOpen && isAnother) row.scrollIntoView({ block: "nearest" });
      });
  }

  #render() {
    byId("queue").replaceChildren(...this.claims.map((claim) => this.#row(claim)));
    byId("queue-more").hidden = !this.#page.next;
    this.highlight(this.#openId);
    this.#renderCaptions();
    if (config.mayDecide) this.#renderTicks();
  }

  #renderTicks() {
    for (const box of byId("queue").querySelectorAll("input")) {
      box.checked = this.#tickedIds.has(Number(box.value));
    }
    const count = this.ticked.length;
    byId("tick-all").checked = count > 0 && count === this.claims.length;
    byId("tick-all").indeterminate = count > 0 && count < this.claims.length;
    byId("bulk").hidden = !count;
    const text = ngettext("%s selected", "%s selected", count);
    byId("bulk-count").textContent = interpolate(text, [format.number(count)]);
  }

  #renderCaptions() {
    const { search, status } = this.#asked;
    const all = Object.values(this.#counts);
    const total = all.length ? all.reduce((sum, count) => sum + count) : undefined;
    const count = element("b", {}, format.number(status ? this.#counts[status] : total));
    const name = status === "doubtful" ? gettext("To review") : config.statuses[status];
    const title = search ? [gettext("Search results")] : [name ?? gettext("Claims"), count];
    byId("queue-title").replaceChildren(...title);
    const isEmpty = this.#page.results && !this.claims.length;
    showText(byId("queue-note"), isEmpty ? this.#whyEmpty() : "");
  }

  #whyEmpty() {
    const { search, status, assignee, sample } = this.#asked;
    if (search) return interpolate(gettext("No parcel id starts with “%s”."), [search]);
    if (sample) return gettext("No sampled claim matches. The season's dashboard draws the sample.");
    if (assignee || status !== "doubtful") return gettext("No claim matches these filters.");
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
      claim.assignee_name && element("em", { title: gettext("Assigned to") }, claim.assignee_name),
    );
    const box = element("input", {
      type: "checkbox",
      value: claim.id,
      ariaLabel: interpolate(gettext("Select %s"), [claim.parcel_id]),
      onclick: (event) => this.toggle(claim.id, { asRange: event.shiftKey }),
    });
    return element("li", {}, config.mayDecide && element("label", {}, box), button);
  }
}
