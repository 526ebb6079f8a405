import { svg } from "./dom.js";

/** @type {Record<string, string>} */
const PATHS = {
  overview: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  changes: "M4.5 12a7.5 7.5 0 1 0 2.4-5.5L4.5 8.8M4.5 4.5v4.3h4.3M12 8v4.3l3 1.7",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20",
  agent:
    "M2.5 12C5 7.5 8.5 5.5 12 5.5s7 2 9.5 6.5c-2.5 4.5-6 6.5-9.5 6.5s-7-2-9.5-6.5M9.5 12a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
  files: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4",
  tasks: "M4 4h16v16H4zM8.5 12.5l2.5 2.5l4.5-5.5",
  knowledge: "M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5c2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5v13",
  review: "M12 3l7.5 3v6c0 4-3 7.5-7.5 9c-4.5-1.5-7.5-5-7.5-9V6zM12 8v5M12 16v.2",
  usage: "M4 4v16h16M8.5 16v-4M13 16V8M17.5 16v-6",
  theme: "M4 12a8 8 0 1 0 16 0a8 8 0 1 0-16 0M12 4v16M12 9l4-3.5M12 14l7-6M12 19l8-7",
};

/** @param {string} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
