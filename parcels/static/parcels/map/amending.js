// Amending and withdrawing a claim, which the season's lock date ends.

import { byId } from "./dom.js";
import * as format from "./format.js";
import { onSubmit, resetForm, write } from "./writes.js";

export function renderAmending(claim, season, isAnother, reload) {
  const [amend, withdraw] = [byId("amend-form"), byId("withdraw-form")];
  const fold = () => {
    byId("amending").open = false;
    [amend, withdraw].forEach(resetForm);
  };
  if (isAnother) fold();
  byId("amending").hidden = claim.withdrawn;
  amend.hidden = withdraw.hidden = claim.locked;
  amend.elements.crop.defaultValue = claim.suggested_crop || claim.crop;
  byId("lock-note").textContent = lockNote(claim, season?.lock_date);

  const saving = (path, method) => async (fields) => {
    await write(path, { ...fields, claim_version: claim.version }, method);
    fold();
    await reload();
  };
  onSubmit(amend, saving(`claims/${claim.id}/`, "PATCH"));
  onSubmit(withdraw, saving(`claims/${claim.id}/withdraw/`, "POST"));
}

function lockNote({ locked }, lockDate) {
  if (!lockDate) return gettext("This season has no lock date. An amended claim is scored again.");
  const text = locked
    ? gettext("The lock date, %s, has passed. Claims can still be decided, but not amended or withdrawn.")
    : gettext("Possible until the lock date, %s. An amended claim is scored again.");
  return interpolate(text, [format.day(Date.parse(lockDate) / 1000)]);
}
