// Notes by the name that they are about, and by how they have changed.

import { address, get } from "../api.js";
import { quotation } from "../changes.js";
import { h } from "../dom.js";
import { hitRow } from "../hits.js";
import { counted, day, t } from "../language.js";
import { live } from "../live.js";
import { badge, button, card, empty, fileLink, form, meta, pager } from "../widgets.js";

const NAMES_SHOWN = 60;
const NOTES_FETCHED = 1000;
const TIMELINES_AT_FIRST = 20;

/** @param {string} name */
function entity(name) {
  const paged = pager();
  /** @param {any} found */
  function draw(found) {
    const about = meta(found.page && fileLink(found.page), counted(found.total, "note", "条笔记"));
    const next = t("Check the spelling, or try the Search page.", "检查一下写法，或者到搜索页试试。");
    const notes = found.total
      ? paged(found.notes, (note) => hitRow(note, [found.name]))
      : empty(t("No record", "没有记录"), next);
    return card(found.name, about, notes);
  }
  return live(() => get("entity", { name, limit: NOTES_FETCHED }), draw);
}

/** @param {URLSearchParams} asked */
export function entities(asked) {
  const chosen = asked.get("name");
  /** @param {string} name */
  const hrefOf = (name) => address("knowledge", { view: "entities", name });
  const label = t("A person, product or place", "人、产品或地点");
  const filter = h("input", {
    name: "name",
    type: "search",
    required: true,
    "aria-label": label,
    placeholder: label,
    oninput: () => region.redraw(),
  });
  /** @param {{names: string[]}} found */
  function draw({ names }) {
    const next = t(
      "Any name can be looked up above. Those given with `jizhu remember --about NAME` are listed here.",
      "可以在上面查任何名字。用 `jizhu remember --about 名字` 记下的会列在这里。",
    );
    const shown = names.filter((name) => name.toLowerCase().includes(filter.value.trim().toLowerCase()));
    const chips = shown
      .slice(0, NAMES_SHOWN)
      .map((name) => h("a", { href: hrefOf(name), "aria-current": name === chosen && "true", "data-key": name }, name));
    return names.length
      ? h("div", { class: "chips" }, chips)
      : !chosen && empty(t("No entities yet", "还没有实体"), next);
  }
  const region = live(() => get("dashboard/names"), draw);
  const lookUp = form(
    { class: "toolbar" },
    ({ name }) => location.assign(hrefOf(name)),
    filter,
    h("button", {}, t("Look up", "查看")),
  );
  return [h("section", { class: "card" }, lookUp, region), chosen && entity(chosen)];
}

/** @param {{versions: any[]}} history */
function timeline({ versions }) {
  const steps = versions.toReversed().map((version, at) => {
    const [from, until] = [version.from && day(version.from), version.until && day(version.until)];
    const span = until
      ? from
        ? `${from} – ${until}`
        : t(`Until ${until}`, `到 ${until}为止`)
      : from && t(`Since ${from}`, `${from}起`);
    const state = until
      ? badge(at ? t("Replaced", "已被取代") : t("Forgotten", "已遗忘"))
      : badge(t("Current", "现行"), "good");
    return h(
      "li",
      { class: until ? "ended" : "current" },
      h("p", { class: "text" }, version.text),
      meta(state, span, version.why),
      version.source && quotation(version.source),
    );
  });
  return h("section", { class: "card" }, h("ol", { class: "timeline" }, steps));
}

/** @param {URLSearchParams} asked */
export function versions(asked) {
  if (asked.get("ref")) return live(() => get("history", { ref: asked.get("ref") }), timeline);
  let limit = TIMELINES_AT_FIRST;
  function more() {
    limit *= 2;
    region.reload();
  }
  /** @param {{timelines: any[], total: number}} found */
  function draw({ timelines, total }) {
    const next = t(
      "When a note is replaced, with `jizhu remember --replaces` or on the Review page, each of its versions is kept here.",
      "用 `jizhu remember --replaces` 或在审核页取代一条笔记后，它的每个版本都会留在这里。",
    );
    if (!total) return h("section", { class: "card" }, empty(t("Nothing has changed yet", "还没有内容被取代过"), next));
    return [
      timelines.map(timeline),
      total > limit && button(t("Show more", "显示更多"), more, { class: "more", "data-key": "more" }),
    ];
  }
  const region = live(() => get("dashboard/timelines", { limit }), draw);
  return region;
}
