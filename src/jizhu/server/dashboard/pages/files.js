import { ask } from "../actions.js";
import { address, call, Failure, get, send } from "../api.js";
import { diff } from "../diff.js";
import { h } from "../dom.js";
import { editor, hasDraft } from "../editor.js";
import { TIERS } from "../labels.js";
import { moment, t } from "../language.js";
import { live } from "../live.js";
import { rendered } from "../markdown.js";
import { badge, button, empty, field, meta, notice, pager, prose, tabs, warnings } from "../widgets.js";

const VIEWS = { read: t("Read", "阅读"), edit: t("Edit", "编辑"), history: t("History", "历史") };
const NEWEST_FIRST = ["daily", "journal", "cold"];
const FILES_AT_FIRST = 12;

function newFile() {
  const path = h("input", { name: "path", required: true, placeholder: "memory/topic.md" });
  const help = t(
    "A Markdown file under `memory/`, `bank/` or `shared-knowledge/`.",
    "放在 `memory/`、`bank/` 或 `shared-knowledge/` 下的 Markdown 文件。",
  );
  const texts = { title: t("New file", "新建文件"), confirm: t("Create", "创建"), done: t("Created", "已创建") };
  ask(texts, [field(t("Path", "路径"), path), meta(h("span", {}, prose(help)))], async ({ path }) => {
    const title = path.replace(/^.*\/|\.\w+$/g, "");
    const made = await send("PUT", "dashboard/file", { path, text: path.endsWith(".json") ? "{}" : `# ${title}\n` });
    location.assign(address("files", { path: made.result.path, view: "edit" }));
    return made;
  });
}

/** The list outlives the choice of a file, and so keeps its filter and its place. */
function fileList() {
  const paged = pager();
  const label = t("Filter by name", "按文件名筛选");
  const filter = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    oninput: () => region.redraw(),
  });
  let chosen = "";

  /** @param {{path: string, tier: string}} file */
  function row({ path, tier }) {
    const link = {
      href: address("files", { path, view: tier === "deleted" && "history" }),
      title: path,
      "aria-current": path === chosen && "page",
      "data-key": path,
    };
    return h("li", {}, h("a", link, path.replace(/^(memory\/(shared\/|journal\/)?|shared-knowledge\/)/, "")));
  }

  /** @param {{files: any[], warnings: string[]}} listing */
  function draw(listing) {
    const files = listing.files.filter((file) => file.path.toLowerCase().includes(filter.value.trim().toLowerCase()));
    const groups = Object.entries({ ...TIERS, deleted: t("Deleted, but backed up", "已删除（有备份）") }).map(
      ([tier, name]) => {
        const own = files.filter((file) => file.tier === tier);
        if (NEWEST_FIRST.includes(tier))
          own.reverse().sort((a, b) => a.path.split("/").length - b.path.split("/").length);
        return own.length > 0 && h("section", {}, h("h2", {}, name), paged(own, row, tier, FILES_AT_FIRST));
      },
    );
    const none = listing.files.length
      ? t("No file has that in its name.", "没有符合的文件。")
      : t("No files yet. `jizhu init` makes the first ones.", "还没有文件，可用 `jizhu init` 生成。");
    return [files.length ? groups : meta(h("span", {}, prose(none))), warnings(listing.warnings)];
  }

  async function load() {
    const lost = get("dashboard/deleted").catch(() => ({ paths: [] })); // Overview says why the backups fail
    const [{ files, warnings }, { paths }] = await Promise.all([get("dashboard/files"), lost]);
    return { files: [...files, ...paths.map((/** @type {string} */ path) => ({ path, tier: "deleted" }))], warnings };
  }

  const region = live(load, draw);
  const element = h(
    "aside",
    { class: "file-list card" },
    h("div", { class: "toolbar" }, filter, button(t("New", "新建"), newFile)),
    region,
  );
  /** @param {string} path */
  function choose(path) {
    const top = region.scrollTop;
    chosen = path;
    region.redraw();
    queueMicrotask(() => region.scrollTo(0, top));
  }
  return { element, choose };
}

