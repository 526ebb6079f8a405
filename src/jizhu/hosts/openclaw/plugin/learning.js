// Lends each agent's own model to Python, which decides when to learn and what to ask.
import { existsSync, realpathSync } from "node:fs";
import { runDetachedWebhookWork } from "openclaw/plugin-sdk/webhook-request-guards";
import { agentIds, workspaceOf } from "./host.js";
import { child, reason } from "./state.js";

/** @typedef {import("./state.js").Api} Api */
/** @typedef {{ system?: string, prompt?: string, done?: boolean, result?: unknown, error?: string }} Step */

const POLL_MS = 15_000;
const MODEL_MS = 180_000;

// OpenClaw loads several copies of a plugin, and hooks run in another than the timer.
const shared = /** @type {Record<symbol, { busy: Set<string>, urgent: boolean }>} */ (
  /** @type {unknown} */ (globalThis)
);
const key = Symbol.for("jizhu.learning.1");
shared[key] ??= { busy: new Set(), urgent: false };
const learning = shared[key];

/** @param {Api} api @param {string} agentId @param {Step} step */
async function complete(api, agentId, { system, prompt = "" }) {
  try {
    // llm.complete cannot name an agent, and fails where there are several.
    const request = { agentId, message: prompt, extraSystemPrompt: system, timeoutMs: MODEL_MS };
    return { text: (await api.runtime.subagent.complete(request)).text };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? ` (${reason(error.cause)})` : "";
    return { error: `${reason(error)}${cause}`.slice(0, 300) };
  }
}

/** @param {Api} api @param {string} agentId @param {object} options @returns {Promise<Step>} */
async function learn(api, agentId, options) {
  const visit = { ...options, workspace: workspaceOf(api, agentId), run: crypto.randomUUID() };
  let answer = {};
  for (;;) {
    /** @type {Step} */
    const step = await child(api).askOnce("learn", { ...visit, ...answer });
    if (step.done) return step;
    answer = step.prompt ? await complete(api, agentId, step) : {};
  }
}

/** @param {Api} api */
async function learnWhatIsDue(api) {
  const { urgent } = learning;
  learning.urgent = false;
  for (const agentId of agentIds(api)) {
    const workspace = workspaceOf(api, agentId);
    if (learning.busy.has(workspace) || !existsSync(workspace)) continue;
    learning.busy.add(workspace);
    try {
      const { error } = await learn(api, agentId, { urgent });
      if (error) api.logger.warn(`jizhu: nothing was learned. ${error}`);
    } finally {
      learning.busy.delete(workspace);
    }
  }
}

/** @param {Api} api */
export function registerLearning(api) {
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  /** @param {unknown} error */
  const warn = (error) => api.logger.warn(`jizhu: nothing was learned. ${reason(error)}`);
  api.registerService({
    id: "jizhu-learning",
    start() {
      // A timer inherits the request that started it. After a reload that has ended, and the model is refused.
      timer = setInterval(() => runDetachedWebhookWork(() => learnWhatIsDue(api)).catch(warn), POLL_MS).unref();
    },
    stop() {
      clearInterval(timer);
    },
  });
  api.on("before_compaction", () => {
    learning.urgent = true;
  });
  api.registerGatewayMethod("jizhu.learn", async ({ params, respond }) => {
    const isAsked = (/** @type {string} */ folder) => existsSync(folder) && realpathSync(folder) === params.workspace;
    const agentId = agentIds(api).find((id) => isAsked(workspaceOf(api, id)));
    const options = { typed: true, imported: Boolean(params.imported) };
    const failed = (/** @type {unknown} */ error) => ({ error: reason(error) });
    respond(
      true,
      agentId
        ? await learn(api, agentId, options).catch(failed)
        : failed("No agent of this gateway has that workspace."),
    );
  });
}
