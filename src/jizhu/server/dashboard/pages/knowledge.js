import { address } from "../api.js";
import { entities, versions } from "../knowledge/notes.js";
import { entries, snippets } from "../knowledge/stores.js";
import { t } from "../language.js";
import { tabs } from "../widgets.js";

const LABELS = {
  entries: t("Entries", "条目"),
  snippets: t("Snippets", "片段"),
  entities: t("Entities", "实体"),
  versions: t("Versions", "版本变化"),
};

/** @param {URLSearchParams} asked */
export function page(asked) {
  const views = Object.entries({ entries, snippets, entities, versions });
  const [name, view] = views.find(([each]) => each === asked.get("view")) ?? views[0];
  return [tabs(LABELS, name, (each) => address("knowledge", { view: each })), view(asked)];
}
