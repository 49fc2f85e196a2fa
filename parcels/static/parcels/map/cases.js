// Fetches cases, the next one ahead of time.

import { get, getAll } from "./api.js";
import { config } from "./dom.js";

let ahead = null;

/** What people can change while a case is open. */
async function fetchRecord(id) {
  const [claim, reviews] = await Promise.all([
    get(`claims/${id}/`),
    config.seesReviews ? getAll("reviews/", { claim: id }) : [],
  ]);
  return { claim, reviews };
}

export async function fetchCase(id) {
  const [record, evidence, notices, attachments] = await Promise.all([
    fetchRecord(id),
    get(`claims/${id}/evidence/`),
    getAll("notices/", { claim: id }),
    getAll("attachments/", { claim: id }),
  ]);
  return { ...record, evidence, notices, attachments };
}

/** A failure is not reported here: the case is asked for again when it is opened. */
export function prefetch(id) {
  if (id && id !== ahead?.id) ahead = { id, loading: fetchCase(id).catch(() => null) };
}

/** The answer may be minutes old, so follow it with `hasChanged`. */
export async function takePrefetched(id) {
  if (ahead?.id !== id) return null;
  const { loading } = ahead;
  ahead = null;
  return loading;
}

export async function hasChanged({ claim, reviews, evidence }) {
  if (evidence.assessment !== claim.assessment) return true; // scored between the two answers
  return JSON.stringify(await fetchRecord(claim.id)) !== JSON.stringify({ claim, reviews });
}
