// Regions that follow the files. Controls stand outside them, so nothing that is being typed is redrawn.

import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { button, problem } from "./widgets.js";

/** @typedef {HTMLElement & {reload: () => Promise<void>, redraw: () => void}} Region */

/** @type {Map<Region, {timed: boolean}>} */
const regions = new Map();

/**
 * `timed` is for what changes without any file changing, such as counts of use.
 * @param {() => Promise<any>} load
 * @param {(data: any) => import("./dom.js").Child} draw
 * @returns {Region}
 */
export function live(load, draw, { timed = false } = {}) {
  const loading = h("div", { class: "loading", role: "status", "aria-label": t("Loading", "加载中") });
  const region = Object.assign(h("div", { class: "region", "aria-busy": "true" }, loading), { reload, redraw });
  let [data, drawn, asked, answered] = [undefined, "", 0, 0];

  function redraw() {
    if (data === undefined) return;
    const keyed = () => [...region.querySelectorAll("[data-key]")];
    const before = keyed();
    const place = before.indexOf(document.activeElement ?? region);
    fill(region, draw(data));
    if (place < 0) return;
    // If the focused row is gone, as a finished task is, the keyboard goes on from its neighbour.
    const [after, key] = [keyed(), before[place].getAttribute("data-key")];
    const next = after.find((each) => each.getAttribute("data-key") === key) ?? after[place] ?? after.at(-1);
    if (next instanceof HTMLElement) next.focus({ preventScroll: true });
  }

  async function reload() {
    const turn = ++asked;
    const [result] = await Promise.allSettled([load()]);
    if (turn < answered) return;
    answered = turn;
    if (result.status === "rejected") {
      [data, drawn] = [undefined, ""];
      fill(region, problem(result.reason, button(t("Try again", "重试"), reload)));
    } else if (JSON.stringify(result.value) !== drawn) {
      [data, drawn] = [result.value, JSON.stringify(result.value)];
      redraw();
    }
    region.removeAttribute("aria-busy");
  }

  regions.set(region, { timed });
  reload();
  return region;
}

export async function refresh({ onlyTimed = false } = {}) {
  for (const region of regions.keys()) if (!region.isConnected) regions.delete(region);
  const due = [...regions].filter(([, { timed }]) => timed || !onlyTimed);
  await Promise.all(due.map(([region]) => region.reload()));
}
