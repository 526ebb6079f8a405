// Editing a file that others write to. A draft survives leaving the page, and a clash loses neither side.

import { announce, askToDiscard, maskedWarning } from "./actions.js";
import { call, Failure, get, send } from "./api.js";
import { diff } from "./diff.js";
import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { live } from "./live.js";
import { button, meta, notice, problem, prose } from "./widgets.js";

/** @typedef {{base: string, version: string | null, text: string}} Draft */

const DRAFT = "jizhu.draft:";

/** @type {Record<string, string>} */
const LOCKS = {
  accounts: t(
    "This file holds secrets. Change them with `jizhu secret`.",
    "这个文件保存密钥，请用 `jizhu secret` 修改。",
  ),
  extra: t("This file is from `extra_paths`, which jizhu only reads.", "这个文件来自 `extra_paths`，jizhu 只读不写。"),
  size: t("This file is over 1 MB. Change it in a text editor.", "这个文件超过 1 MB，请用文本编辑器修改。"),
};

/** @param {string} path */
export const hasDraft = (path) => sessionStorage.getItem(DRAFT + path) !== null;

addEventListener("beforeunload", (event) => {
  if (Object.keys(sessionStorage).some((key) => key.startsWith(DRAFT))) event.preventDefault();
});

/** @param {any} merge */
function mergeNotice(merge) {
  const removed = t(
    "The file was removed. Saving makes it again from your text.",
    "文件已被删除。保存会用你的内容重新创建它。",
  );
  const joined = t(
    "Nothing was saved yet. Their changes, shown here, are now in your text below. Look it over and save again.",
    "还没有保存。对方的改动如下，已合并进下面的文本，请检查后再次保存。",
  );
  const clashed = t(
    "Where you both changed the same lines, both wordings stand, theirs first. Delete the one you do not want.",
    "你们改了同一处的地方，两种写法都保留着（对方的在前），请删掉不要的那个。",
  );
  const title = h("strong", {}, t("This file changed while you were editing", "你编辑的时候，这个文件被改过了"));
  const body = merge.version
    ? [h("p", {}, joined), diff(merge.diff), merge.clashes > 0 && h("p", {}, clashed)]
    : h("p", {}, removed);
  return h("div", { class: "notice warning", role: "alert" }, title, body);
}

/** @param {HTMLTextAreaElement} area @param {number} line */
function goToLine(area, line) {
  const text = area.value;
  const before = text
    .split("\n")
    .slice(0, Math.max(line - 1, 0))
    .join("\n");
  // The height of the text above the line, however it wraps.
  area.value = before;
  const top = area.scrollHeight - area.clientHeight;
  area.value = text;
  area.selectionStart = area.selectionEnd = before ? before.length + 1 : 0;
  area.focus({ preventScroll: true });
  area.scrollTop = top && top + area.clientHeight / 2;
}

/** @param {string} path @param {number} line */
export function editor(path, line) {
  /** @type {Draft} */
  let draft = JSON.parse(sessionStorage.getItem(DRAFT + path) ?? "null") ?? { base: "", version: null, text: "" };
  let isSaving = false;
  const area = h(
    "textarea",
    { class: "source", "aria-label": path, spellcheck: "false", oninput: typed, onkeydown: shortcut },
    draft.text,
  );
  const [news, state] = [h("div"), meta()];
  const save = button(t("Save", "保存"), store, { class: "primary" });
  const discard = button(t("Discard changes", "放弃修改"), () => askToDiscard(revert));
  const controls = h(
    "div",
    { class: "stack", hidden: !hasDraft(path) },
    area,
    h("div", { class: "toolbar" }, save, discard, state),
  );
  const isChanged = () => draft.text !== draft.base;

  /** @param {Draft} next */
  function take(next) {
    draft = next;
    if (area.value !== next.text) area.value = next.text;
    save.disabled = discard.disabled = !isChanged();
    fill(state, isChanged() ? t("Not saved yet", "尚未保存") : t("No changes", "没有改动"));
    if (isChanged()) sessionStorage.setItem(DRAFT + path, JSON.stringify(draft));
    else sessionStorage.removeItem(DRAFT + path);
  }

  function typed() {
    take({ ...draft, text: area.value });
  }

  /** @param {KeyboardEvent} event */
  function shortcut(event) {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    store();
  }

  async function revert() {
    take({ ...draft, text: draft.base });
    fill(news);
    await watcher.reload();
    watcher.redraw();
  }

  async function write() {
    const { base, version, text } = draft;
    try {
      const written = await send("PUT", "dashboard/file", { path, text, version });
      const file = written.result;
      take({ base: file.text, version: file.version, text: area.value === text ? file.text : area.value });
      fill(news);
      announce(written, () => [t("Saved", "已保存"), ...maskedWarning(text, file.text)]);
    } catch (error) {
      if (!(error instanceof Failure && error.code === "conflict")) throw error;
      const merge = await call("POST", "dashboard/merge", { path, base, text: area.value });
      take({ base: merge.base, version: merge.version, text: merge.text });
      fill(news, mergeNotice(merge));
    }
  }

  async function store() {
    if (isSaving || !isChanged()) return;
    isSaving = true;
    await write().catch((error) => fill(news, problem(error)));
    isSaving = false;
    news.scrollIntoView({ block: "nearest" });
    await watcher.reload();
    watcher.redraw();
  }

  /** @param {any} file */
  function follow(file) {
    if (file.locked) return notice("info", h("p", {}, prose(LOCKS[file.locked])));
    if (!isChanged() && !isSaving) take({ base: file.text, version: file.version, text: file.text });
    if (controls.hidden) {
      controls.hidden = false;
      goToLine(area, line);
    }
    const meanwhile = t(
      "Someone else has changed this file. Saving will show you what, and keep both.",
      "这个文件刚被别处改过。保存时会显示差异，两边的改动都会保留。",
    );
    return file.version !== draft.version && !isSaving && notice("info", h("p", {}, meanwhile));
  }

  take(draft);
  const watcher = live(() => get("dashboard/file", { path }), follow);
  return [watcher, news, controls];
}
