// Keeps the page's files, which hold nobody's data, and serves them without waiting for a signal.
// The server's script, which imports this one, sets SHELL.

importScripts("/static/alerts/push_handlers.js");

const CACHE = `field-${SHELL.version}`;

async function keepFiles() {
  const cache = await caches.open(CACHE);
  await cache.addAll(SHELL.urls.map((url) => new Request(url, { cache: "reload" })));
  await self.skipWaiting();
}

async function dropOlderFiles() {
  const older = (await caches.keys()).filter((name) => name.startsWith("field-") && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

self.addEventListener("install", (event) => event.waitUntil(keepFiles()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderFiles()));
self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (event.request.method !== "GET" || !SHELL.urls.includes(pathname)) return;
  const kept = caches.match(pathname, { cacheName: CACHE, ignoreVary: true });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
});