/** @param {string} path @param {number} line */
function reader(path, line) {
  let hasScrolled = false;
  /** @param {any} file */
  function draw(file) {
    const article = h(
      "article",
      { class: "note" },
      file.page.map((/** @type {any} */ node) => rendered(node, path)),
    );
    const blocks = [...article.querySelectorAll("[data-line]")];
    const cited = blocks.findLast((block) => Number(block.getAttribute("data-line")) <= line);
    cited?.classList.add("cited");
    if (!hasScrolled) requestAnimationFrame(() => cited?.scrollIntoView({ block: "center" }));
    hasScrolled = true;
    const names = t(
      "Only the names are shown. Use `jizhu secret` for the values.",
      "这里只显示名称，内容请用 `jizhu secret` 查看。",
    );
    return [
      file.locked === "accounts" && notice("info", h("p", {}, prose(names))),
      file.text.trim()
        ? article
        : empty(t("This file is empty", "这个文件是空的"), t("Choose Edit to write in it.", "点“编辑”开始写。")),
    ];
  }
  /** @param {unknown} error */
  function missing(error) {
    if (!(error instanceof Failure && error.code === "not-found")) throw error;
    return null;
  }
  const gone = empty(
    t("This file is not there", "这个文件不存在"),
    t("If it was archived, a search gives its new place.", "如果已经归档，搜索一下就能找到新位置。"),
    h("a", { href: address("files", { path, view: "history" }) }, t("Restore it from a backup", "从备份恢复")),
  );
  return live(
    () => get("dashboard/file", { path }).catch(missing),
    (file) => (file ? draw(file) : gone),
  );
}

/** @param {string} path */
function history(path) {
  const paged = pager();
  /** @param {any} version */
  function compare(version) {
    const wanted = { path, at: version.commit };
    const same = t("It is the same as the file now.", "与现在的文件相同。");
    const seen = { diff: "" };
    /** @param {{diff: string}} result */
    function show(result) {
      seen.diff = result.diff;
      return result.diff ? diff(result.diff) : meta(same);
    }
    const preview = live(() => call("POST", "dashboard/restore", { ...wanted, dry_run: true }), show);
    /** @param {import("../api.js").Written} written */
    const done = ({ result }) => [result.changed ? t("Restored", "已恢复") : same];
    const help = t(
      "Restoring makes these changes. The present text is backed up first.",
      "恢复会作出以下改动。现在的内容会先备份。",
    );
    const texts = { title: moment(version.at), confirm: t("Restore", "恢复"), done };
    ask(texts, [meta(help), preview], () => send("POST", "dashboard/restore", { ...wanted, was: seen }));
  }
  /** @param {any} version */
  const row = (version) =>
    h(
      "li",
      {},
      h("div", { class: "grow" }, moment(version.at), meta(h("code", {}, version.commit.slice(0, 7)), version.message)),
      version.deleted
        ? badge(t("Removed", "已删除"))
        : button(t("Compare", "对比"), () => compare(version), { "data-key": version.commit }),
    );
  const next = t(
    "Each backup keeps a version. Make one on the Overview page, or with `jizhu backup`.",
    "每次备份都会留下一个版本。可以在总览页备份，或运行 `jizhu backup`。",
  );
  return live(
    () => get("dashboard/backups", { path }),
    ({ versions }) => (versions.length ? paged(versions, row) : empty(t("No versions yet", "还没有历史版本"), next)),
    { timed: true },
  );
}

/** @type {ReturnType<typeof fileList> | undefined} */
let list;

/** @param {URLSearchParams} asked */
export function page(asked) {
  const [path, line] = [asked.get("path") ?? "", Number(asked.get("line"))];
  if (!list?.element.isConnected) list = fileList();
  list.choose(path);
  if (!path) {
    const hint = empty(
      t("Choose a file", "选择一个文件"),
      t("MEMORY.md is what the agent reads in every chat with you.", "MEMORY.md 是它每次和你对话都会读的文件。"),
    );
    return h("div", { class: "workbench" }, list.element, h("section", { class: "card file" }, hint));
  }
  const view = asked.get("view") ?? (hasDraft(path) ? "edit" : "read");
  const back = h("a", { class: "back", href: address("files") }, t("← All files", "← 全部文件"));
  const header = h(
    "header",
    {},
    h("h2", { class: "path" }, path),
    tabs(VIEWS, view, (name) => address("files", { path, line, view: name })),
  );
  const body = view === "edit" ? editor(path, line) : view === "history" ? history(path) : reader(path, line);
  return h("div", { class: "workbench open" }, list.element, h("section", { class: "card file" }, back, header, body));
}
