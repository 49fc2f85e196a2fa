// What floats over the map: work in progress, problems and the last decision.

import { byId, element, showText } from "./dom.js";

const TOAST_MS = 8000;
let toastTimer;

export const showProblem = (text) => showText(byId("problem"), text);

export function showToast(text, actionLabel, action) {
  const toast = byId("toast");
  const button = action && element("button", { className: "link", onclick: action }, actionLabel);
  toast.replaceChildren(element("span", {}, text, " ", button));
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

export function showWork(work) {
  const notice = byId("work");
  notice.hidden = !work;
  if (!work) return;
  const [label, bar] = notice.children;
  const failed = work.state === "failed";
  notice.classList.toggle("failed", failed);
  bar.hidden = failed;
  if (work.progress === null) bar.removeAttribute("value");
  else bar.value = work.progress;

  const kinds = { import: gettext("Importing"), extraction: gettext("Reading scenes") };
  const kind = kinds[work.type] ?? gettext("Scoring");
  const stage = work.state === "queued" ? gettext("waiting for a worker") : work.stage;
  const failure =
    work.type === "import"
      ? gettext("The latest import failed. %s")
      : gettext("The latest scoring failed. %s");
  label.textContent = failed
    ? interpolate(failure, [work.error])
    : [kind, stage].filter(Boolean).join(": ");
}
