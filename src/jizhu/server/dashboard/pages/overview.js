import { act } from "../actions.js";
import { address, call, get } from "../api.js";
import { calendar, gauge } from "../charts.js";
import { h } from "../dom.js";
import { CHECKS, SEVERITIES, TIERS } from "../labels.js";
import { counted, moment, number, size, t } from "../language.js";
import { live } from "../live.js";
import { badge, bar, button, card, empty, fileLink, meta, notice, prose, warnings } from "../widgets.js";

/** @param {{findings: any[]}} health */
function findings({ findings }) {
  const open = findings.filter((finding) => finding.severity !== "info");
  const worst = open[0]?.severity ?? "good";
  const verdict = open.length
    ? t(`${number(open.length)} to look at`, `${number(open.length)} 项待处理`)
    : t("All is well", "一切正常");
  /** @param {string} check */
  function times(check) {
    const count = open.filter((finding) => finding.check === check).length;
    return count > 1 && ` ×${number(count)}`;
  }
  const rows = open
    .filter(({ check }, at) => open.findIndex((other) => other.check === check) === at)
    .slice(0, 4)
    .map(({ check, severity }) =>
      h("li", {}, [CHECKS[check]?.[0] ?? check, times(check)], badge(SEVERITIES[severity], severity)),
    );
  const calm = t("No contradictions, stale tasks or exposed secrets.", "没有矛盾、停滞的任务或明文密钥。");
  return [h("p", { class: `verdict ${worst}` }, verdict), rows.length ? h("ul", { class: "pairs" }, rows) : meta(calm)];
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

/** @param {string} name @param {string} state @param {string} tone @param {string} detail */
const safeguard = (name, state, tone, detail) =>
  h(
    "li",
    {},
    h("div", { class: "split" }, h("strong", {}, name), badge(state, tone)),
    meta(h("span", {}, prose(detail))),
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
  const error = backup.error ?? backup.push_error;
  if (error) return safeguard(name, t("Failed", "失败"), "error", error);
  return safeguard(
    name,
    backup.pushed_at ? t("Pushed", "已推送") : t("On this machine", "仅在本机"),
    "good",
    moment(backup.succeeded_at),
  );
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
  const clashes = sync.clashes.length;
  return safeguard(
    name,
    clashes ? counted(clashes, "conflict", "处冲突") : t("Synced", "已同步"),
    clashes ? "warning" : "good",
    moment(sync.last_sync),
  );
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
  if (!tiers.length)
    return empty(
      t("No files yet", "还没有文件"),
      t("Each tier appears here with its first file.", "每一层有了文件就会出现在这里。"),
    );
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

/** @param {string} workspace */
function welcome(workspace) {
  const next = t(
    "Run `jizhu init` for the starting files, then `jizhu openclaw install` to connect your agent. For another folder, use `jizhu -w DIR serve`.",
    "运行 `jizhu init` 生成初始文件，再用 `jizhu openclaw install` 接入智能体。要看别的目录，请用 `jizhu -w DIR serve`。",
  );
  return notice(
    "info",
    h("strong", {}, t(`There is no memory in ${workspace} yet`, `${workspace} 里还没有记忆`)),
    h("p", {}, prose(next)),
  );
}

export function page() {
  const review = h("a", { href: address("review") }, t("Review", "去审核"));
  const health = card(
    t("Health", "健康状况"),
    review,
    live(() => get("health"), findings),
  );
  const backUp = () => act(() => call("POST", "dashboard/backups"), t("Backed up", "已备份"));

  /** @param {any} overview */
  function draw(overview) {
    const notes = overview.activity.reduce((/** @type {number} */ sum, /** @type {any} */ day) => sum + day.notes, 0);
    const safeguards = [backupRow(overview.backup), syncRow(overview.sync), indexRow(overview.index)];
    const backUpNow = button(t("Back up now", "立即备份"), backUp, { class: "link", "data-key": "backup" });
    return [
      !overview.tiers.length && welcome(overview.workspace),
      warnings(overview.index.warnings),
      h(
        "div",
        { class: "columns three" },
        health,
        card(t("Hot budget", "热记忆预算"), null, hotBudget(overview)),
        card(t("Upkeep", "维护"), overview.tiers.length > 0 && backUpNow, h("ul", { class: "stack" }, safeguards)),
      ),
      card(
        t("Activity", "活跃度"),
        meta(t(`${counted(notes, "note", "")} in the past year`, `过去一年记了 ${number(notes)} 条`)),
        calendar(overview.activity, overview.today),
      ),
      card(t("Tiers", "各层大小"), meta(overview.workspace), tierTable(overview.tiers)),
    ];
  }

  return live(() => get("dashboard/overview"), draw, { timed: true });
}
