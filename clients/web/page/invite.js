// The dialog that gives a link to this room, and its QR code.
import { byId } from "./dom.js";
import { ROOT, inviteUrl, publicRoot, urlOf } from "./links.js";

export async function showInvite() {
  const root = await publicRoot();
  const link = byId("invite-link", HTMLInputElement);
  const copy = byId("invite-copy");
  byId("invite-open").hidden = !root;
  byId("invite-closed").hidden = Boolean(root);
  byId("invite-local", HTMLAnchorElement).href = inviteUrl(ROOT);
  if (root) {
    link.value = inviteUrl(root);
    byId("invite-qr", HTMLImageElement).src = urlOf("api/qr", { text: link.value });
  }
  copy.textContent = "Copy";
  copy.onclick = () => {
    link.select();
    // navigator.clipboard needs HTTPS, which a server on a home network does not have.
    if (document.execCommand("copy")) copy.textContent = "Copied";
  };
  byId("invite-dialog", HTMLDialogElement).showModal();
}
