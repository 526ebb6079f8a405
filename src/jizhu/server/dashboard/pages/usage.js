import { actionButton } from "../actions.js";
import { address, get, send } from "../api.js";
import { stackedDays } from "../charts.js";
import { h } from "../dom.js";
import { counted, day, t } from "../language.js";
import { live } from "../live.js";
import { unmarked } from "../markdown.js";
import { badge, card, empty, meta, pager, tabs, warnings } from "../widgets.js";

const PERIODS = { 7: t("7 days", "7 天"), 30: t("30 days", "30 天"), 90: t("90 days", "90 天") };
const COLOURED = 5;
const ROWS_AT_FIRST = 8;

/** @param {number[]} counts */
const uses = (counts) =>
  counted(
    counts.reduce((sum, count) => sum + count, 0),
    "use",
    "次",
  );

/** @param {{days: string[], totals: number[], most_used: any[]}} report */
function mostUsed({ days, totals, most_used: notes }) {
  const title = t("Most used", "最常用的记忆");
  if (!notes.length) {
    const next = t(
      "A note is counted each time the agent finds it or is given it. Your own searches here are not.",
      "智能体每找到或收到一条记忆，就计一次。你在这里的搜索不计入。",
    );
    return card(title, null, empty(t("Nothing was recalled in this period", "这段时间没有使用记录"), next));
  }
  const legend = notes.map((note, rank) =>
    h(
      "li",
      {},
      h("span", { class: `swatch series-${rank < COLOURED ? rank : "rest"}` }),
      h("a", { class: "grow", href: address("files", { path: note.path, line: note.line }) }, unmarked(note.text)),
      meta(uses(note.counts)),
    ),
  );
  const rest = totals.map((total, at) => notes.reduce((left, note) => left - note.counts[at], total));
  const others = h(
    "li",
    {},
    h("span", { class: "swatch series-rest" }),
    h("span", { class: "grow" }, t("Others", "其他")),
    meta(uses(rest)),
  );
  return card(
    title,
    meta(uses(totals)),
    stackedDays(days, totals, notes.slice(0, COLOURED)),
    h("ol", { class: "legend" }, legend, rest.some(Boolean) && others),
  );
}

/** @param {any} entry @param {string} today */
function fadingRow(entry, today) {
  const warm = () => send("POST", `kb/${encodeURIComponent(entry.id)}/keep`, {});
  const state =
    entry.cold_on > today
      ? badge(t(`Cold on ${day(entry.cold_on)}`, `${day(entry.cold_on)}变冷`), "warning")
      : badge(t("Cold", "已变冷"), "info");
  const last = entry.last_used
    ? t(`Last used ${day(entry.last_used)}`, `上次使用：${day(entry.last_used)}`)
    : t("Never used", "从未用过");
  return h(
    "li",
    {},
    h("div", { class: "grow" }, entry.text, meta(state, last)),
    actionButton(t("Keep warm", "保持活跃"), entry.id, warm, t("It is warm again", "已保持活跃")),
  );
}

/** @param {any} asked */
const questionRow = (asked) =>
  h(
    "li",
    {},
    h(
      "div",
      { class: "grow" },
      h("a", { class: "text", href: address("search", { q: asked.question }) }, asked.question),
      meta(day(asked.day), asked.count > 1 && t(`Asked ${asked.count} times`, `问过 ${asked.count} 次`)),
    ),
    actionButton(
      t("Dismiss", "忽略"),
      `question:${asked.question}`,
      () => send("POST", "dashboard/questions/dismiss", { question: asked.question }),
      t("Dismissed", "已忽略"),
      { class: "quiet", "aria-label": t(`Dismiss: ${asked.question}`, `忽略：${asked.question}`) },
    ),
  );

/** @param {URLSearchParams} asked */
export function page(asked) {
  const [days, paged] = [asked.get("days") ?? "30", pager()];
  /** @param {any} report */
  function draw(report) {
    const noneFading = empty(
      t("Nothing goes cold this week", "本周没有条目会变冷"),
      t(
        "An entry that goes unused for long is listed last, but is still searched.",
        "很久没用的条目会排到最后，但仍然搜得到。",
      ),
    );
    const noneMissed = empty(
      t("No question went unanswered", "没有答不上的问题"),
      t(
        "Questions that find no record appear here, until you fill the gap.",
        "找不到记录的问题会列在这里，方便你补上。",
      ),
    );
    const fading = report.going_cold.length
      ? paged(report.going_cold, (entry) => fadingRow(entry, report.days.at(-1)), "cold", ROWS_AT_FIRST)
      : !report.warnings.length && noneFading;
    const missed = report.unanswered.length
      ? paged(report.unanswered, questionRow, "missed", ROWS_AT_FIRST)
      : noneMissed;
    return [
      mostUsed(report),
      h(
        "div",
        { class: "columns two" },
        card(t("Going cold", "即将变冷"), null, warnings(report.warnings), fading),
        card(t("Asked, but no record", "问过，但没有记录"), null, missed),
      ),
    ];
  }
  return [
    tabs(PERIODS, days, (period) => address("usage", { days: period })),
    live(() => get("usage", { days }), draw, { timed: true }),
  ];
}
