// Fetches the holding's state, and sends the entries that wait.

import { send } from "../parcels/map/api.js";
import { entries, forget, keep, read } from "./store.js";

const PATIENCE_MS = 20_000;
// Any other error says nothing about the entry itself, so it is tried again.
const REFUSALS = [400, 404, 409, 410, 413, 422];

const call = (path, options) => send(`/api/v1/${path}`, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });

export const newId = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

export function ownEntries() {
  const owner = read("copy")?.owner;
  return entries().filter((entry) => entry.owner === owner);
}

/** An entry is stored before it is sent, with or without a signal. */
export function enqueue(label, path, body, id = newId()) {
  keep(`entry ${id}`, { id, label, path, body, owner: read("copy").owner, at: Date.now() });
  document.dispatchEvent(new Event("entry-made"));
}

export async function synchronise() {
  if (read("logout owed")) return;
  let copy = await fetchCopy();
  if (copy && (await sendEntries(copy))) copy = await fetchCopy();
  if (copy) await fetchModels(copy);
}

async function fetchCopy() {
  const hadCopy = read("copy") !== null;
  const state = await call("field/").catch((error) => {
    if (error.status === 403) ["copy", "models"].forEach(forget); // someone else has logged in
    throw error;
  });
  const hasLoggedOut = read("logout owed") || (hadCopy && !read("copy"));
  if (hasLoggedOut) return null;
  if (state.owner !== read("copy")?.owner) forget("models");
  keep("logout warning", gettext("Entries not yet sent: %s. Logging out deletes them. Log out anyway?"));
  keep("copy", { ...state, clockAheadMs: Date.now() - Date.parse(state.at) });
  return state;
}

/** The token came with the owner's name, and a login voids it: no other session accepts it. */
async function sendEntries({ owner, csrf_token }) {
  const waiting = entries().filter((entry) => entry.owner === owner && !entry.refusal);
  for (const entry of waiting) {
    const name = `entry ${entry.id}`;
    if (!read(name)) continue;
    const headers = { "Content-Type": "application/json", "X-CSRFToken": csrf_token, "Idempotency-Key": entry.id };
    try {
      await call(entry.path, { method: "POST", headers, body: JSON.stringify(entry.body) });
      forget(name);
    } catch (error) {
      if (REFUSALS.includes(error.status) && read(name)) keep(name, { ...entry, refusal: error.message });
      else if (!error.status) throw error;
    }
  }
  return waiting.length > 0;
}

async function fetchModels({ owner, stations }) {
  const [kept, models] = [read("models") ?? {}, {}];
  for (const { id, name, trained_at } of stations) {
    const isCurrent = kept[id]?.trained_at === trained_at;
    const model = isCurrent ? kept[id].model : (await call(`stations/${id}/condensed-model/`)).model;
    models[id] = { name, trained_at, model };
  }
  if (read("copy")?.owner === owner) keep("models", models);
}
