// Sends edits, uploads and copies to the REST API, and says what each did.

import { get } from "../map/api.js";
import { byId, config, element } from "../map/dom.js";
import { write } from "../map/writes.js";
import { discardEdits, edits, search, showCodes } from "./table.js";

const path = `seasons/${config.season}/crop-groups/`;

const load = async () => showCodes((await get(path)).results);

function tell(tone, text, details = []) {
  const close = element("button", { type: "button" }, gettext("Close"));
  const list = element("ul", { tabIndex: 0 }, ...details.map((line) => element("li", {}, line)));
  const note = element("div", { className: `note ${tone}` }, element("p", {}, text), close);
  if (details.length) note.append(list);
  close.onclick = () => note.remove();
  byId("outcome").replaceChildren(note);
}

const inRow = (row, text) => (row ? interpolate(gettext("Row %s: %s"), [row, text]) : text);

function tellChanges({ added, removed, replaced, warnings, run }) {
  const counts = [added, replaced.length, removed];
  const saved = interpolate(gettext("Saved: %s added, %s replaced, %s removed."), [...counts]);
  const scoring = run
    ? gettext("Rescoring has started; the map shows the result when it ends.")
    : gettext("Scoring starts when the season has signals.");
  const moves = replaced.map(({ crop, before, after, row }) =>
    inRow(row, interpolate(gettext("%s moved from %s to %s"), [crop, before, after])),
  );
  tell("done", counts.some(Boolean) ? `${saved} ${scoring}` : gettext("Nothing changed."), [
    ...warnings.map(({ row, cause }) => inRow(row, cause)),
    ...moves,
  ]);
}

function onSubmit(id, request) {
  byId(id)?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = event.target.querySelector(".primary");
    button.disabled = true;
    try {
      tellChanges(await request(event.target));
      await load();
    } catch (error) {
      tell("failed", error.message);
    } finally {
      button.disabled = false;
    }
  });
}

onSubmit("edit", async () => {
  const sent = [...edits];
  const changes = await write(path, { groups: Object.fromEntries(sent) });
  // What was typed while the request was under way is still unsaved.
  for (const [crop, group] of sent) if (edits.get(crop) === group) edits.delete(crop);
  return changes;
});
onSubmit("copy", (form) => write(`${path}copy/`, { source: form.source.value }));
onSubmit("upload", (form) => {
  const body = new FormData(form);
  if (!form.hcat.files.length) ["hcat", "hcat_level"].forEach((name) => body.delete(name));
  return write(`${path}upload/`, body);
});

byId("discard").addEventListener("click", discardEdits);
byId("search").addEventListener("input", search);
addEventListener("beforeunload", (event) => edits.size && event.preventDefault());

load().catch((error) => {
  byId("coverage").textContent = error.message;
});
