// The frame around the pages: navigation, language, theme, the token, and watching for changes.

import { toasts } from "./actions.js";
import { address, Failure, get, hasToken, keepToken } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { language, t } from "./language.js";
import { loaded, refresh } from "./live.js";
import { page as agent } from "./pages/agent.js";
import { page as changes } from "./pages/changes.js";
import { page as files } from "./pages/files.js";
import { page as knowledge } from "./pages/knowledge.js";
import { page as overview } from "./pages/overview.js";
import { page as review } from "./pages/review.js";
import { page as search } from "./pages/search.js";
import { page as tasks } from "./pages/tasks.js";
import { page as usage } from "./pages/usage.js";
import { kept } from "./visit.js";
import { button, card, field, form, problem, prose } from "./widgets.js";

const PULSE_MS = 1500;
const PULSES_BETWEEN_TIMED = 6;

/** @type {Record<string, (asked: URLSearchParams) => import("./dom.js").Child>} */
const DRAW = { agent, changes, files, knowledge, overview, review, search, tasks, usage };

/** Each page's short name, title and purpose. @type {Record<string, string[]>} */
const PAGES = {
  overview: [t("Overview", "总览"), t("Overview", "总览"), t("How this memory is doing.", "这份记忆现在的状况。")],
  changes: [
    t("Changes", "改动"),
    t("Changes", "改动"),
    t(
      "What was learned, replaced, closed and tidied. Each can be undone.",
      "学到了什么，又改了、关了、整理了什么。每一项都能撤销。",
    ),
  ],
  search: [
    t("Search", "搜索"),
    t("Search", "搜索"),
    t("The same search that the agent uses.", "和智能体用的是同一个搜索。"),
  ],
  agent: [
    t("Context", "上下文"),
    t("What the agent sees", "智能体看到什么"),
    t("Its context at the start of a chat, and for each message.", "对话开始时和每条消息到来时，它得到的上下文。"),
  ],
  files: [
    t("Files", "文件"),
    t("Files", "文件"),
    t("The files are the memory. Read, edit and restore them.", "文件就是记忆：在这里阅读、编辑和恢复。"),
  ],
  tasks: [
    t("Tasks", "任务"),
    t("Tasks and publishing", "任务与发布"),
    t("The board, and what has been claimed for publishing.", "任务板，以及已认领的发布。"),
  ],
  knowledge: [
    t("Knowledge", "知识"),
    t("Knowledge", "知识"),
    t("What it knows, and how that has changed.", "它知道什么，又是怎么变的。"),
  ],
  review: [t("Review", "审核"), t("Review", "审核"), t("What needs your decision.", "需要你来决定的事。")],
  usage: [
    t("Usage", "使用"),
    t("Usage", "使用情况"),
    t("What gets recalled, what does not, and what is missing.", "哪些常被想起，哪些没人问，哪些还缺。"),
  ],
};

const root = document.documentElement;
const main = h("main");
const connection = h("div", { class: "connection" });
const links = Object.entries(PAGES).map(([name, [label]]) => h("a", { href: address(name) }, icon(name), label));

