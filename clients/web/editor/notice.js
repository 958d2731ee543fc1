// The card over the table that tells how something went.
import { byId, element } from "../page/dom.js";

/**
 * @param {string} title
 * @param {(Node | string)[]} content Strings become paragraphs.
 */
export function notify(title, ...content) {
  const parts = content.map((part) =>
    part && typeof part === "string" ? element("p", { className: "muted" }, part) : part,
  );
  byId("notice-body").replaceChildren(element("div", {}, element("h3", {}, title), ...parts));
  byId("notice-close").onclick = closeNotice;
  byId("notice").hidden = false;
}

export function closeNotice() {
  byId("notice").hidden = true;
}

/**
 * @param {string} ariaLabel
 * @param {string} value
 */
export function linkRow(ariaLabel, value) {
  const link = element("input", { value, readOnly: true, ariaLabel });
  const copy = element("button", {}, "Copy");
  copy.onclick = () => {
    link.select();
    if (document.execCommand("copy")) copy.textContent = "Copied";
  };
  return element("div", { className: "row" }, link, copy);
}
