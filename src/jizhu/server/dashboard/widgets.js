import { address } from "./api.js";
import { fill, h } from "./dom.js";
import { FAILURES } from "./labels.js";
import { number, t } from "./language.js";
import { keep, kept } from "./visit.js";

/** @typedef {import("./dom.js").Child} Child */

const PAGE_LENGTH = 50;

/** A sentence whose `commands` are set as code. @param {string} text */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** @param {string} title @param {Child} aside @param {Child[]} body */
export const card = (title, aside, ...body) =>
  h("section", { class: "card" }, h("header", {}, h("h2", {}, title), aside), ...body);

/** @param {Child} text @param {string} tone */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** Small print. @param {Child[]} parts */
export const meta = (...parts) =>
  h(
    "div",
    { class: "meta" },
    parts.flat(2).map((part) => (part && typeof part === "string" ? h("span", {}, part) : part)),
  );

/** @param {string} title @param {string} next What to do about it. @param {Child} [action] */
export const empty = (title, next, action) =>
  h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, prose(next)), action);

/** @param {string} tone @param {Child[]} body */
export const notice = (tone, ...body) => h("div", { class: `notice ${tone}` }, ...body);

/** @param {string[]} texts */
export const warnings = (texts) => texts.map((text) => notice("warning", h("p", {}, prose(text))));

/** @param {any} error @param {Child} [action] */
export function problem(error, action) {
  const title = FAILURES[error.code] ?? t("That did not work", "操作没有成功");
  const body = [h("strong", {}, title), h("p", {}, prose(error.message)), error.detail];
  return h(
    "div",
    { class: error.code === "offline" ? "notice error offline" : "notice error", role: "alert" },
    h("div", { class: "grow stack" }, body),
    action,
  );
}

/** @param {string} label @param {() => unknown} onclick @param {import("./dom.js").Attributes} more */
export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);

/** @param {string} label @param {Child} control */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/** @param {string} name @param {Record<string, string>} options @param {string | null} chosen */
export const select = (name, options, chosen) =>
  h(
    "select",
    { name },
    Object.entries(options).map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** @param {HTMLFormElement} form @returns {(HTMLInputElement | HTMLTextAreaElement)[]} */
const controlsOf = (form) => /** @type {any} */ ([...form.querySelectorAll("[name]")]);

/** Trimmed, but for those marked `data-exact`. @param {HTMLFormElement} form @returns {Record<string, string>} */
export const valuesOf = (form) =>
  Object.fromEntries(
    controlsOf(form).map(({ name, value, dataset }) => [name, "exact" in dataset ? value : value.trim()]),
  );

/** To a browser, spaces fill a required field. @param {HTMLFormElement} form */
function isFilledIn(form) {
  const remedy = t("Type something here.", "请在这里填写内容。");
  for (const control of controlsOf(form))
    control.setCustomValidity(control.required && !control.value.trim() ? remedy : "");
  return form.reportValidity();
}

/**
 * @param {import("./dom.js").Attributes} attributes
 * @param {(values: Record<string, string>) => unknown} submit
 * @param {Child[]} body
 */
export function form(attributes, submit, ...body) {
  const element = h("form", { autocomplete: "off", novalidate: true, ...attributes }, ...body);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (isFilledIn(element)) submit(valuesOf(element));
  });
  element.addEventListener("input", () => {
    for (const control of controlsOf(element)) control.setCustomValidity("");
  });
  return element;
}

/** @param {string} path @param {number} [line] */
export function fileLink(path, line) {
  const href = /^[^.].*\.(md|markdown|jsonl?)$/i.test(path) && address("files", { path, line });
  return h(href ? "a" : "span", { class: "path", href, title: path }, line ? `${path}:${line}` : path);
}

/** @param {Record<string, string>} labels @param {string} current @param {(name: string) => string} hrefOf */
export const tabs = (labels, current, hrefOf) =>
  h(
    "nav",
    { class: "tabs", "aria-label": t("Views", "视图") },
    Object.entries(labels).map(([name, label]) =>
      h("a", { href: hrefOf(name), "aria-current": name === current && "page", id: `tab-${name}` }, label),
    ),
  );

/** @param {number} share From 0 to 1. @param {string} tone */
export const bar = (share, tone = "") =>
  h("span", { class: `bar ${tone}` }, share > 0 && h("span", { style: { width: `${Math.min(share, 1) * 100}%` } }));

/** Draws long lists a page at a time, and remembers across redraws and for Back how far each was opened. */
export function pager() {
  /** @type {Map<string, number>} */
  const opened = new Map();
  /** @template T @param {T[]} items @param {(item: T) => HTMLElement} row */
  return (items, row, name = "", step = PAGE_LENGTH) => {
    const list = h("ul", { class: "rows" }, items.slice(0, opened.get(name) ?? kept(`rows:${name}`) ?? step).map(row));
    const more = button("", showMore, { class: "more" });
    function showMore() {
      const rows = items.slice(list.children.length, list.children.length + 2 * step).map(row);
      list.append(...rows);
      opened.set(name, list.children.length);
      keep(`rows:${name}`, list.children.length);
      relabel();
      /** @type {HTMLElement | null} */ (rows[0].querySelector("a, button, input, summary"))?.focus();
    }
    function relabel() {
      const left = items.length - list.children.length;
      fill(more, t(`Show more (${number(left)} left)`, `显示更多（还有 ${number(left)} 条）`)).hidden = !left;
    }
    relabel();
    return h("div", {}, list, more);
  };
}
