// The knowledge base and the snippets.

import { ask, maskedWarning } from "../actions.js";
import { Failure, get, send } from "../api.js";
import { h } from "../dom.js";
import { counted, day, t } from "../language.js";
import { live } from "../live.js";
import { badge, button, empty, field, form, meta, pager } from "../widgets.js";

const SAVE = t("Save", "保存");
const ENTRY_FIELDS = ["title", "content", "project", "category", "tags"];

/** @param {Record<string, any>} whole @param {string[]} names */
const pick = (whole, names) => Object.fromEntries(names.map((name) => [name, whole[name]]));

/** @param {unknown} error */
const isClash = (error) => error instanceof Failure && error.code === "conflict";

/** @param {string} theirs */
const changedMeanwhile = (theirs) =>
  new Failure(
    "conflict",
    t(
      "It was changed while you were editing, and now reads as below. Save again to put your text in its place.",
      "你编辑的时候它被改过了，现在的内容如下。再次保存会用你的内容取代它。",
    ),
    h("pre", {}, theirs),
  );

/** @param {import("../api.js").Written} written @param {string} typed @param {string} stored */
const saved = ({ change }, typed, stored) => [
  change ? t("Saved", "已保存") : t("Nothing to change", "没有改动"),
  ...maskedWarning(typed, stored),
];

/** @param {string} name @param {string} route @param {object} was @param {() => void} edit */
function controls(name, route, was, edit) {
  const texts = {
    title: t("Remove this?", "确定删除吗？"),
    confirm: t("Remove", "删除"),
    done: t("Removed", "已删除"),
    danger: true,
  };
  const remove = () => ask(texts, h("p", {}, name), () => send("DELETE", route, { was }));
  return h(
    "div",
    { class: "toolbar" },
    button(t("Edit", "编辑"), edit, {
      class: "quiet",
      "data-key": route,
      "aria-label": t(`Edit ${name}`, `编辑 ${name}`),
    }),
    button(texts.confirm, remove, {
      class: "quiet",
      "data-key": `remove:${route}`,
      "aria-label": `${texts.confirm} ${name}`,
    }),
  );
}

/** @param {any} [entry] */
function editEntry(entry) {
  /** @type {Record<string, string>} */
  const before = { ...entry, tags: entry?.tags.join(", ") };
  /** @param {string} name */
  const input = (name) => h("input", { name, value: before[name], required: name === "title" });
  const body = [
    field(t("Title", "标题"), input("title")),
    field(t("Content", "内容"), h("textarea", { name: "content", rows: 7, required: true }, before.content)),
    h(
      "div",
      { class: "fields" },
      field(t("Project", "项目"), input("project")),
      field(t("Category", "分类"), input("category")),
      field(t("Tags, with commas", "标签，用逗号分隔"), input("tags")),
    ),
  ];
  let [seen, typed] = [entry, ""];
  /** @param {Record<string, string>} values */
  async function write(values) {
    typed = Object.values(values).join("\n");
    // Only what was changed here, so that another writer's change to a different field stands.
    const names = ENTRY_FIELDS.filter((name) => values[name] !== (before[name] ?? "").trim());
    const fields = pick({ ...values, tags: values.tags.split(/[,，、]/) }, names);
    if (!entry) return send("POST", "kb", fields);
    if (!names.length) return { result: entry, change: null };
    try {
      return await send("PUT", `kb/${encodeURIComponent(entry.id)}`, { ...fields, was: pick(seen, names) });
    } catch (error) {
      const now = isClash(error) && (await get("kb")).entries.find((/** @type {any} */ each) => each.id === entry.id);
      if (!now) throw error;
      seen = now;
      throw changedMeanwhile(names.map((name) => now[name]).join("\n"));
    }
  }
  /** @param {import("../api.js").Written} written */
  const done = (written) => saved(written, typed, Object.values(pick(written.result, ENTRY_FIELDS)).join("\n"));
  ask({ title: entry ? t("Edit the entry", "编辑条目") : t("New entry", "新条目"), confirm: SAVE, done }, body, write);
}

/** @param {any} entry */
function entryRow(entry) {
  const written = entry.updated ?? entry.created;
  const about = meta(
    entry.cold && badge(t("Cold", "已变冷"), "info"),
    entry.project && badge(entry.project),
    entry.category && badge(entry.category),
    entry.tags.map((/** @type {string} */ tag) => `#${tag}`),
    h("span", { class: "path" }, entry.id),
    written && day(written),
  );
  const text = h(
    "div",
    { class: "grow" },
    h("strong", {}, entry.title),
    h("p", { class: "text" }, entry.content),
    about,
  );
  return h(
    "li",
    {},
    text,
    controls(entry.title, `kb/${encodeURIComponent(entry.id)}`, pick(entry, ENTRY_FIELDS), () => editEntry(entry)),
  );
}

