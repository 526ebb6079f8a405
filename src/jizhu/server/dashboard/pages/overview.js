import { actionButton } from "../actions.js";
import { address, get, send } from "../api.js";
import { changeRow } from "../changes.js";
import { calendar, gauge } from "../charts.js";
import { checkup, stillChecking } from "../checkup.js";
import { fill, h } from "../dom.js";
import { CHECKS, SEVERITIES, TIERS } from "../labels.js";
import { counted, moment, number, size, t } from "../language.js";
import { live } from "../live.js";
import { firstSteps } from "../steps.js";
import { badge, bar, card, empty, fileLink, meta, prose, warnings } from "../widgets.js";

const CHANGES_SHOWN = 4;

/** @param {import("../checkup.js").Checked} checked */
function findings({ findings, checking }) {
  /** @param {string} severity @param {string} noun @param {string} chinese */
  function tally(severity, noun, chinese) {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count ? [counted(count, noun, chinese)] : [];
  }
  const open = [...tally("error", "error", "个错误"), ...tally("warning", "warning", "个警告")];
  const calm = checking ? t("Checking…", "检查中…") : t("All is well", "一切正常");
  const tone = open.length ? findings[0].severity : checking ? "" : "good";
  const groups = Map.groupBy(findings, ({ check, severity }) => `${severity} ${check}`);
  const rows = [...groups.values()].map(([{ check, severity }, ...others]) =>
    h(
      "li",
      {},
      h("span", {}, CHECKS[check] ?? check, others.length > 0 && ` ×${number(others.length + 1)}`),
      badge(SEVERITIES[severity], severity),
    ),
  );
  const nothing = t("No contradictions, stale tasks or exposed secrets.", "没有矛盾、停滞的任务或明文密钥。");
  return [
    h("p", { class: `verdict ${tone}` }, open.join(t(", ", "，")) || calm),
    rows.length ? h("ul", { class: "pairs" }, rows) : !checking && meta(nothing),
    checking && stillChecking(),
  ];
}

/** @param {{changes: any[]}} found */
function latest({ changes }) {
  const next = t(
    "What is learned or changed appears here, with an Undo.",
    "学到或改动的内容会列在这里，并且可以撤销。",
  );
  const rows = changes.map((change) => changeRow(change, true));
  return rows.length ? h("ul", { class: "rows" }, rows) : empty(t("Nothing has changed yet", "还没有任何改动"), next);
}

/** @param {{hot: any[], hot_budget: number}} overview */
function hotBudget({ hot, hot_budget: budget }) {
  const used = hot.reduce((sum, file) => sum + file.tokens, 0);
  const caption = t(`of ${number(budget)} tokens`, `预算 ${number(budget)} token`);
  return [
    gauge(used, budget, caption),
    h(
      "ul",
      { class: "pairs" },
      hot.map((file) => h("li", {}, fileLink(file.path), number(file.tokens))),
    ),
    used > budget && meta(h("span", {}, prose(t("Run `jizhu slim` to make room.", "运行 `jizhu slim` 来精简。")))),
  ];
}

/** @param {string} name @param {string} state @param {string} tone @param {string[]} details */
const safeguard = (name, state, tone, ...details) =>
  h(
    "li",
    {},
    h("div", { class: "split" }, h("strong", {}, name), badge(state, tone)),
    details.map((detail) => meta(h("span", {}, prose(detail)))),
  );

/** @param {any} backup */
function backupRow(backup) {
  const name = t("Backup", "备份");
  if (!backup)
    return safeguard(
      name,
      t("Never", "从未备份"),
      "warning",
      t("A backup lets you restore any file.", "备份之后，任何文件都能恢复。"),
    );
  const cautions = [...new Set([backup.stopped ?? [], backup.warnings].flat())];
  if (backup.error) return safeguard(name, t("Failed", "失败"), "error", backup.error);
  const when = moment(backup.succeeded_at);
  if (backup.push_error)
    return safeguard(name, t("Push failed", "推送失败"), "error", when, backup.push_error, ...cautions);
  const sent = backup.kept_home.length ? t("Pushed in part", "部分已推送") : t("Pushed", "已推送");
  const whole = backup.pushed ? sent : t("On this machine", "仅在本机");
  const state = backup.left_out.length ? t("Incomplete", "不完整") : whole;
  return safeguard(name, state, cautions.length ? "warning" : backup.pushed ? "good" : "", when, ...cautions);
}

/** @param {import("../api.js").Written} written */
function backedUp({ result }) {
  const where = result.pushed
    ? t("Backed up and pushed", "已备份并推送")
    : t("Backed up on this machine", "已备份到本机");
  return [result.left_out.length ? t("Backed up in part", "只备份了一部分") : where, ...result.warnings];
}