async function route() {
  const [place, query] = location.hash.replace(/^#\/?/, "").split("?");
  const name = Object.hasOwn(PAGES, place) ? place : "overview";
  const [hash, focused, top] = [location.hash, document.activeElement?.id, kept("scroll")];
  const [, title, purpose] = PAGES[name];
  for (const link of links) link.ariaCurrent = link.hash === address(name) ? "page" : null;
  const isNewPage = main.className !== name;
  const heading = h("h1", { tabindex: -1 }, title);
  fill(main, h("header", {}, heading, h("p", {}, purpose)), DRAW[name](new URLSearchParams(query)));
  main.className = name;
  document.title = `${title} · jizhu`;
  if (isNewPage || name === "changes") scrollTo(0, 0);
  /** @type {HTMLElement | null} */
  const wanted = (focused && document.getElementById(focused)) || main.querySelector("[data-focus]");
  (wanted ?? heading).focus({ preventScroll: true });
  if (!top) return;
  await loaded();
  if (hash === location.hash) scrollTo(0, top);
}

/** @returns {Promise<{stamp: string, error?: Failure}>} */
const pulse = () => get("dashboard/pulse").catch((error) => ({ stamp: error.message, error }));

function signIn() {
  /** @param {Record<string, string>} values */
  async function submit({ token }) {
    keepToken(token);
    const { error } = await pulse();
    if (!error || !["unauthorized", "offline"].includes(error.code)) return location.reload();
    keepToken(null);
    const wrong = new Failure("forbidden", t("That is not the token.", "令牌不正确。"));
    const away = new Failure(
      "offline",
      t("Start it with `jizhu serve`, then sign in again.", "请用 `jizhu serve` 启动后再登录。"),
    );
    fill(refusal, problem(error.code === "offline" ? away : wrong));
  }
  const refusal = h("div");
  const input = h("input", {
    name: "token",
    type: "password",
    autocomplete: "current-password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
  });
  const help = t("Enter the `JIZHU_TOKEN` that the server was started with.", "请输入启动服务时设置的 `JIZHU_TOKEN`。");
  const body = [h("p", {}, prose(help)), field(t("Token", "令牌"), input), refusal];
  const login = form({ class: "stack" }, submit, body, h("button", { class: "primary" }, t("Sign in", "登录")));
  fill(document.body, h("main", { class: "sign-in" }, card("jizhu 记住", null, login)));
  input.focus();
}

/** Asks whether anything changed while the page is in view. @param {Awaited<ReturnType<typeof pulse>>} last */
async function watch(last) {
  fill(connection, last.error && problem(last.error));
  for (let pulses = 1; ; pulses++) {
    await new Promise((wake) => setTimeout(wake, PULSE_MS));
    if (document.hidden) continue;
    const now = await pulse();
    if (now.error?.code === "unauthorized") return signIn();
    const isNew = now.stamp !== last.stamp;
    if (isNew) fill(connection, now.error && problem(now.error));
    if (last.error && !now.error) toasts.querySelector(".offline")?.remove();
    last = now;
    if (!now.error) await refresh(isNew ? "changed" : pulses % PULSES_BETWEEN_TIMED ? "unfinished" : "timed");
  }
}

function switchLanguage() {
  localStorage.setItem("jizhu.language", language === "zh" ? "en" : "zh");
  location.reload();
}

function signOut() {
  keepToken(null);
  location.reload();
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  localStorage.setItem("jizhu.theme", root.dataset.theme);
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const isTyping = document.activeElement?.closest("input, textarea, select, dialog");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (main.className === "search") main.querySelector("input")?.focus();
  else location.hash = address("search");
}

function frame() {
  const theme = t("Light or dark", "浅色或深色");
  const brand = h(
    "a",
    { class: "brand", href: address("overview") },
    h("img", { src: "assets/icon.svg", alt: "" }),
    "jizhu",
    h("span", { lang: "zh-CN" }, "记住"),
  );
  const switches = h(
    "div",
    { class: "switches" },
    button(t("中文", "English"), switchLanguage, { class: "quiet", lang: t("zh-CN", "en") }),
    hasToken() && button(t("Sign out", "退出"), signOut, { class: "quiet" }),
    h("button", { class: "quiet", "aria-label": theme, title: theme, onclick: switchTheme }, icon("theme")),
  );
  const skip = button(t("Skip to the content", "跳到正文"), () => main.querySelector("h1")?.focus(), { class: "skip" });
  const pages = h("nav", { "aria-label": t("Pages", "页面") }, links);
  return [
    skip,
    h("header", { class: "side" }, brand, pages, switches),
    h("div", { class: "sheet" }, connection, main),
    toasts,
  ];
}

root.lang = t("en", "zh-CN");
root.dataset.theme = localStorage.getItem("jizhu.theme") ?? "";
fill(document.body, frame());
history.scrollRestoration = "manual";
const first = await pulse();
if (first.error?.code === "unauthorized") {
  signIn();
} else {
  addEventListener("hashchange", route);
  addEventListener("keydown", shortcut);
  route();
  watch(first);
}
