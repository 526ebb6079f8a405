import { address, get } from "../api.js";
import { fill, h } from "../dom.js";
import { hitRow } from "../hits.js";
import { KINDS } from "../labels.js";
import { counted, t } from "../language.js";
import { live } from "../live.js";
import { keep, kept } from "../visit.js";
import { button, card, empty, field, form, meta, notice, select, warnings } from "../widgets.js";

const STEP = 10;
const MOST = 500;
const SUGGESTED = 200;
const FILTERS = ["kind", "project", "entity", "since", "until"];

/** @param {URLSearchParams} asked */
function searchForm(asked) {
  /** @param {string} name */
  const input = (name, type = "text") =>
    h("input", { name, type, value: asked.get(name), id: `search-${name}`, list: type === "text" && `known-${name}` });
  const [projects, names] = ["project", "entity"].map((name) => h("datalist", { id: `known-${name}` }));
  /** @param {string[]} values */
  const options = (values) => values.slice(0, SUGGESTED).map((value) => h("option", { value }));
  async function suggest() {
    const known = await get("dashboard/names").catch(() => ({ names: [], projects: [] }));
    fill(projects, options(known.projects));
    fill(names, options(known.names));
  }
  const label = t("Search the memory", "搜索记忆");
  const placeholder = t("A few words, or a whole question", "几个词，或者一整句问题");
  const words = h("input", {
    name: "q",
    id: "search-q",
    type: "search",
    value: asked.get("q"),
    "data-focus": true,
    "aria-label": label,
    placeholder,
  });
  const filters = h(
    "details",
    { open: FILTERS.some((name) => asked.get(name)), ontoggle: suggest },
    h("summary", {}, t("Filters", "筛选")),
    h(
      "div",
      { class: "fields" },
      field(t("Kind", "类型"), select("kind", { "": t("Any", "全部"), ...KINDS }, asked.get("kind"))),
      field(t("Project", "项目"), input("project")),
      field(t("About", "关于"), input("entity")),
      field(t("From", "从"), input("since", "date")),
      field(t("To", "到"), input("until", "date")),
    ),
    projects,
    names,
  );
  /** @param {Record<string, string>} values */
  const go = (values) => location.assign(address("search", values));
  const submit = h("button", { class: "primary", id: "search-go" }, t("Search", "搜索"));
  return form({ role: "search", class: "stack" }, go, h("div", { class: "toolbar large" }, words, submit), filters);
}

/** @param {URLSearchParams} asked */
function results(asked) {
  const query = Object.fromEntries(["q", ...FILTERS].map((name) => [name, asked.get(name)]));
  let limit = kept("limit") ?? STEP;

  function more() {
    limit = Math.min(2 * limit, MOST);
    keep("limit", limit);
    region.reload();
  }

  /** @param {{recall: any, marks: string[], undated: any[]}} found */
  function draw({ recall, marks, undated }) {
    /** @type {any[]} */
    const hits = recall.hits;
    const scale = Math.max(1, ...[...hits, ...undated].flatMap((hit) => Object.values(hit.explain ?? {}).map(Number)));
    /** @param {any[]} some */
    const rows = (some) =>
      h(
        "ul",
        { class: "rows" },
        some.map((hit) => hitRow(hit, marks, scale)),
      );
    const why = t("The date filter cannot place these.", "日期筛选对这些笔记不起作用。");
    const dateless = undated.length > 0 && card(t("Notes without a date", "没有日期的笔记"), meta(why), rows(undated));
    if (!hits.length && dateless) {
      const none = t("No dated note matches in this period.", "这段时间内没有符合的、带日期的笔记。");
      return [warnings(recall.warnings), notice("info", h("p", {}, none)), dateless];
    }
    if (!hits.length) {
      const next = t(
        "Try other words or fewer filters. If the agent should know this, tell it, or run `jizhu remember`.",
        "换个说法或减少筛选条件。如果它应该知道这件事，直接告诉它，或运行 `jizhu remember`。",
      );
      return [warnings(recall.warnings), h("div", { class: "card" }, empty(t("No record", "没有记录"), next))];
    }
    const missing = recall.missing.join(t(", ", "、"));
    const weak = t("These are near the topic, but may not answer it.", "这些内容与话题相近，但未必是答案。");
    return [
      warnings(recall.warnings),
      recall.verdict === "weak" && notice("info", h("p", {}, weak)),
      card(
        counted(hits.length, "result", "条结果"),
        missing && meta(t(`In no note: ${missing}`, `没有笔记提到：${missing}`)),
        rows(hits),
        hits.length >= limit &&
          limit < MOST &&
          button(t("Show more", "显示更多"), more, { class: "more", "data-key": "more" }),
      ),
      dateless,
    ];
  }

  const region = live(() => get("dashboard/search", { ...query, limit }), draw, {
    isUnfinished: ({ recall }) => recall.degraded,
  });
  return region;
}

/** @param {URLSearchParams} asked */
export function page(asked) {
  const hint = t(
    "Chinese and English find each other, and dates such as “last Tuesday” are understood. Press `/` on any page to come here.",
    "中英文可以互相搜到，也看得懂“上周二”这样的日期。在任何页面按 `/` 都能回到这里。",
  );
  return [
    searchForm(asked),
    ["q", ...FILTERS].some((name) => asked.get(name))
      ? results(asked)
      : empty(t("Ask as you would ask the agent", "像问智能体那样提问"), hint),
  ];
}
