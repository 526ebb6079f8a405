import { address } from "./api.js";
import { h, svg } from "./dom.js";
import { counted, day, number, t } from "./language.js";

const DAY_MS = 86_400_000;
const WEEKS = 53;
const CELL = 16;

/** @param {number} value @param {number} most @param {string} caption */
export function gauge(value, most, caption) {
  const share = value / most;
  const arc = { d: "M14 94a80 80 0 0 1 160 0", pathLength: 100 };
  const tone = share > 1 ? "error" : share > 0.85 ? "warning" : "good";
  const meter = { role: "meter", "aria-valuenow": value, "aria-valuemax": Math.max(most, value) };
  return svg(
    "svg",
    { class: `gauge ${tone}`, viewBox: "0 0 188 104", "aria-label": `${value} ${caption}`, ...meter },
    svg("path", { ...arc, class: "track" }),
    value > 0 && svg("path", { ...arc, "stroke-dasharray": `${Math.min(share, 1) * 100} 200` }),
    svg("text", { x: 94, y: 74, class: "figure" }, number(value)),
    svg("text", { x: 94, y: 94 }, caption),
  );
}

/** A square for each day of the past year; a column is a week. @param {any[]} activity @param {string} today */
export function calendar(activity, today) {
  const byDay = new Map(activity.map((entry) => [entry.day, entry]));
  // Shaded by rank, so that days differ whether they are much alike or one dwarfs the rest.
  const counts = [...new Set(activity.map((entry) => entry.notes))].sort((a, b) => a - b);
  const length = (WEEKS - 1) * 7 + ((new Date(today).getUTCDay() + 6) % 7) + 1;
  const parts = Array.from({ length }, (_, at) => {
    const iso = new Date(Date.parse(today) - (length - 1 - at) * DAY_MS).toISOString().slice(0, 10);
    const [x, y, entry] = [Math.floor(at / 7) * CELL, (at % 7) * CELL + 18, byDay.get(iso)];
    const level = entry ? Math.ceil((4 * (counts.indexOf(entry.notes) + 1)) / counts.length) : 0;
    const square = svg("rect", { x, y, width: CELL - 3, height: CELL - 3, rx: 3, class: `level-${level}` });
    const opensMonth = at % 7 === 0 && Number(iso.slice(8)) <= 7 && at < length - 7;
    const month = opensMonth && svg("text", { x, y: 10 }, day(iso, { month: "short" }));
    if (!entry) return [month, square];
    const title = svg("title", {}, `${day(iso)}: ${counted(entry.notes, "note", "条")}`);
    const href = address("files", { path: entry.path });
    // Tab stops at the latest day alone; the Files page lists them all.
    return [month, svg("a", { href, tabindex: entry === activity.at(-1) ? 0 : -1 }, title, square)];
  });
  const label = t("Notes on each day of the past year", "过去一年每天的记录数");
  const frame = { viewBox: `0 0 ${WEEKS * CELL - 3} ${7 * CELL + 16}`, role: "group", "aria-label": label };
  return h("div", { class: "calendar" }, svg("svg", frame, parts));
}

/**
 * A column for each day, stacked by series. What no series accounts for is grey.
 * @param {string[]} days @param {number[]} totals @param {{counts: number[]}[]} series
 */
export function stackedDays(days, totals, series) {
  const top = 2 * Math.ceil(Math.max(1, ...totals) / 2);
  const columns = days.map((iso, at) => {
    const counts = series.map((each) => each.counts[at]);
    const rest = totals[at] - counts.reduce((sum, count) => sum + count, 0);
    const blocks = [...counts, rest].map(
      (count, rank) =>
        count > 0 &&
        h("span", {
          class: rank < series.length ? `series-${rank}` : "series-rest",
          style: { height: `${(100 * count) / top}%` },
        }),
    );
    return h("div", { title: `${day(iso)}: ${counted(totals[at], "use", "次")}` }, blocks);
  });
  const ticks = [0, 0.5, 1].map((share) => days[Math.round(share * (days.length - 1))]);
  return h(
    "div",
    { class: "chart", role: "img", "aria-label": t("Uses on each day", "每天的使用次数") },
    h(
      "div",
      { class: "scale" },
      [top, top / 2, 0].map((value) => h("span", {}, number(value))),
    ),
    h("div", { class: "plot" }, columns),
    h(
      "div",
      { class: "ticks" },
      ticks.map((iso) => h("span", {}, day(iso, { month: "short", day: "numeric" }))),
    ),
  );
}