/** @param {string} words @param {string[]} texts */
const holds = (words, texts) => texts.join("\n").toLowerCase().includes(words.trim().toLowerCase());

export function entries() {
  const paged = pager();
  const label = t("Filter, or Enter to search", "筛选，或按回车搜索");
  const filter = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    oninput: () => region.redraw(),
  });
  let searched = "";

  async function load() {
    const q = searched;
    const [all, found] = await Promise.all([get("kb"), q && get("dashboard/search", { q, kind: "knowledge" })]);
    return { all: all.entries, q, ids: found ? found.recall.hits.map((/** @type {any} */ hit) => hit.id) : [] };
  }

  /** @param {{all: any[], q: string, ids: string[]}} found */
  function draw({ all, q, ids }) {
    if (!all.length) {
      const next = t(
        "Keep lessons and how-tos here, and every node can use them. Add one above, or with `jizhu kb add`.",
        "把踩过的坑和做法记在这里，所有节点都能用。点上面的按钮，或运行 `jizhu kb add`。",
      );
      return empty(t("No entries yet", "还没有条目"), next);
    }
    const related = q === filter.value.trim() ? ids.flatMap((id) => all.filter((entry) => entry.id === id)) : [];
    const literal = all.filter((e) =>
      holds(filter.value, [e.id, e.title, e.content, e.project, e.category, ...e.tags]),
    );
    const shown = [...new Set([...related, ...literal.reverse().sort((a, b) => a.cold - b.cold)])];
    if (!shown.length)
      return empty(
        t("No entry matches", "没有符合的条目"),
        t("Try other words, or press Enter to search by meaning.", "换个词，或按回车按语义搜索。"),
      );
    return [meta(counted(shown.length, "entry", "条")), paged(shown, entryRow, filter.value)];
  }

  function search() {
    searched = filter.value.trim();
    region.reload();
  }

  const region = live(load, draw);
  const add = button(t("New entry", "新条目"), () => editEntry(), { class: "primary" });
  return h("section", { class: "card" }, form({ class: "toolbar" }, search, filter, add), region);
}

/** @param {any} [snippet] */
function editSnippet(snippet) {
  const area = h(
    "textarea",
    { name: "value", rows: 5, required: true, class: "mono", "data-exact": true },
    snippet?.value,
  );
  const body = [
    !snippet && field(t("Name", "名称"), h("input", { name: "key", required: true })),
    field(t("Value", "内容"), area),
  ];
  let seen = snippet?.value ?? null;
  /** @param {Record<string, string>} values */
  async function write({ key = snippet.key, value }) {
    try {
      return await send("PUT", `snippets/${encodeURIComponent(key)}`, { value, was: { value: seen } });
    } catch (error) {
      if (!isClash(error)) throw error;
      const now = (await get("snippets")).snippets.find((/** @type {any} */ each) => each.key === key);
      const taken = t(
        "A snippet has this name already. Choose another, or edit that one.",
        "已经有同名的片段了。请换个名称，或者去编辑原来那个。",
      );
      if (!snippet) throw new Failure("conflict", taken, now && h("pre", {}, now.value));
      seen = now?.value ?? null;
      throw changedMeanwhile(now?.value ?? t("(removed)", "（已删除）"));
    }
  }
  /** @param {import("../api.js").Written} written */
  const done = (written) => saved(written, area.value, written.result.value);
  ask({ title: snippet?.key ?? t("New snippet", "新片段"), confirm: SAVE, done }, body, write);
}

export function snippets() {
  const paged = pager();
  const label = t("Filter", "筛选");
  const filter = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    oninput: () => region.redraw(),
  });
  /** @param {any} snippet */
  const row = (snippet) =>
    h(
      "li",
      {},
      h("div", { class: "grow" }, h("strong", {}, snippet.key), h("pre", {}, snippet.value)),
      controls(snippet.key, `snippets/${encodeURIComponent(snippet.key)}`, { value: snippet.value }, () =>
        editSnippet(snippet),
      ),
    );
  /** @param {{snippets: any[]}} found */
  function draw(found) {
    const shown = found.snippets.filter(({ key, value }) => holds(filter.value, [key, value]));
    const title = found.snippets.length
      ? t("No snippet matches", "没有符合的片段")
      : t("No snippets yet", "还没有片段");
    return shown.length
      ? paged(shown, row)
      : empty(
          title,
          t(
            "A snippet is a command, address or template that must stay exact. Add one above.",
            "片段是必须一字不差的命令、地址或模板。点上面的按钮添加。",
          ),
        );
  }
  const region = live(() => get("snippets"), draw);
  const add = button(t("New snippet", "新片段"), () => editSnippet(), { class: "primary" });
  return h("section", { class: "card" }, h("div", { class: "toolbar" }, filter, add), region);
}
