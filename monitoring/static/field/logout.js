// On every page: logging out clears the phone's copy at once, and ends the session when there is a signal.

import { entries, forget, forgetAll, keep, read } from "./store.js";

const LOGOUT = "/admin/logout/";
const PATIENCE_MS = 8000;

async function endSession() {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const options = { method: "POST", headers: { "X-CSRFToken": token }, signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(LOGOUT, options).catch(() => null);
  if (!response?.ok) return false;
  forget("logout owed");
  location.assign("/admin/login/");
  return true;
}

async function logOut(event) {
  const action = event.submitter?.getAttribute("formaction") ?? event.target.getAttribute("action");
  const unsent = entries().length;
  if (action !== LOGOUT || !(read("copy") || unsent)) return;
  event.preventDefault();
  // The page that showed the copy left this behind, since not every page loads the catalogue.
  if (unsent && !confirm(read("logout warning").replace("%s", unsent))) return;
  forgetAll();
  keep("logout owed", true);
  document.dispatchEvent(new Event("copy-cleared"));
  if (!(await endSession())) location.assign("/field/");
}

const endOwedSession = () => read("logout owed") && endSession();

document.addEventListener("submit", logOut);
addEventListener("online", endOwedSession);
setInterval(endOwedSession, 30_000);
endOwedSession();
