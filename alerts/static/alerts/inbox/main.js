// Keeps the list current by fetching the page again.

const REFRESH_MS = 10_000;
const byId = (id) => document.getElementById(id);
let shownHtml = byId("episodes").innerHTML;

function show(fresh) {
  if (fresh.innerHTML === shownHtml) return;
  shownHtml = fresh.innerHTML;
  const opened = [...byId("episodes").querySelectorAll("details[open]")];
  const focused = document.activeElement.id;
  byId("episodes").replaceWith(fresh);
  for (const { id } of opened) byId(id)?.setAttribute("open", "");
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

async function refresh() {
  let fresh = null;
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_MS) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    fresh = page.getElementById("episodes"); // an error page or the login form has none
  } catch {
    // The notice below says so.
  }
  byId("stale").hidden = fresh !== null;
  if (fresh) show(fresh);
}

const refreshIfSeen = () => document.hidden || refresh();
setInterval(refreshIfSeen, REFRESH_MS);
document.addEventListener("visibilitychange", refreshIfSeen);
byId("filters").onchange = () => byId("filters").submit();
