// The service worker that "enable push on this device" registers.

importScripts("push_handlers.js");
self.addEventListener("install", () => self.skipWaiting());
