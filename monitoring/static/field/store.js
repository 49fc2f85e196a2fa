// What the phone keeps. Each entry has a key of its own, so that two tabs cannot overwrite each other's.

const PREFIX = "field:";

const names = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));

export const read = (name) => JSON.parse(localStorage.getItem(PREFIX + name));
export const keep = (name, value) => localStorage.setItem(PREFIX + name, JSON.stringify(value));
export const forget = (name) => localStorage.removeItem(PREFIX + name);
export const forgetAll = () => names().forEach(forget);

/** Everyone's, oldest first. */
export const entries = () => names().filter((name) => name.startsWith("entry ")).map(read).sort((a, b) => a.at - b.at);
