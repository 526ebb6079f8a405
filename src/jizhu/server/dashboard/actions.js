// Changes that the owner makes: each ends in a short confirmation or in the reason why it failed.

import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { refresh } from "./live.js";
import { button, form, notice, problem } from "./widgets.js";

/** @typedef {import("./dom.js").Child} Child */

const TOAST_MS = 6000;

export const toasts = h("div", { class: "toasts", "aria-live": "polite" });

/** @param {string} text @param {Child} [action] */
export function toast(text, action) {
  const shown = notice("good", h("p", {}, text), action);
  fill(toasts, shown);
  setTimeout(() => shown.remove(), TOAST_MS);
}

/** @param {() => Promise<unknown>} change @param {string} done @param {() => unknown} [undo] */
export async function act(change, done, undo) {
  const [result] = await Promise.allSettled([change()]);
  if (result.status === "fulfilled") toast(done, undo && button(t("Undo", "撤销"), undo));
  else
    fill(
      toasts,
      problem(
        result.reason,
        button(t("Close", "关闭"), () => fill(toasts)),
      ),
    );
  await refresh();
  return result.status === "fulfilled";
}

/**
 * A form in a dialog. It stays open, with what was typed, if the change fails.
 * @param {{title: string, confirm: string, done: string, danger?: boolean}} texts
 * @param {Child} body
 * @param {(values: Record<string, string>) => Promise<unknown>} change
 */
export function ask({ title, confirm, done, danger }, body, change) {
  const failure = h("div");
  const submit = h("button", { class: danger ? "danger" : "primary" }, confirm);
  const cancel = button(t("Cancel", "取消"), () => dialog.close(), { autofocus: danger });

  /** @param {Record<string, string>} values */
  async function send(values) {
    submit.disabled = true;
    const [result] = await Promise.allSettled([change(values)]);
    submit.disabled = false;
    if (result.status === "rejected") return fill(failure, problem(result.reason));
    dialog.close();
    toast(done);
    return refresh();
  }

  const heading = h("h2", { id: "dialog-title" }, title);
  const content = form({ class: "stack" }, send, heading, body, failure, h("footer", {}, cancel, submit));
  const dialog = h("dialog", { "aria-labelledby": heading.id, onclose: () => dialog.remove() }, content);
  document.body.append(dialog);
  dialog.showModal();
}
