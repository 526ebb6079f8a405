// How learning stands: what waits to be read, what it has cost today, and what it proposed in vain.

import { get } from "./api.js";
import { quotation } from "./changes.js";
import { h } from "./dom.js";
import { moment, number, t } from "./language.js";
import { live } from "./live.js";
import { badge, bar, card, meta, notice, pager, prose } from "./widgets.js";

const REFUSALS_AT_FIRST = 5;

/** @type {Record<string, string>} */
const EDITS = {
  add: t("Add a note", "新增笔记"),
  replace: t("Replace a note", "取代笔记"),
  end: t("End a note", "结束笔记"),
  forget: t("Forget a note", "遗忘笔记"),
  task: t("Change a task", "修改任务"),
  unpin: t("Move out of hot memory", "移出热记忆"),
};

/** What a model sent may have any shape. @param {unknown} value */
const words = (value) => (typeof value === "string" ? value : "");

/** @param {any} refusal */
function refusalRow({ edit, why, at }) {
  const kind = Object.hasOwn(EDITS, words(edit.op)) ? EDITS[edit.op] : t("An edit", "一项修改");
  return h(
    "li",
    { class: "refusal" },
    h("p", { class: "text" }, words(edit.text) || kind),
    meta(badge(t("Refused", "已拒绝"), "warning"), h("span", {}, prose(why)), moment(at)),
    words(edit.quote) && quotation(edit.quote),
  );
}

/** @param {string} name @param {import("./dom.js").Child[]} body */
const figure = (name, ...body) => h("div", {}, h("dt", {}, name), h("dd", {}, ...body));

/** @param {any} status */
function figures({ waiting, spent, cap, learned_at: last }) {
  const unit = t(waiting === 1 ? " message" : " messages", " 条消息");
  return h(
    "dl",
    { class: "figures" },
    figure(t("Waiting to be read", "等待阅读"), h("strong", {}, number(waiting)), unit),
    figure(
      t("Tokens today", "今日 token"),
      h("strong", {}, number(spent)),
      ` / ${number(cap)}`,
      bar(cap ? spent / cap : 0, spent >= cap ? "warning" : ""),
    ),
    figure(t("Last read", "上次阅读"), h("span", { class: "when" }, last ? moment(last) : t("Not yet", "还没有"))),
  );
}

/** @param {any} status */
function state({ enabled, failure, spent, cap }) {
  if (!enabled) return badge(t("Off", "已关闭"));
  if (failure) return badge(t("Failing", "出错了"), "error");
  return spent >= cap ? badge(t("Cap reached", "已到上限"), "warning") : badge(t("On", "已开启"), "good");
}

/** @param {any} status */
function notices({ enabled, failure, failed_at: failedAt, set_aside: aside, spent, cap, waiting }) {
  const off = t(
    "Nothing is read unless you run `jizhu learn`. To turn it on, set `enabled = true` under `[learning]` in jizhu.toml.",
    "只有运行 `jizhu learn` 时才会阅读。要开启，请在 jizhu.toml 的 `[learning]` 下写 `enabled = true`。",
  );
  const capped = t(
    "The rest waits until tomorrow. The cap is `daily_tokens` under `[learning]` in jizhu.toml.",
    "剩下的会等到明天。上限是 jizhu.toml 中 `[learning]` 下的 `daily_tokens`。",
  );
  const stuck = t(
    `Set aside after several failures: ${number(aside)}. \`jizhu learn\` tries them again.`,
    `有 ${number(aside)} 条多次失败，已暂时搁置。运行 \`jizhu learn\` 可以重试。`,
  );
  const failed = failedAt && t(`The last try failed, ${moment(failedAt)}`, `上次尝试失败了（${moment(failedAt)}）`);
  return [
    failure && notice("error", h("strong", {}, failed), h("p", {}, prose(failure))),
    ...[!enabled && off, enabled && waiting > 0 && spent >= cap && capped, aside > 0 && stuck].map(
      (text) => text && meta(h("span", {}, prose(text))),
    ),
  ];
}

export function learning() {
  const paged = pager();
  let isOpen = false;
  /** @param {{target: HTMLDetailsElement}} event */
  function remember({ target }) {
    isOpen = target.open;
  }
  /** @param {any} status */
  function draw(status) {
    const count = number(status.refused.length);
    const refused = h(
      "details",
      { open: isOpen, ontoggle: remember },
      h("summary", { "data-key": "refused" }, t(`Refused edits (${count})`, `被拒绝的修改（${count}）`)),
      paged(status.refused, refusalRow, "refused", REFUSALS_AT_FIRST),
    );
    return card(
      t("Learning", "学习"),
      state(status),
      figures(status),
      notices(status),
      status.refused.length > 0 && refused,
    );
  }
  return live(() => get("learning"), draw);
}
