// Single-key shortcuts. The help dialog in the template lists them.

const TYPED_IN = "textarea, select, input:not([type=checkbox])";

export function listenToKeys(actions) {
  addEventListener("keydown", (event) => {
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (isModified || event.repeat || event.isComposing) return;
    if (document.querySelector("dialog[open]")) return;
    if (event.target.matches(TYPED_IN)) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
