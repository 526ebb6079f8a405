// Doctor's findings and the open pairs. Overview and Review draw the same answer.

import { get } from "./api.js";
import { h } from "./dom.js";
import { t } from "./language.js";
import { live } from "./live.js";

/** @typedef {{findings: any[], conflicts: any[], checking: boolean}} Checked */

/** @param {(checked: Checked) => import("./dom.js").Child} draw @param {Element} [owner] */
export const checkup = (draw, owner) =>
  live(() => get("dashboard/checkup"), draw, { timed: true, isUnfinished: ({ checking }) => checking, owner });

export const stillChecking = () =>
  h(
    "p",
    { class: "muted checking", role: "status" },
    t("Still checking. The first time can take some minutes.", "正在检查，第一次可能需要几分钟。"),
  );
