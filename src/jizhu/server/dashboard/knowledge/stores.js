// The knowledge base and the snippets.

import { ask } from "../actions.js";
import { call, get } from "../api.js";
import { h } from "../dom.js";
import { counted, day, t } from "../language.js";
import { live } from "../live.js";
import { badge, button, empty, field, form, meta, pager } from "../widgets.js";

const SAVING = { confirm: t("Save", "保存"), done: t("Saved", "已保存") };

/** @param {string} name @param {string} route @param {() => void} edit */
function controls(name, route, edit) {
  const texts = {
    title: t("Remove this?", "确定删除吗？"),
    confirm: t("Remove", "删除"),
    done: t("Removed", "已删除"),
    danger: true,
  };
  const remove = () => ask(texts, h("p", {}, name), () => call("DELETE", route));
  return h(
    "div",
    { class: "toolbar" },
    button(t("Edit", "编辑"), edit, {
      class: "quiet",
      "data-key": route,
      "aria-label": t(`Edit ${name}`, `编辑 ${name}`),
    }),
    button(texts.confirm, remove, { class: "quiet", "aria-label": `${texts.confirm} ${name}` }),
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
  ask({ title: entry ? entry.id : t("New entry", "新条目"), ...SAVING }, body, async (values) => {
    // Only what was changed here, so that another writer's change to a different field stands.
    const changed = Object.entries(values).filter(([name, value]) => value !== (before[name] ?? "").trim());
    const fields = Object.fromEntries(
      changed.map(([name, value]) => [name, name === "tags" ? value.split(/[,，、]/) : value]),
    );
    if (!entry) await call("POST", "kb", fields);
    else if (changed.length) await call("PUT", `kb/${encodeURIComponent(entry.id)}`, fields);
  });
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
    controls(entry.title, `kb/${encodeURIComponent(entry.id)}`, () => editEntry(entry)),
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
  const body = [
    !snippet && field(t("Name", "名称"), h("input", { name: "key", required: true })),
    field(t("Value", "内容"), h("textarea", { name: "value", rows: 5, required: true, class: "mono" }, snippet?.value)),
  ];
  ask({ title: snippet?.key ?? t("New snippet", "新片段"), ...SAVING }, body, ({ key, value }) =>
    call("PUT", `snippets/${encodeURIComponent(snippet?.key ?? key)}`, { value }),
  );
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
      controls(snippet.key, `snippets/${encodeURIComponent(snippet.key)}`, () => editSnippet(snippet)),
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
