// One change to memory: who made it, the words that caused it, its diff and its Undo.

import { ask, undoButton } from "./actions.js";
import { send } from "./api.js";
import { diff, filesIn } from "./diff.js";
import { h } from "./dom.js";
import { ACTORS } from "./labels.js";
import { counted, moment, number, t, time } from "./language.js";
import { badge, button, fileLink, meta } from "./widgets.js";

const PATHS_SHOWN = 3;
const SHORT_DIFF_LINES = 8;

/** The ledgers and the day's task record only say the same again. @param {string} path */
const isBookkeeping = (path) => path.endsWith(".jsonl") || path.startsWith("memory/daily-tasks/");

/** Whether each diff was opened or closed by hand, so that a redraw leaves it so. @type {Map<string, boolean>} */
const toggled = new Map();

/** @param {string} words */
export const quotation = (words) => h("blockquote", { class: "said" }, words);

/** @param {any} change */
function difference(change) {
  const all = filesIn(change.diff.replace(/\n[-+]$/gm, ""));
  const own = all.filter((file) => !isBookkeeping(file.path));
  const files = own.length ? own : all;
  const lines = files.flatMap((file) => file.lines).filter((line) => /^[-+]/.test(line));
  const count = (/** @type {string} */ sign) => lines.filter((line) => line[0] === sign).length;
  // What was only added is in the summary already. What was taken away is not, so that opens by itself.
  const isShort = !change.undone && count("-") > 0 && files.length + lines.length <= SHORT_DIFF_LINES;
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

/** An undo cannot be undone, so one that reaches many files asks first. @param {any} change @param {string[]} paths */
function undoing({ id, summary }, paths) {
  const label = { "aria-label": t(`Undo: ${summary}`, `撤销：${summary}`) };
  if (paths.length <= PATHS_SHOWN) return undoButton(id, label);
  const [title, confirm] = [t("Undo all of this?", "要全部撤销吗？"), t("Undo", "撤销")];
  const files = counted(paths.length, "file", "个文件");
  const body = [h("p", {}, summary), meta(t(`It touches ${files}.`, `涉及 ${files}。`))];
  const asking = () =>
    ask({ title, confirm, done: t("Undone", "已撤销"), danger: true }, body, () => send("POST", "undo", { id }));
  return button(confirm, asking, { "data-key": `undo:${id}`, ...label });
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
  return h(
    "li",
    { class: change.undone ? "change undone" : "change" },
    h("div", { class: "what" }, h("p", { class: "text" }, change.summary), about),
    change.undone ? undone : undoing(change, paths),
    change.quote && !change.summary.endsWith(change.quote) && quotation(change.quote),
    !isBrief && difference(change),
  );
}
