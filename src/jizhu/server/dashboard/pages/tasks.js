import { act, ask, maskedWarning } from "../actions.js";
import { get, send } from "../api.js";
import { h } from "../dom.js";
import { day, moment, number, t } from "../language.js";
import { live } from "../live.js";
import { badge, button, card, empty, field, fileLink, form, meta, pager, warnings } from "../widgets.js";

/** @type {Record<string, string[]>} */
const STATUSES = {
  doing: [t("In progress", "进行中"), "info"],
  blocked: [t("Blocked", "受阻"), "warning"],
  cancelled: [t("Cancelled", "已取消"), ""],
};

/** @param {any} task */
const isFinished = (task) => ["done", "cancelled"].includes(task.status);

/** @param {any} task @param {boolean} done */
const setTask = ({ project, id, title, status }, done) =>
  send("PUT", `tasks/${encodeURIComponent(project ?? "inbox")}/${encodeURIComponent(id)}`, {
    done,
    was: { title, status },
  });

/** @param {any} task */
function taskRow(task) {
  const done = isFinished(task);
  async function tick() {
    const said = done
      ? t(`Reopened: ${task.title}`, `已重新打开：${task.title}`)
      : t(`Done: ${task.title}`, `已完成：${task.title}`);
    if (!(await act(box, () => setTask(task, !done), said))) box.checked = done;
  }
  /** @type {HTMLInputElement} */
  const box = h("input", { type: "checkbox", checked: done, onchange: tick, "data-key": task.id });
  const status = STATUSES[task.status];
  const about = meta(
    status && badge(status[0], status[1]),
    task.due && badge(t(`Due ${day(task.due)}`, `${day(task.due)}截止`), task.overdue ? "error" : ""),
    task.project && badge(task.project),
    task.owner,
    fileLink(task.path, task.line),
  );
  return h(
    "li",
    { class: done ? "task finished" : "task" },
    h("label", { class: "grow" }, box, h("span", {}, task.title)),
    about,
  );
}

function board() {
  const paged = pager();
  let known = new Set();
  const all = h("input", { type: "checkbox", onchange: () => region.redraw() });
  /** @param {{tasks: any[], warnings: string[]}} found */
  function draw(found) {
    known = new Set(found.tasks.map((task) => task.id));
    const tasks = found.tasks
      .filter((task) => all.checked || !isFinished(task))
      .sort((a, b) => +isFinished(a) - +isFinished(b));
    const next = t("Add one above, or ask the agent to.", "在上面添加一个，或者让智能体来加。");
    return [
      warnings(found.warnings),
      tasks.length ? paged(tasks, taskRow) : empty(t("No open tasks", "没有未完成的任务"), next),
    ];
  }
  const region = live(() => get("tasks", { all: true }), draw);
  /** @param {string} name @param {string} label */
  const input = (name, label) =>
    h("input", { name, required: name === "title", placeholder: label, "aria-label": label });
  /** @param {Record<string, string>} task */
  async function add(task) {
    const before = known;
    /** @param {import("../api.js").Written} written */
    function report({ result: { id, title }, change }) {
      if (!change) return [t(`Already on the board: ${title}`, `任务板上已经有了：${title}`)];
      if (before.has(id)) return [t(`Reopened: ${title}`, `已重新打开：${title}`)];
      return [t(`Added: ${title}`, `已添加：${title}`), ...maskedWarning(task.title, title)];
    }
    const write = () =>
      send("POST", "tasks", task).then((written) => {
        adding.reset();
        return written;
      });
    await act(submit, write, report);
  }
  const submit = h("button", { "data-key": "add" }, t("Add", "添加"));
  const adding = form(
    { class: "toolbar new-task" },
    add,
    input("title", t("A new task", "新任务")),
    input("project", t("Project", "项目")),
    submit,
  );
  return card(
    t("Board", "任务板"),
    h("label", { class: "meta" }, all, t("Show finished", "显示已完成")),
    adding,
    region,
  );
}

/** @param {any} claim */
function settling(claim) {
  const route = `publish/${encodeURIComponent(claim.id)}`;
  const published = () =>
    ask(
      {
        title: claim.title,
        confirm: t("Mark as published", "标记为已发布"),
        done: t("Marked as published", "已标记为已发布"),
      },
      field(t("Its address (optional)", "文章链接（可选）"), h("input", { name: "url", type: "url" })),
      ({ url }) => send("POST", `${route}/done`, { url: url || null }),
    );
  const released = () =>
    ask(
      { title: claim.title, confirm: t("Release", "释放"), done: t("Released", "已释放"), danger: true },
      h(
        "p",
        {},
        t(
          "The agent may then publish it. Check the channel first, or it may go out twice.",
          "释放后智能体可以再次发布它。请先到渠道上确认，以免重复发布。",
        ),
      ),
      () => send("POST", `${route}/release`),
    );
  return h(
    "div",
    { class: "toolbar" },
    button(t("It was published", "已经发了"), published, { "data-key": claim.id }),
    button(t("It was not", "没有发"), released, { "data-key": `release:${claim.id}` }),
  );
}

/** @param {any} claim */
function claimRow(claim) {
  const link =
    /^https?:\/\//i.test(claim.url) &&
    h("a", { href: claim.url, target: "_blank", rel: "noopener noreferrer" }, t("Open", "打开"));
  const about = meta(
    claim.channel && badge(claim.channel),
    claim.holder,
    moment(claim.published_at ?? claim.claimed_at),
    link,
  );
  const state = claim.state === "published" ? badge(t("Published", "已发布"), "good") : badge(t("Released", "已释放"));
  return h(
    "li",
    {},
    h("div", { class: "grow" }, claim.title, about),
    claim.state === "claimed" ? settling(claim) : state,
  );
}

export function page() {
  const paged = pager();
  /** @param {{claims: any[]}} found */
  function unknown({ claims }) {
    const open = claims.filter((claim) => claim.state === "claimed");
    const help = t(
      "The agent claimed these and never said how it went. It will not publish them again until you settle them.",
      "智能体认领了这些发布，但没有回报结果。在你确认之前，它不会再发。",
    );
    return (
      open.length > 0 &&
      card(
        t("Outcome unknown", "结果未知的发布"),
        badge(number(open.length), "warning"),
        meta(help),
        paged(open, claimRow, "open"),
      )
    );
  }
  /** @param {{claims: any[]}} found */
  function settled({ claims }) {
    const past = claims.filter((claim) => claim.state !== "claimed");
    const next = t(
      "With `jizhu publish claim CHANNEL TITLE` before each post, no title goes out twice.",
      "每次发布前先用 `jizhu publish claim` 认领，同一篇就不会发两次。",
    );
    return past.length ? paged(past, claimRow, "past", 10) : empty(t("Nothing published yet", "还没有发布记录"), next);
  }
  return [
    live(() => get("publish"), unknown),
    board(),
    card(
      t("Published", "发布记录"),
      null,
      live(() => get("publish"), settled),
    ),
  ];
}
