import { address, call, get } from "../api.js";
import { fill, h } from "../dom.js";
import { KINDS } from "../labels.js";
import { counted, number, t } from "../language.js";
import { live } from "../live.js";
import { badge, bar, card, empty, field, fileLink, form, meta, tabs, warnings } from "../widgets.js";

const AUDIENCES = {
  owner: t("With you", "和你私聊"),
  subagent: t("As a sub-agent", "作为子智能体"),
  group: t("In a group", "在群聊里"),
};

/** @type {Record<string, string>} */
const KEPT_AS = {
  ...KINDS,
  correction: t("Correction", "纠正"),
  preference: t("Preference", "偏好"),
  name: t("Name", "名称"),
  value: t("Value", "数值"),
  todo: t("To do", "待办"),
  done: t("Done", "已完成"),
  remember: t("To remember", "要记住"),
};

/** Kept when the audience is switched, so that one message can be tried on each. */
let message = "";

/** @param {string} text */
const verbatim = (text) => h("pre", { class: "context", tabindex: 0 }, text);

/** @param {any} boot @param {string} audience */
function startingContext(boot, audience) {
  const title = t("At the start of a chat", "对话开始时");
  if (!boot.sections.length) {
    const next =
      audience === "owner"
        ? t("Run `jizhu init`, then write in MEMORY.md.", "运行 `jizhu init`，然后在 MEMORY.md 里写点什么。")
        : t(
            "Your own notes stay private. To open a file to everyone, list it under `public` in jizhu.toml.",
            "你的笔记不会外泄。要公开某个文件，把它写进 jizhu.toml 的 `public`。",
          );
    return card(title, null, warnings(boot.warnings), empty(t("It is given nothing", "它什么也拿不到"), next));
  }
  /** @type {any[]} */
  const sections = boot.sections;
  const largest = Math.max(1, ...sections.map((section) => section.tokens));
  const costs = sections.map(({ path, tokens }) =>
    h("li", {}, fileLink(path), bar(tokens / largest), h("span", {}, number(tokens))),
  );
  const omitted =
    boot.omitted.length > 0 &&
    meta(
      badge(t("Not all of it fits", "未能全部放入"), "warning"),
      boot.omitted.map((/** @type {string} */ path) => fileLink(path)),
    );
  return card(
    title,
    badge(counted(boot.tokens, "token", "token"), "info"),
    warnings(boot.warnings),
    h("ul", { class: "costs" }, costs),
    omitted,
    verbatim(boot.text),
  );
}

/** @param {any} turn */
function outcome(turn) {
  /** @param {string} title @param {HTMLElement[]} rows */
  const part = (title, rows) => rows.length > 0 && [h("h3", {}, title), h("ul", { class: "rows" }, rows)];
  /** @param {any} task */
  const taskRow = (task) => h("li", {}, h("span", { class: "grow" }, task.title), fileLink(task.path, task.line));
  /** @param {any} line */
  const keptRow = (line) =>
    h("li", {}, badge(KEPT_AS[line.kind] ?? line.kind, "good"), h("span", { class: "grow" }, line.text));
  const keeps = t("It would keep", "它会记下");
  return [
    warnings(turn.warnings),
    part(keeps, turn.kept.map(keptRow)) || [
      h("h3", {}, keeps),
      meta(
        turn.off_record
          ? t("Nothing: it is off the record.", "不会记录：你说了这句别记。")
          : t("Nothing for the session state.", "没有要写入会话状态的内容。"),
      ),
    ],
    part(t("It would close", "它会关闭这些任务"), turn.closed.map(taskRow)),
    part(t("It would ask whether these are done", "它会确认这些任务是否完成"), turn.maybe_done.map(taskRow)),
    h("h3", {}, t("It would recall", "它会想起")),
    turn.context ? verbatim(turn.context) : meta(t("Nothing is related.", "没有相关的记忆。")),
    turn.reminders && [h("h3", {}, t("It would be reminded", "它会收到这些提醒")), verbatim(turn.reminders)],
    turn.standing &&
      h(
        "details",
        {},
        h("summary", {}, t("What it is given on every turn", "每一轮都会给它的内容")),
        verbatim(turn.standing),
      ),
  ];
}

/** @param {{audience: string, project: string | null}} reader */
function trial(reader) {
  const result = h("div", { "aria-live": "polite" });
  /** @param {Record<string, string>} values */
  function run({ text }) {
    message = text;
    fill(
      result,
      live(() => call("POST", "turn", { text, ...reader, dry_run: true }), outcome),
    );
  }
  const placeholder = t("From now on, send invoices to the Hangzhou office", "以后发票都寄到杭州办公室");
  const input = field(
    t("A message", "一条消息"),
    h("textarea", { name: "text", rows: 3, required: true, placeholder }, message),
  );
  if (message) run({ text: message });
  const submit = h("div", {}, h("button", { class: "primary" }, t("Try it", "试一试")));
  return card(
    t("For one message", "收到一条消息时"),
    badge(t("Nothing is written", "不会写入任何内容")),
    form({ class: "stack" }, run, input, submit),
    result,
  );
}

/** @param {URLSearchParams} asked */
export function page(asked) {
  const reader = { audience: asked.get("audience") ?? "owner", project: asked.get("project") };
  const label = t("Project", "项目");
  const project = h("input", {
    name: "project",
    id: "agent-project",
    value: reader.project,
    placeholder: t("Project (optional)", "项目（可选）"),
    "aria-label": label,
  });
  return [
    h(
      "div",
      { class: "split" },
      tabs(AUDIENCES, reader.audience, (audience) => address("agent", { ...reader, audience })),
      form(
        { class: "toolbar" },
        (values) => location.assign(address("agent", { ...reader, ...values })),
        project,
        h("button", { id: "agent-apply" }, t("Apply", "应用")),
      ),
    ),
    h(
      "div",
      { class: "columns two" },
      live(
        () => get("boot", reader),
        (boot) => startingContext(boot, reader.audience),
      ),
      trial(reader),
    ),
  ];
}