/** @param {any} sync */
function syncRow(sync) {
  const name = t("Sync", "同步");
  if (!sync.hub)
    return safeguard(
      name,
      t("Not set up", "未设置"),
      "",
      t("For several machines: `jizhu sync setup URL`", "多台机器共用：`jizhu sync setup URL`"),
    );
  if (sync.error) return safeguard(name, t("Failed", "失败"), "error", sync.error);
  if (!sync.last_sync)
    return safeguard(name, t("Never", "从未同步"), "warning", t("Run `jizhu sync`.", "请运行 `jizhu sync`。"));
  const when = moment(sync.last_sync);
  const reasons = sync.held.map((/** @type {any} */ file) => file.reason);
  if (sync.clashes.length)
    return safeguard(name, counted(sync.clashes.length, "conflict", "处冲突"), "error", when, ...reasons);
  if (reasons.length) return safeguard(name, t("Incomplete", "不完整"), "error", when, ...reasons);
  const unsent = counted(sync.unsent.length, "file", "个文件");
  if (sync.unsent.length) return safeguard(name, t(`${unsent} to send`, `${unsent}待发送`), "info", when);
  return safeguard(name, t("Synced", "已同步"), "good", when);
}

/** @param {any} index */
function indexRow({ model, embedded, passages }) {
  const name = t("Search", "搜索");
  const all = counted(passages, "passage", "个段落");
  if (!model) return safeguard(name, t("Keywords only", "仅关键词"), "", all);
  if (embedded >= passages) return safeguard(name, t("Ready", "就绪"), "good", all);
  return safeguard(name, t("Embedding", "正在向量化"), "info", `${number(embedded)} / ${all}`);
}

/** @param {any[]} tiers */
function tierTable(tiers) {
  const order = Object.keys(TIERS);
  const largest = Math.max(1, ...tiers.map((tier) => tier.bytes));
  const rows = tiers
    .toSorted((a, b) => order.indexOf(a.tier) - order.indexOf(b.tier))
    .map(({ tier, files, passages, bytes }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, TIERS[tier]),
        h("td", { class: "share" }, bar(bytes / largest)),
        [size(bytes), number(files), number(passages)].map((text) => h("td", {}, text)),
      ),
    );
  const columns = [t("Size", "大小"), t("Files", "文件"), t("Passages", "段落")];
  const head = h(
    "tr",
    {},
    h("td"),
    h("td", { class: "share" }),
    columns.map((name) => h("th", { scope: "col" }, name)),
  );
  return h("table", { class: "tiers" }, h("thead", {}, head), h("tbody", {}, rows));
}

/** @param {{activity: any[], today: string}} overview */
function activity({ activity, today }) {
  const notes = activity.reduce((sum, day) => sum + day.notes, 0);
  const total = meta(t(`${counted(notes, "note", "")} in the past year`, `过去一年记了 ${number(notes)} 条`));
  return notes > 0 && card(t("Activity", "活跃度"), total, calendar(activity, today));
}

export function page() {
  const owner = h("div", { class: "region" });
  const health = card(
    t("Health", "健康状况"),
    h("a", { href: address("review") }, t("Review", "去审核")),
    checkup(findings, owner),
  );
  const changes = card(
    t("Latest changes", "最近的改动"),
    h("a", { href: address("changes") }, t("All changes", "全部改动")),
    live(() => get("changes", { limit: CHANGES_SHOWN }), latest, { owner }),
  );
  const backUp = () => send("POST", "dashboard/backups");
  const backUpNow = actionButton(t("Back up now", "立即备份"), "backup", backUp, backedUp, { class: "link" });

  /** @param {any} overview */
  function draw(overview) {
    const safeguards = [backupRow(overview.backup), syncRow(overview.sync), indexRow(overview.index)];
    const top = [firstSteps(overview, region.redraw), ...warnings(overview.index.warnings)];
    if (!overview.tiers.length) return top;
    return [
      top,
      h(
        "div",
        { class: "columns three" },
        health,
        card(t("Hot budget", "热记忆预算"), null, hotBudget(overview)),
        card(t("Upkeep", "维护"), backUpNow, h("ul", { class: "stack" }, safeguards)),
      ),
      changes,
      activity(overview),
      card(t("Tiers", "各层大小"), meta(overview.workspace), tierTable(overview.tiers)),
    ];
  }

  const region = live(() => get("dashboard/overview"), draw, { timed: true });
  return fill(owner, region);
}
