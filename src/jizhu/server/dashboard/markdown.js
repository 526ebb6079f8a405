// A note's tree, from the server, as elements. Nothing in a note can load or run anything.

import { address } from "./api.js";
import { h } from "./dom.js";
import { t } from "./language.js";

const TAGS = /^(h[1-6]|p|[uo]l|li|blockquote|pre|code|em|strong|s|small|hr|br|table|thead|tbody|t[rhd]|div)$/;
const OUTSIDE = /^(https?:\/\/|mailto:)/i;
const MEMORY_FILE = /^[^:?#]+\.(md|markdown|json)(#.*)?$/i;
const FROM_THE_ROOT = /^(memory|bank|shared-knowledge)\//;

/** @param {string} target @param {string} from The file that holds the link. */
function linkTo(target, from) {
  if (OUTSIDE.test(target)) return { href: target, target: "_blank", rel: "noopener noreferrer" };
  if (!MEMORY_FILE.test(target)) return {};
  try {
    const base = FROM_THE_ROOT.test(target) ? "" : encodeURI(from);
    const path = decodeURIComponent(new URL(target, `file:///${base}`).pathname.slice(1));
    return { href: address("files", { path }) };
  } catch {
    return {};
  }
}

/** @param {any} node @param {string} path @returns {HTMLElement | string} */
export function rendered(node, path) {
  if (typeof node === "string") return node;
  const children = node.children.map((/** @type {any} */ child) => rendered(child, path));
  if (node.tag === "a") return h("a", linkTo(node.target ?? "", path), children);
  if (node.tag === "img") {
    const label = t("Image, not loaded", "图片（未加载）");
    return h(
      "a",
      { class: "image", ...linkTo(node.target ?? "", path) },
      label,
      children.length > 0 && " · ",
      children,
    );
  }
  return h(TAGS.test(node.tag) ? node.tag : "span", { "data-line": node.line, start: node.start }, children);
}

/** A hit's lines without their list markers, Retain letters, boxes, bold and table rules. @param {string} text */
export const unmarked = (text) =>
  text
    .replace(/^\s*(?:[-*+]|#+)\s+(?:(?:[WB]|O(?:\(c=[\d.]+\))?)\s(?=@))?/gm, "")
    .replace(/^\[([ xX~])\] /gm, (_, box) => ({ " ": "☐ ", "~": "◐ " })[String(box)] ?? "☑ ")
    .replace(/^\|(.*)\|$/gm, (_, cells) => cells.trim().replace(/\s+\|\s+/g, " · "))
    .replace(/\*\*(.+?)\*\*/g, "$1");

/** @param {string} text @param {string[]} words The words to mark. */
export function highlighted(text, words) {
  const plain = unmarked(text);
  if (!words.length) return [plain];
  const patterns = words.map((word) => {
    const literal = word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    return /^[a-z]{1,3}$/.test(word) ? `(?<![a-z])${literal}(?![a-z])` : literal;
  });
  const parts = plain.split(new RegExp(`((?:${patterns.join("|")})+)`, "iu"));
  return parts.map((part, at) => (at % 2 ? h("mark", {}, part) : part));
}
