// Changes that the owner makes: each ends in what really happened, with its Undo, or in the reason why it failed.

import { send } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { refresh } from "./live.js";
import { button, form, notice, problem, prose, valuesOf } from "./widgets.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./api.js").Written} Written */
/** @typedef {string | ((written: Written) => string[])} Report What happened; any sentence after the first warns. */

const TOAST_MS = 10_000;
const MASK = "[redacted]";

export const toasts = h("div", { class: "toasts", "aria-live": "polite" });

const closer = () => button(t("Close", "关闭"), () => fill(toasts), { class: "quiet" });

/** One with warnings stays until it is closed. @param {Written} written @param {Report} report */
export function announce(written, report) {
  const [said, ...cautions] = typeof report === "string" ? [report] : report(written);
  const text = h(
    "div",
    { class: "grow" },
    h("p", {}, said),
    cautions.map((caution) => h("p", { class: "muted" }, prose(caution))),
  );
  const undoing = written.change && undoButton(written.change);
  const shown = notice(cautions.length ? "warning" : "good", text, undoing, cautions.length > 0 && closer());
  fill(toasts, shown);
  const leave = () => (shown.matches(":hover, :focus-within") ? setTimeout(leave, TOAST_MS) : shown.remove());
  if (!cautions.length) setTimeout(leave, TOAST_MS);
}

/** A warning, if the server masked part of what was typed. @param {string} typed @param {string} stored */
export function maskedWarning(typed, stored) {
  const warning = t(
    "A password or key in it now reads `[redacted]`. Keep such values with `jizhu secret set`.",
    "其中的密码或密钥已换成 `[redacted]`。这类内容请用 `jizhu secret set` 保存。",
  );
  return stored.split(MASK).length > typed.split(MASK).length ? [warning] : [];
}

/**
 * The control is deaf until the page shows the outcome.
 * @param {Element} control @param {() => Promise<Written>} write @param {Report} report
 */
export async function act(control, write, report) {
  control.toggleAttribute("data-acting", true);
  const [outcome] = await Promise.allSettled([write()]);
  if (outcome.status === "fulfilled") announce(outcome.value, report);
  else fill(toasts, problem(outcome.reason, closer()));
  await refresh();
  control.removeAttribute("data-acting");
  return outcome.status === "fulfilled";
}

/**
 * @param {string} label @param {string} key What it acts on.
 * @param {() => Promise<Written>} write @param {Report} report @param {import("./dom.js").Attributes} more
 */
export function actionButton(label, key, write, report, more = {}) {
  /** @type {HTMLElement} */
  const control = button(label, () => act(control, write, report), { "data-key": key, ...more });
  return control;
}

/** @param {string} id @param {import("./dom.js").Attributes} more */
export const undoButton = (id, more = {}) =>
  actionButton(t("Undo", "撤销"), `undo:${id}`, () => send("POST", "undo", { id }), t("Undone", "已撤销"), more);

/** @param {string} label @param {Child} content */
function modal(label, content) {
  const dialog = h("dialog", { "aria-label": label, onclose: () => dialog.remove() }, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {() => unknown} discard */
export function askToDiscard(discard) {
  const title = t("Discard what you typed?", "要放弃刚才输入的内容吗？");
  function confirmed() {
    dialog.close();
    discard();
  }
  const choices = h(
    "footer",
    {},
    button(t("Keep editing", "继续编辑"), () => dialog.close(), { autofocus: true }),
    button(t("Discard", "放弃"), confirmed, { class: "danger", "data-key": "discard" }),
  );
  const dialog = modal(title, h("div", { class: "stack question" }, h("h2", {}, title), choices));
}

/**
 * A form in a dialog. It stays open, with what was typed, if the change fails.
 * @param {{title: string, confirm: string, done: Report, danger?: boolean}} texts
 * @param {Child} body
 * @param {(values: Record<string, string>) => Promise<Written>} write
 */
export function ask({ title, confirm, done, danger }, body, write) {
  const failure = h("div");
  const submit = h("button", { class: danger ? "danger" : "primary", "data-key": "confirm" }, confirm);
  const cancel = button(t("Cancel", "取消"), leave, { autofocus: danger });

  /** @param {Record<string, string>} values */
  async function submitted(values) {
    submit.toggleAttribute("data-acting", true);
    const [outcome] = await Promise.allSettled([write(values)]);
    submit.removeAttribute("data-acting");
    if (outcome.status === "rejected") fill(failure, problem(outcome.reason));
    else {
      dialog.close();
      announce(outcome.value, done);
    }
    await refresh();
  }

  /** @param {Event} [event] */
  function leave(event) {
    event?.preventDefault();
    if (JSON.stringify(valuesOf(content)) === untouched) dialog.close();
    else askToDiscard(() => dialog.close());
  }

  const content = form(
    { class: "stack" },
    submitted,
    h("h2", {}, title),
    body,
    failure,
    h("footer", {}, cancel, submit),
  );
  const untouched = JSON.stringify(valuesOf(content));
  const dialog = modal(title, content);
  // A browser lets a page refuse `cancel` only once in a row, so the key itself is taken.
  dialog.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && leave(event));
  dialog.addEventListener("cancel", leave);
}
