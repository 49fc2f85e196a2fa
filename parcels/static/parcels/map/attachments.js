// Photos of a claim. A decision records those that exist when it is made.

import { byId, config, element } from "./dom.js";
import * as format from "./format.js";
import { onSubmit, resetForm, write } from "./writes.js";

export function renderAttachments({ claim, attachments }, isAnother, reload) {
  byId("case-photos").hidden = !attachments.length;
  // They never change, and each is a whole photo to download.
  if (isAnother || byId("photos").childElementCount !== attachments.length) {
    byId("photos").replaceChildren(...attachments.map(thumbnail));
  }
  if (!config.mayDecide) return;
  const form = byId("attach-form");
  const fold = () => {
    byId("attach").open = false;
    resetForm(form);
  };
  if (isAnother) fold();
  onSubmit(form, async () => {
    const body = new FormData(form);
    body.set("claim", claim.id);
    await write("attachments/", body);
    fold();
    await reload();
    byId("case-photos").scrollIntoView({ block: "nearest" });
  });
}

function thumbnail(attachment) {
  const href = attachment.url;
  const name = attachment.caption || attachment.file_name;
  const picture = attachment.content_type.startsWith("image/")
    ? element("img", { loading: "lazy", src: href, alt: name })
    : attachment.file_name;
  const title = `${attachment.added_by} · ${format.moment(attachment.added_at)}`;
  return element(
    "figure",
    {},
    element("a", { href, title, target: "_blank" }, picture),
    element("figcaption", {}, name),
  );
}
