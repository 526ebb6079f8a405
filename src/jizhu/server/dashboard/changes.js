// One change to memory: who made it, the words that caused it, its diff and its Undo.

import { undoButton } from "./actions.js";
import { diff, filesIn } from "./diff.js";
import { h } from "./dom.js";
import { ACTORS } from "./labels.js";
import { moment, number, t, time } from "./language.js";
import { badge, fileLink, meta } from "./widgets.js";

const PATHS_SHOWN = 3;
const SHORT_DIFF_LINES = 6;

/** The ledgers and the day's task record only say the same again. @param {string} path */
const isBookkeeping = (path) => path.endsWith(".jsonl") || path.startsWith("memory/daily-tasks/");

/** Whether each diff was opened or closed by hand, so that a redraw leaves it so. @type {Map<string, boolean>} */
const toggled = new Map();

/** @param {string} words */
export const quotation = (words) => h("blockquote", { class: "said" }, words);

/** @param {any} change */
function difference(change) {
  const all = filesIn(change.diff);
  const own = all.filter((file) => !isBookkeeping(file.path));
  const files = own.length ? own : all;
  const lines = files.flatMap((file) => file.lines).filter((line) => /^[-+]/.test(line));
  const count = (/** @type {string} */ sign) => lines.filter((line) => line[0] === sign).length;
  const isShort = !change.undone && own.length > 0 && files.length + lines.length <= SHORT_DIFF_LINES;
  const summary = h(
    "summary",
    { "data-key": `diff:${change.id}`, onclick: () => toggled.set(change.id, !details.open) },
    t("What changed", "改动内容"),
    count("+") > 0 && h("span", { class: "count good" }, `+${number(count("+"))}`),
    count("-") > 0 && h("span", { class: "count error" }, `−${number(count("-"))}`),
  );
  // A night's upkeep has hundreds of lines, so they are drawn when they are asked for.
  const drawIfOpen = () => details.open && details.children.length < 2 && details.append(diff(files));
  /** @type {HTMLDetailsElement} */
  const details = h("details", { open: toggled.get(change.id) ?? isShort, ontoggle: drawIfOpen }, summary);
  drawIfOpen();
  return details;
}

/** A brief row gives its day too, and no diff. @param {any} change */
export function changeRow(change, isBrief = false) {
  const [who, tone] = ACTORS[change.by] ?? [change.by, ""];
  const paths = change.paths.filter((/** @type {string} */ path) => !isBookkeeping(path));
  const rest = paths.length - PATHS_SHOWN;
  const about = meta(
    badge(who, tone),
    h("time", { datetime: change.at }, isBrief ? moment(change.at) : time(change.at)),
    paths.slice(0, PATHS_SHOWN).map((/** @type {string} */ path) => fileLink(path)),
    rest > 0 && t(`and ${number(rest)} more`, `另有 ${number(rest)} 个`),
  );
  // It takes the button's key, so that the keyboard stays on this row and does not move to the next Undo.
  const undone = h("span", { class: "badge", tabindex: -1, "data-key": `undo:${change.id}` }, t("Undone", "已撤销"));
  const label = t(`Undo: ${change.summary}`, `撤销：${change.summary}`);
  return h(
    "li",
    { class: change.undone ? "change undone" : "change" },
    h("div", { class: "what" }, h("p", { class: "text" }, change.summary), about),
    change.undone ? undone : undoButton(change.id, { "aria-label": label }),
    change.quote && quotation(change.quote),
    !isBrief && difference(change),
  );
}
