import { address, get } from "../api.js";
import { changeRow } from "../changes.js";
import { h } from "../dom.js";
import { ACTORS } from "../labels.js";
import { localDay, t } from "../language.js";
import { learning } from "../learning.js";
import { live } from "../live.js";
import { card, empty, form, tabs } from "../widgets.js";

const PAGE_LENGTH = 30;

/** @typedef {{by: string | null, about: string | null}} Filters */

/** @param {Filters} filters @param {string | null} before */
function list(filters, before) {
  /** @param {{changes: any[], more: boolean}} found */
  function draw({ changes, more }) {
    const nothing =
      filters.by || filters.about
        ? empty(
            t("No change matches", "没有符合的改动"),
            t("Try other words, or choose All.", "换个词，或者选“全部”。"),
          )
        : empty(
            t("Nothing has changed yet", "还没有任何改动"),
            t(
              "What is learned from your talk, and what the agent, upkeep or you change, appears here with an Undo.",
              "从对话里学到的，以及智能体、维护任务或你自己改的，都会列在这里，并且可以撤销。",
            ),
          );
    const days = [...Map.groupBy(changes, (change) => localDay(change.at))].map(([day, own]) =>
      card(
        day,
        null,
        h(
          "ul",
          { class: "rows" },
          own.map((change) => changeRow(change)),
        ),
      ),
    );
    const older = address("changes", { ...filters, before: changes.at(-1)?.id });
    const paging = h(
      "nav",
      { class: "paging", "aria-label": t("More changes", "更多改动") },
      before && h("a", { href: address("changes", filters) }, t("← Newest", "← 回到最新")),
      more && h("a", { href: older, rel: "next", "data-key": "older" }, t("Older →", "更早 →")),
    );
    return [changes.length ? days : h("section", { class: "card" }, nothing), (before || more) && paging];
  }
  return live(() => get("changes", { ...filters, before, limit: PAGE_LENGTH }), draw);
}

/** @param {URLSearchParams} asked */
export function page(asked) {
  const [filters, before] = [{ by: asked.get("by"), about: asked.get("about") }, asked.get("before")];
  const who = { "": t("All", "全部"), ...Object.fromEntries(Object.entries(ACTORS).map(([by, [name]]) => [by, name])) };
  const label = t("Find a change", "查找改动");
  const words = { name: "about", id: "changes-about", type: "search", value: filters.about };
  const finding = form(
    { class: "toolbar", role: "search" },
    ({ about }) => location.assign(address("changes", { ...filters, about })),
    h("input", { ...words, placeholder: label, "aria-label": label }),
    h("button", { id: "changes-find" }, t("Find", "查找")),
  );
  return [
    !before && learning(),
    h(
      "div",
      { class: "split" },
      tabs(who, filters.by ?? "", (by) => address("changes", { ...filters, by })),
      finding,
    ),
    list(filters, before),
  ];
}
