// The admin's autocomplete hides the labelled field, and leaves its own controls without a name.

addEventListener("load", () =>
  window.django?.jQuery?.(() => {
    for (const field of document.querySelectorAll("select.admin-autocomplete")) {
      for (const control of field.parentElement.querySelectorAll("[role=combobox], [role=textbox]")) {
        control.ariaLabel = field.labels[0]?.textContent;
      }
    }
  }),
);
