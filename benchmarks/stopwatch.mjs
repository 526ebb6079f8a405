// An OpenClaw plugin that times the hooks of all other plugins, by running first and last.

import { appendFileSync } from "node:fs";

const HOOKS = /** @type {const} */ (["before_dispatch", "before_prompt_build", "before_agent_run"]);

export default {
  id: "stopwatch",
  /** @param {import("openclaw/plugin-sdk/plugin-entry").OpenClawPluginApi} api */
  register(api) {
    for (const hook of HOOKS) {
      let started = 0;
      const start = () => {
        started = performance.now();
      };
      const stop = () => appendFileSync(`${api.rootDir}/../times`, `${hook} ${performance.now() - started}\n`);
      api.on(hook, start, { priority: 1000 });
      api.on(hook, stop, { priority: -1000 });
    }
  },
};
