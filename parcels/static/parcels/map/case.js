// The panel with one claim's evidence.

import { offerDistances } from "../crops/distances.js";
import { MARKER_SIGNS, drawChart } from "./chart.js";
import { renderChips } from "./chips.js";
import { byId, config, element, showText } from "./dom.js";
import * as format from "./format.js";

export function renderCase({ claim, evidence, reviews }, onPeer) {
  byId("case").hidden = false;
  byId("case-title").textContent = claim.parcel_id;
  byId("case-status").textContent = config.statuses[claim.status];
  byId("case-status").dataset.status = claim.status;
  byId("case-facts").textContent = facts(claim).filter(Boolean).join(" · ");
  byId("case-crop").textContent = format.crop(claim.crop);
  byId("case-suggested").textContent = claim.suggested_crop;
  byId("case-suggested").parentElement.hidden = !claim.suggested_crop;
  byId("case-probability").textContent = format.probability(claim.wrong_probability);
  renderFinding(claim);
  drawChart(evidence, claim.markers ?? []);
  renderChips(claim, evidence);
  renderMarkers(claim.markers ?? []);
  renderPeers(claim, evidence, onPeer);
  renderScores(claim);
  offerDistances(claim);
  if (config.mayDecide) renderAssignee(claim);
  byId("case-reviews").hidden = !reviews.length;
  byId("reviews").replaceChildren(...reviews.map((review) => reviewRow(review, claim)));
}

/** Someone who has left the team is still named. */
function renderAssignee({ assignee, assignee_name: name }) {
  const people = new Map(config.inspectors.map((person) => [person.id, person.name]));
  if (assignee) people.set(assignee, name);
  const options = [...people].map(([id, label]) => new Option(label, id));
  byId("case-assignee").replaceChildren(new Option(gettext("Nobody"), "none"), ...options);
  byId("case-assignee").value = assignee ?? "none";
}

function facts(claim) {
  return [
    claim.holding_name,
    claim.area_ha === null ? gettext("No outline") : `${format.number(claim.area_ha, 2)} ha`,
    claim.season && interpolate(gettext("Season %s"), [claim.season]),
    claim.crop_group && claim.crop_group !== claim.crop &&
      interpolate(gettext("Compared as %s"), [claim.crop_group]),
    claim.version > 1 && interpolate(gettext("Version %s"), [claim.version]),
    claim.sampled && gettext("Quality sample"),
    claim.assignee_name && interpolate(gettext("Assigned to %s"), [claim.assignee_name]),
  ];
}

function renderFinding({ verdict, reason, decision, withdrawn }) {
  const finding = byId("case-reason");
  finding.dataset.status = verdict ?? "pending";
  // Once a person has decided, the badge no longer tells what the scoring found.
  const lead = decision && verdict && element("strong", {}, `${config.statuses[verdict]}. `);
  const text = withdrawn
    ? gettext("This claim was withdrawn, so there is nothing to decide.")
    : (reason ?? gettext("There is no result for this version of the claim yet."));
  finding.replaceChildren(element("span", {}, lead, text));
}

function renderMarkers(markers) {
  byId("case-markers").hidden = !markers.length;
  const rows = [...new Set(markers.map(({ kind }) => kind))].flatMap((kind) => {
    const spans = markers.filter((marker) => marker.kind === kind).map(format.span);
    const sign = element("i", { ariaHidden: true }, MARKER_SIGNS[kind]);
    return [element("dt", {}, sign, config.markers[kind]), element("dd", {}, spans.join(" · "))];
  });
  byId("markers").replaceChildren(...rows);
}

function renderPeers(claim, { peers, nearest_peers: nearest }, onPeer) {
  byId("case-peers").hidden = !peers.length && !nearest.length;
  const here = new maplibregl.LngLat(claim.longitude, claim.latitude);
  const rows = nearest.map((peer, index) =>
    element(
      "button",
      { onclick: () => onPeer(peer.id) },
      element("span", { className: "pin" }, `${index + 1}`),
      element("span", {}, peer.parcel_id),
      element("b", {}, format.crop(peer.crop)),
      element(
        "span",
        {},
        format.distance(here.distanceTo(new maplibregl.LngLat(peer.longitude, peer.latitude))),
      ),
    ),
  );
  byId("nearest").replaceChildren(...rows.map((row) => element("li", {}, row)));
  const note = ngettext("%s peer that also claims %s", "%s peers that also claim %s", peers.length);
  showText(
    byId("peer-note"),
    peers.length ? interpolate(note, [format.number(peers.length), claim.crop_group]) : "",
  );
}

function renderScores(claim) {
  const scores = [
    [gettext("Similarity (low is similar)"), format.number(claim.similarity, 2)],
    [gettext("Its percentile in this crop"), format.number(claim.similarity_percentile, 1)],
    [gettext("Crop with the best similarity"), claim.best_hypothesis ?? format.number(null)],
    [gettext("Intra-class rank"), format.number(claim.intra_class_rank, 2)],
    [gettext("Peers"), format.number(claim.peer_count)],
    [gettext("Search radius (m)"), format.number(claim.peer_radius_m)],
  ];
  byId("case-scores").hidden = !claim.verdict;
  byId("case-scores").lastElementChild.replaceChildren(
    ...scores.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}

function reviewRow(review, claim) {
  const status = review.decision;
  const isOutdated = review.claim_version !== claim.version;
  const about = [
    review.decided_by,
    format.moment(review.decided_at),
    isOutdated && interpolate(gettext("on version %s"), [review.claim_version]),
  ];
  return element(
    "li",
    {},
    element("span", { className: "badge", dataset: { status } }, config.statuses[status]),
    element("small", {}, about.filter(Boolean).join(" · ")),
    element("a", { href: `/admin/reviews/${review.id}/report/`, target: "_blank" }, gettext("Report")),
    review.reason && element("p", {}, review.reason),
  );
}
