// For a service worker to import: shows a pushed alert, and opens its link when it is tapped.

self.addEventListener("push", (event) => {
  const { title, body, link, id, urgent } = event.data.json();
  // With the same tag, a message that comes twice is shown once.
  const options = { body, tag: id, requireInteraction: urgent, data: { link } };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(self.clients.openWindow(event.notification.data.link || "/admin/subscriptions/"));
});
