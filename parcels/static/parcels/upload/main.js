// Uploads a file once, previews it, and imports it as often as its choices need correcting.

import { get, latestOnly } from "../map/api.js";
import { byId, config, showText } from "../map/dom.js";
import { write } from "../map/writes.js";
import { isLogger, loggerChoices, showLogger } from "./logger.js";
import { choices, forgetChoices, reading, showPlace, showPreview } from "./preview.js";
import { follow } from "./result.js";
import { sendFile } from "./transfer.js";

const form = byId("import");
const { csrfToken } = config;
const megabytes = (bytes) =>
  (bytes / 1e6).toLocaleString(undefined, { maximumSignificantDigits: 3 });

const isRecords = () => ["sites", "scouting"].includes(form.elements.kind.value);
const hasPreview = () => !isLogger() && !isRecords();

let token = null;

function complain(message) {
  showText(byId("problem"), message);
  if (message) byId("problem").scrollIntoView({ block: "nearest" });
}

async function exclusively(work) {
  complain(null);
  for (const id of ["source", "choices", "logger", "records"]) byId(id).disabled = true;
  try {
    await work();
  } catch (error) {
    complain(error.message);
  } finally {
    byId("source").disabled = false;
    byId("choices").disabled = !hasPreview();
    byId("logger").disabled = byId("logger").hidden;
    byId("records").disabled = byId("records").hidden;
    byId("sent").hidden = true;
  }
}

/** Should this fail, the server removes the file when it goes stale. */
function discard() {
  const options = { method: "DELETE", headers: { "X-CSRFToken": csrfToken }, keepalive: true };
  if (token) fetch(`/api/v1/uploads/${token}/`, options).catch(() => {});
  token = null;
}

const loadPreview = latestOnly((asked) =>
  get(`uploads/${token}/preview/`, asked).catch((error) => error),
);

/** Importing waits for this, so that what is imported is what was shown. */
async function preview() {
  if (!token) return;
  byId("choices").disabled = !hasPreview();
  byId("records").hidden = byId("records").disabled = !isRecords();
  if (isRecords()) return complain(null);
  if (isLogger()) return showLogger().then(() => complain(null), (error) => complain(error.message));
  const asked = reading();
  byId("start").disabled = true;
  const answer = await loadPreview(asked);
  if (!answer || !hasPreview()) return;
  const failed = answer instanceof Error;
  complain(failed ? answer.message : null);
  if (failed) showPlace(null, null);
  else showPreview(answer, asked);
  byId("start").disabled = failed;
}

function startOver() {
  byId("choices").hidden = byId("result").hidden = true;
  byId("logger").hidden = byId("logger").disabled = true;
  byId("records").hidden = byId("records").disabled = true;
  forgetChoices();
}

const upload = (file) =>
  exclusively(async () => {
    discard();
    startOver();
    byId("file-name").textContent = file.name;
    byId("file-note").textContent = interpolate(
      gettext("%s MB. Drop or choose another file to replace it."),
      [megabytes(file.size)],
    );
    if (file.size > config.maxBytes) {
      const limit = megabytes(config.maxBytes);
      throw new Error(interpolate(gettext("The limit is %s MB. Split the file by region."), [limit]));
    }
    Object.assign(byId("sent"), { hidden: false, value: 0 });
    ({ token } = await sendFile(file, csrfToken, (share) => (byId("sent").value = share)));
    byId("sent").removeAttribute("value");
    await preview();
  });

function takeChosenFile() {
  const [file] = byId("file").files;
  if (file) upload(file);
  byId("file").value = ""; // so that the same file, once mended, can be chosen again
}

form.addEventListener("change", ({ target }) => {
  if (target.id === "file") takeChosenFile();
  if (target.name === "kind") startOver();
  if (["kind", "layer", "crs", "axes"].includes(target.name)) preview();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const kind = form.elements.kind.value;
  const chosen = isRecords() ? { kind } : isLogger() ? loggerChoices() : choices();
  exclusively(async () => follow(await write("imports/", { upload: token, ...chosen })));
});

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const { files } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  if (byId("source").disabled) return;
  if (files.length === 1) upload(files[0]);
  else complain(gettext("Drop one file at a time. Put the parts of a Shapefile in one zip file."));
});
addEventListener("beforeunload", (event) => byId("sent").hidden || event.preventDefault());
addEventListener("pagehide", (event) => event.persisted || discard());

takeChosenFile(); // one that was chosen while this script was loading
