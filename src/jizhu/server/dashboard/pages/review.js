import { actionButton } from "../actions.js";
import { send } from "../api.js";
import { checkup, stillChecking } from "../checkup.js";
import { h } from "../dom.js";
import { CHECKS, SEVERITIES } from "../labels.js";
import { day, number, t } from "../language.js";
import { badge, card, empty, fileLink, meta, pager, prose } from "../widgets.js";

const PAIRS_AT_FIRST = 10;
const REFS_SHOWN = 6;

/** @param {{path: string}} note */
const isShared = ({ path }) => /^(memory\/shared|shared-knowledge)\//.test(path);

/** @param {any} own @param {any} other */
function side(own, other) {
  const kept = t("Kept. The other is now an old version.", "已保留，另一条成为旧版本。");
  const keep = () => send("POST", "dashboard/conflicts/keep", { keep: own.id, over: other.id });
  const onlyYours = t(
    "This note is private, so it cannot replace a shared one. To change the rule for everyone, edit the shared note.",
    "这条是私有的，不能取代共享的那条。要为所有人修改规则，请编辑共享的那条。",
  );
  return h(
    "div",
    { class: "side-of-pair" },
    h("p", { class: "text" }, own.text),
    meta(isShared(own) && badge(t("Shared", "共享"), "info"), fileLink(own.path, own.line), own.date && day(own.date)),
    isShared(other) && !isShared(own)
      ? meta(onlyYours)
      : actionButton(t("Keep this one", "保留这条"), `keep:${own.id}:${other.id}`, keep, kept),
  );
}

/** @param {any} pair */
function pairRow({ sure, reason, a, b }) {
  const dismissed = t("Both stay. You will not be asked again.", "两条都保留，不会再问你。");
  const dismiss = () => send("POST", "dashboard/conflicts/dismiss", { a: a.id, b: b.id });
  const verdict = sure
    ? badge(t("Contradiction", "矛盾"), "error")
    : badge(t("Possible contradiction", "可能矛盾"), "warning");
  const both = actionButton(t("Both are fine", "两条都没问题"), `both:${a.id}:${b.id}`, dismiss, dismissed);
  return h(
    "li",
    { class: "pair" },
    meta(verdict, reason),
    h("div", { class: "columns two" }, side(a, b), side(b, a)),
    both,
  );
}

/** @param {string} ref */
function refLink(ref) {
  const [, path, line] = ref.match(/^(.*?)(?::(\d+))?$/s) ?? [];
  return fileLink(path, Number(line));
}

/** @param {any} finding */
function findingRow({ check, severity, message, refs, remedy, alternatives }) {
  const title = CHECKS[check] ?? check;
  // A link to the file stands in for a remedy that only opens an editor on it.
  const commands = [remedy, ...alternatives].filter((command) => !command.includes("EDITOR") || !refs.length);
  const rest = refs.length - REFS_SHOWN;
  return h(
    "li",
    { class: "finding" },
    h("div", { class: "toolbar" }, badge(SEVERITIES[severity], severity), h("strong", {}, title)),
    h("p", {}, prose(message)),
    refs.length > 0 &&
      meta(
        refs.slice(0, REFS_SHOWN).map(refLink),
        rest > 0 && t(`and ${number(rest)} more`, `另有 ${number(rest)} 处`),
      ),
    commands.map((command) => h("pre", { class: "command" }, command)),
  );
}

export function page() {
  const paged = pager();
  /** @param {import("../checkup.js").Checked} checked */
  function pairs({ conflicts, checking }) {
    const next = t(
      "When two rules disagree, they appear here side by side for you to choose.",
      "两条规则不一致时，会并排出现在这里，由你来选。",
    );
    const body = conflicts.length
      ? paged(conflicts, pairRow, "pairs", PAIRS_AT_FIRST)
      : !checking && empty(t("No contradictions", "没有矛盾"), next);
    return card(
      t("Contradictions", "互相矛盾的记忆"),
      conflicts.length > 0 && badge(number(conflicts.length)),
      body,
      checking && stillChecking(),
    );
  }
  /** @param {{findings: any[]}} health */
  function others(health) {
    const findings = health.findings.filter(({ check }) => !["conflict", "possible-conflict"].includes(check));
    const next = t(
      "Nothing to do. `jizhu doctor` runs the same checks.",
      "无需处理。`jizhu doctor` 做的是同样的检查。",
    );
    const body = findings.length ? paged(findings, findingRow) : empty(t("No other findings", "没有其他问题"), next);
    return card(t("Other findings", "其他检查结果"), findings.length > 0 && badge(number(findings.length)), body);
  }
  return checkup((checked) => [pairs(checked), others(checked)]);
}
