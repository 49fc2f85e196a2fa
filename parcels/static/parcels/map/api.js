// Calls the REST API with the login session.

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export function query(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  return new URLSearchParams(given).toString();
}

export const get = (path, parameters = {}) => send(`/api/v1/${path}?${query(parameters)}`);

/** Behind a proxy, `next` may name an address that the browser does not use. */
export function getNext(page) {
  const { pathname, search } = new URL(page.next, location.href);
  return send(pathname + search);
}

export async function getAll(path, parameters) {
  let page = await get(path, parameters);
  const rows = [...page.results];
  while (page.next) {
    page = await getNext(page);
    rows.push(...page.results);
  }
  return rows;
}

export function post(path, body, csrfToken) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken };
  return send(`/api/v1/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
}

/** Wraps a loader so that a slow answer cannot replace a later one: it resolves to null. */
export function latestOnly(load) {
  let calls = 0;
  return async (...parameters) => {
    const call = ++calls;
    const answer = await load(...parameters);
    return call === calls ? answer : null;
  };
}

export async function send(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new ApiError(gettext("The server cannot be reached. Check your connection."));
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  if (response.status === 401) {
    throw new ApiError(gettext("You are logged out. Reload the page to log in."), 401);
  }
  const problem = await response.json().catch(() => ({}));
  const causes = problem.errors?.map((error) => error.detail).join(" ");
  const bare = interpolate(gettext("The server answered with error %s."), [response.status]);
  throw new ApiError(causes || problem.detail || bare, response.status);
}
