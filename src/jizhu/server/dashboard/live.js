// Regions that follow the files. Controls stand outside them, so nothing that is being typed is redrawn.

import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { steadily } from "./presses.js";
import { button, problem } from "./widgets.js";

/** @typedef {HTMLElement & {reload: () => Promise<void>, redraw: () => void}} Region */
/** @typedef {"changed" | "timed" | "unfinished"} Occasion Each also reloads what those after it do. */

/** @type {Map<Region, {isDue: (occasion: Occasion) => boolean, owner: Element, first: Promise<void>}>} */
const regions = new Map();

/**
 * `timed` is for what changes without any file changing, such as counts of use. A region that failed, or whose data
 * `isUnfinished`, asks again at each pulse. One that another region draws names an `owner` that outlives both.
 * @param {() => Promise<any>} load
 * @param {(data: any) => import("./dom.js").Child} draw
 * @param {{timed?: boolean, isUnfinished?: (data: any) => boolean, owner?: Element}} options
 * @returns {Region}
 */
export function live(load, draw, { timed = false, isUnfinished, owner } = {}) {
  const loading = h("div", { class: "loading", role: "status", "aria-label": t("Loading", "加载中") });
  const region = Object.assign(h("div", { class: "region", "aria-busy": "true" }, loading), { reload, redraw });
  let [data, drawn, asked, answered, isBehind] = [undefined, "", 0, 0, false];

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

  /** While the server is away, the frame says so, and what was drawn stays. @param {any} error */
  function fail(error) {
    if (error.code === "offline" || drawn === error.message) return;
    [data, drawn] = [undefined, error.message];
    fill(region, problem(error, button(t("Try again", "重试"), reload)));
  }

  async function reload() {
    const turn = ++asked;
    const [result] = await Promise.allSettled([load()]);
    if (turn < answered) return;
    answered = turn;
    isBehind = result.status === "rejected" || Boolean(isUnfinished?.(result.value));
    if (result.status === "rejected") fail(result.reason);
    else if (JSON.stringify(result.value) !== drawn) {
      const isFirst = !drawn;
      [data, drawn] = [result.value, JSON.stringify(result.value)];
      if (isFirst) redraw();
      else steadily(redraw);
    }
    region.removeAttribute("aria-busy");
  }

  /** @param {Occasion} occasion */
  const isDue = (occasion) =>
    occasion === "changed" || (asked === answered && (isBehind || (timed && occasion === "timed")));
  regions.set(region, { isDue, owner: owner ?? region, first: reload() });
  return region;
}

/** Once every region has had its first answer. */
export const loaded = () => Promise.all([...regions.values()].map(({ first }) => first));

/** @param {Occasion} occasion */
export async function refresh(occasion = "changed") {
  for (const [region, { owner }] of regions) if (!owner.isConnected) regions.delete(region);
  await Promise.all([...regions].map(([region, { isDue }]) => isDue(occasion) && region.reload()));
}
