// An OpenClaw plugin that times the hooks of all other plugins, by running first and last.
// While a hook waits, the gateway does other work; `idle` is the time for which it had none.

import { appendFileSync } from "node:fs";

const HOOKS = /** @type {const} */ (["before_dispatch", "before_prompt_build", "before_agent_run"]);

export default {
  id: "stopwatch",
  /** @param {import("openclaw/plugin-sdk/plugin-entry").OpenClawPluginApi} api */
  register(api) {
    for (const hook of HOOKS) {
      let started = performance.eventLoopUtilization();
      const start = () => {
        started = performance.eventLoopUtilization();
      };
      const stop = () => {
        const { active, idle } = performance.eventLoopUtilization(started);
        appendFileSync(`${api.rootDir}/../times`, `${hook} ${active + idle} ${idle}\n`);
      };
      api.on(hook, start, { priority: 1000 });
      api.on(hook, stop, { priority: -1000 });
    }
  },
};
