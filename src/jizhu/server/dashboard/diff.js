// A unified diff, of one file or several.

import { h } from "./dom.js";
import { t } from "./language.js";

/** @typedef {{path: string, from?: string, lines: string[]}} FileDiff */

/** @type {Record<string, "ins" | "del">} */
const TAGS = { "+": "ins", "-": "del" };

/** @param {string} unified @returns {FileDiff[]} */
export function filesIn(unified) {
  const [lines, files] = [unified.split("\n"), /** @type {FileDiff[]} */ ([])];
  for (let at = 0; at < lines.length; at++) {
    const [line, next = ""] = [lines[at], lines[at + 1]];
    if (line.startsWith("--- ") && next.startsWith("+++ ")) {
      files.push({ path: (next === "+++ /dev/null" ? line : next).slice(4), lines: [] });
      at++;
    } else if (line.startsWith("rename from ")) {
      files.push({ path: next.replace("rename to ", ""), from: line.replace("rename from ", ""), lines: [] });
      at++;
    } else if (files.length) files[files.length - 1].lines.push(line);
    else files.push({ path: "", lines: [line] });
  }
  return files;
}

/** A note's cues and marks stand in comments, which are dimmed. @param {string} line */
function row(line) {
  if (!TAGS[line[0]]) return h("div", {}, /^(@@|…)/.test(line) ? "⋯" : line.slice(1));
  const parts = line.slice(1).split(/(<!--.*?-->)/);
  return h(
    TAGS[line[0]],
    {},
    parts.map((part, at) => (at % 2 ? h("small", {}, part) : part)),
  );
}

/** @param {string | FileDiff[]} changed */
export function diff(changed) {
  const files = typeof changed === "string" ? filesIn(changed) : changed;
  const rows = files.map(({ path, from, lines }) => [
    (files.length > 1 || from) && h("strong", {}, from ? `${from} → ${path}` : path),
    ...lines.slice(1).map(row),
  ]);
  return h("div", { class: "diff", tabindex: 0, role: "group", "aria-label": t("Changed lines", "改动的行") }, rows);
}
