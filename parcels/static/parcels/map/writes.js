// Requests that change something, with the page's CSRF token.

import { ApiError, send } from "./api.js";
import { config, showText } from "./dom.js";

export const CONFLICT = 409;

export function write(path, body, method = "POST") {
  const isJson = !(body instanceof FormData);
  const headers = { "X-CSRFToken": config.csrfToken };
  if (isJson) headers["Content-Type"] = "application/json";
  return send(`/api/v1/${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body });
}

/** Runs `action` once for each submission, and shows a refusal in the form's alert. */
export function onSubmit(form, action) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const button = form.querySelector("button:not([type=button])");
    const alert = form.querySelector("[role=alert]");
    button.disabled = true;
    showText(alert, "");
    try {
      await action(Object.fromEntries(new FormData(form)));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      showText(alert, error.message);
    } finally {
      button.disabled = false;
    }
  };
}

export function resetForm(form) {
  form.reset();
  showText(form.querySelector("[role=alert]"), "");
}
