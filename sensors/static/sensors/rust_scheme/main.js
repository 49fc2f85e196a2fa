// Shows a version of the rust scheme, previews a change to it, and activates that.

import { get, getAll, post } from "../../parcels/map/api.js";
import { byId, config, element } from "../../parcels/map/dom.js";
import { addAttribute, readDraft, showCodebook, showDraft } from "./editor.js";

const PATH = "rust-schemes/";
const csrfToken = byId("edit").elements.csrfmiddlewaretoken.value;
const language = document.documentElement.lang;
const number = (value) => value.toLocaleString(language, { maximumFractionDigits: 4 });
let activeVersion;
let previewed;
let isEdited = false;

function tell(lines, tone = "") {
  byId("outcome").className = tone;
  byId("outcome").replaceChildren(...lines.map((line) => element("p", {}, line)));
}

/** The fields are locked meanwhile, so that an answer always belongs to what they show. */
async function attempt(work) {
  byId("edit").inert = true;
  const focused = document.activeElement;
  try {
    await work();
  } catch (error) {
    tell([error.message], "failed");
  } finally {
    byId("edit").inert = false;
    focused.focus();
  }
}

function offerActivation(draft) {
  previewed = draft;
  if (config.mayEdit) byId("activate").disabled = !draft;
}

function showTraining({ machines, least_distance: distance, warnings }) {
  const rows = machines.map(({ key, w, b, centre }) => {
    const cells = [w, b, centre].map((value) => element("td", {}, number(value)));
    return element("tr", {}, element("th", { scope: "row" }, key), ...cells);
  });
  byId("machines").replaceChildren(...rows);
  const text = gettext("Least distance between classes: %s. Wrong bits that it corrects: %s.");
  byId("distance").textContent = interpolate(text, [distance, Math.floor((distance - 1) / 2)]);
  byId("warnings").replaceChildren(...warnings.map((line) => element("li", {}, line)));
  byId("trained").classList.remove("stale");
}

function show(scheme) {
  const text =
    scheme.version === activeVersion
      ? gettext("Version %(shown)s, which is active")
      : gettext("Version %(shown)s. The active one is version %(active)s.");
  const versions = { shown: scheme.version, active: activeVersion };
  byId("shown").textContent = interpolate(text, versions, true);
  showDraft(scheme);
  showTraining(scheme);
  offerActivation(null);
  isEdited = false;
  tell([]);
}

function versionItem({ version, note, created_by: author, created_at: at }) {
  async function open() {
    if (isEdited && !confirm(gettext("Discard the changes that are not activated?"))) return;
    show(await get(`${PATH}${version}/`));
  }
  const name = interpolate(gettext("Version %s"), [version]);
  const origin = at ? `${new Date(at).toLocaleString(language)} · ${author}` : gettext("Built in");
  return element(
    "li",
    {},
    element("button", { type: "button", onclick: () => attempt(open) }, name),
    ` ${note}`,
    element("small", {}, origin),
  );
}

async function load() {
  const [current, saved] = await Promise.all([get(`${PATH}current/`), getAll(PATH)]);
  activeVersion = current.version;
  show(current);
  byId("versions").replaceChildren(...[...saved, { version: 0, note: "" }].map(versionItem));
}

function effectLines({ parcels, changed, raised, lowered, undetermined, unmeasured }) {
  if (!parcels) return [gettext("No parcel is rated yet, so none changes level.")];
  const counts = gettext("Parcels that would change level: %s of %s (%s up, %s down).");
  const open = gettext(
    "Parcels whose new level is known only after activation: %s of %s. The stored values do not cover: %s.",
  );
  return [
    undetermined < parcels &&
      interpolate(counts, [changed, parcels - undetermined, raised, lowered].map(number)),
    undetermined &&
      interpolate(open, [number(undetermined), number(parcels), unmeasured.join(", ")]),
  ].filter(Boolean);
}

async function preview() {
  const draft = readDraft();
  const trained = await post(`${PATH}preview/`, draft, csrfToken);
  showTraining(trained);
  if (!draft.codebook) showCodebook(trained.codebook);
  tell([...effectLines(trained.effect), ...trained.warnings]);
  offerActivation(draft);
}

async function activate() {
  const body = { ...previewed, based_on: activeVersion, note: byId("note").value };
  const { version } = await post(PATH, body, csrfToken);
  byId("note").value = "";
  await load();
  const text = gettext("Version %s is active. The parcels are being assessed again.");
  tell([interpolate(text, [version])]);
}

function noteEdit() {
  isEdited = true;
  offerActivation(null);
  byId("trained").classList.add("stale");
  tell([]);
}

byId("fields").addEventListener("input", noteEdit);
byId("add")?.addEventListener("click", addAttribute);
byId("activate")?.addEventListener("click", () => attempt(activate));
byId("edit").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(preview);
});
addEventListener("beforeunload", (event) => isEdited && event.preventDefault());

await attempt(load);
for (const id of ["add", "preview"]) byId(id)?.removeAttribute("disabled");
