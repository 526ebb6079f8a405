// What a new owner does next, until a host is connected and a first message has been heard.

import { address } from "./api.js";
import { h } from "./dom.js";
import { t } from "./language.js";
import { button, card, meta, prose } from "./widgets.js";

const HIDDEN = "jizhu.steps-hidden:";

/** @type {Record<string, string>} */
const HOSTS = { openclaw: "OpenClaw", "claude-code": "Claude Code", codex: "Codex" };

/** @param {string} text */
const command = (text) => h("pre", { class: "command" }, text);

/** @param {any} overview */
function steps({ workspace, tiers, hosts }) {
  const names = hosts.map((/** @type {string} */ host) => HOSTS[host] ?? host.toUpperCase()).join(t(", ", "、"));
  const elsewhere = t(
    `They go in ${workspace}. For another folder, use \`jizhu -w DIR serve\`.`,
    `文件会放在 ${workspace}。要看别的目录，请用 \`jizhu -w DIR serve\`。`,
  );
  const checks = hosts.filter((/** @type {string} */ host) => HOSTS[host]);
  const talk = t(
    "Start a new chat and say something worth keeping, such as “From now on, answer in short sentences”.",
    "开一个新对话，说一句值得记住的话，比如“以后回答尽量简短”。",
  );
  return [
    {
      title: t("Make the starting files", "生成初始文件"),
      isDone: tiers.length > 0,
      help: [command("jizhu init"), meta(h("span", {}, prose(elsewhere)))],
    },
    {
      title: names ? t(`Connected to ${names}`, `已接入 ${names}`) : t("Connect your agent", "接入你的智能体"),
      isDone: hosts.length > 0,
      help: [
        meta(t("Run the command for the one that you use.", "用哪个，就运行哪条命令。")),
        h(
          "div",
          { class: "commands" },
          Object.keys(HOSTS).map((host) => command(`jizhu ${host} install`)),
        ),
      ],
    },
    {
      title: t("Send it a first message", "发出第一条消息"),
      isDone: false,
      help: [
        h("p", {}, talk),
        meta(
          h(
            "a",
            { href: address("changes") },
            t("What it learns appears under Changes.", "学到的内容会出现在“改动”页。"),
          ),
          checks.length > 0 &&
            h(
              "span",
              {},
              prose(
                t(
                  `Nothing heard? Run \`jizhu ${checks[0]} status\`.`,
                  `没有反应？运行 \`jizhu ${checks[0]} status\`。`,
                ),
              ),
            ),
        ),
      ],
    },
  ];
}

/** @param {any} overview @param {() => void} redraw */
export function firstSteps(overview, redraw) {
  if (overview.heard || (overview.tiers.length && localStorage.getItem(HIDDEN + overview.workspace))) return null;
  const all = steps(overview);
  const next = all.find((step) => !step.isDone);
  const rows = all.map((step) =>
    h(
      "li",
      { class: step.isDone && "done", "aria-current": step === next && "step" },
      h("div", { class: "stack" }, h("strong", {}, step.title), step === next && step.help),
    ),
  );
  function hide() {
    localStorage.setItem(HIDDEN + overview.workspace, "yes");
    redraw();
  }
  const hiding = overview.tiers.length > 0 && button(t("Hide", "不再显示"), hide, { class: "link" });
  return card(t("Get started", "开始使用"), hiding, h("ol", { class: "steps" }, rows));
}
