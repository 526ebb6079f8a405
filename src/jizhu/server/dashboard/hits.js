import { address } from "./api.js";
import { h } from "./dom.js";
import { KINDS } from "./labels.js";
import { day, t } from "./language.js";
import { highlighted } from "./markdown.js";
import { badge, bar, meta } from "./widgets.js";

/** @type {Record<string, string>} */
const REASONS = {
  keywords: t("Words", "关键词"),
  meaning: t("Meaning", "语义"),
  context: t("Nearby lines", "上下文"),
  date: t("Date", "日期"),
  form: t("Likely answer", "像答案"),
  newer: t("Newer", "较新"),
  reading: t("Close reading", "细读"),
  repeat: t("Repeat", "重复"),
  part: t("Sub-question", "子问题"),
  source: t("Source", "来源"),
};

/** @param {Record<string, number>} parts @param {number} scale */
function reasons(parts, scale) {
  const shown = Object.entries(parts).filter(([, score]) => Math.abs(score) >= 0.05);
  const rows = shown.map(([name, score]) =>
    h(
      "li",
      {},
      h("span", {}, REASONS[name] ?? name),
      bar(Math.abs(score) / scale, score < 0 ? "warning" : ""),
      h("span", {}, score.toFixed(1)),
    ),
  );
  return h("ul", { class: "reasons", "aria-label": t("Why it ranked here", "排在这里的原因") }, rows);
}

/** @param {any} hit @param {string[]} marks @param {number} scale The score that fills a bar. */
export function hitRow(hit, marks = [], scale = 1) {
  const isOld = hit.status === "superseded";
  const versions = address("knowledge", { view: "versions", ref: hit.id });
  // A note that has left its file lives on in the ledger, which reads better as a timeline.
  const href = hit.path.endsWith(".jsonl") ? versions : address("files", { path: hit.path, line: hit.start_line });
  const ended = hit.until
    ? t(`Old version, ended ${day(hit.until)}`, `旧版本，${day(hit.until)}失效`)
    : t("Old version", "旧版本");
  const history = h("a", { href: versions }, t("Its versions", "查看各版本"));
  const about = meta(
    isOld && badge(ended, "warning"),
    !isOld && hit.until && badge(t(`Until ${day(hit.until)}`, `到 ${day(hit.until)}为止`), "info"),
    hit.speaker && hit.speaker !== "owner"
      ? badge(t("The agent's reply", "智能体的回复"))
      : hit.kind !== "note" && KINDS[hit.kind] && badge(KINDS[hit.kind]),
    h("span", { class: "path" }, `${hit.path}:${hit.start_line}`),
    hit.date && day(hit.date),
    hit.heading.split(" > ").at(-1),
    isOld && history,
  );
  const text = h("a", { class: "text", href, "data-key": `${hit.path}:${hit.id}` }, highlighted(hit.text, marks));
  return h(
    "li",
    { class: isOld ? "hit old" : "hit" },
    h("div", { class: "grow" }, text, about),
    hit.explain && reasons(hit.explain, scale),
  );
}
