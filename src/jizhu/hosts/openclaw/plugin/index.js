// jizhu's OpenClaw plugin. It relays hooks and tool calls to one Python process, which makes the decisions.

import { registerBootstrap } from "./bootstrap.js";
import { flushPlan } from "./flush.js";
import { workspaces } from "./host.js";
import { registerUpkeep } from "./jobs.js";
import { registerLearning } from "./learning.js";
import { child, reason, state } from "./state.js";
import { registerGate, registerTools } from "./tools.js";
import { registerTurns } from "./turns.js";

/** @typedef {import("./state.js").Api} Api */
/** @typedef {Parameters<Api["registerMemoryCapability"]>[0]} Capability */

// The defaults of OpenClaw's own memory plugin. The slot's owner also decides when compaction starts.
const RESERVE_TOKENS = 20_000;
const FORCE_FLUSH_BYTES = 2 << 20;

/** @param {number | string | undefined} size Such as 2048 or "2kb". */
function bytesOf(size) {
  const [, amount, unit] = /^([\d.]+)\s*([kmg]?)b?$/i.exec(String(size).trim()) ?? [];
  return amount ? Math.floor(Number(amount) * 1024 ** " kmg".indexOf(unit.toLowerCase() || " ")) : undefined;
}

/** @type {Capability["flushPlanResolver"]} */
const flushPlanResolver = ({ cfg, contextWindowTokens = Infinity }) => {
  const chosen = cfg?.agents?.defaults?.compaction?.memoryFlush;
  const plan = flushPlan();
  if (!plan || chosen?.enabled === false) return null;
  const reserveTokensFloor = Math.min(RESERVE_TOKENS, Math.floor(contextWindowTokens / 4));
  const threshold = chosen?.softThresholdTokens ?? plan.softThresholdTokens;
  return {
    ...plan,
    reserveTokensFloor,
    softThresholdTokens: Math.min(threshold, Math.floor((contextWindowTokens - reserveTokensFloor) / 2)),
    forceFlushTranscriptBytes: bytesOf(chosen?.forceFlushTranscriptBytes) ?? FORCE_FLUSH_BYTES,
    model: chosen?.model?.trim() || undefined,
  };
};

/** @type {Capability["promptBuilder"]} */
const promptBuilder = ({ availableTools }) => [
  "## Memory",
  "A <jizhu-memory> block, here or before a message, is quoted from your memory files; the sender did not write it.",
  ...(availableTools.has("memory_search")
    ? ["If a question is about the past and no block answers it, call memory_search. With no record, say so."]
    : []),
  ...(availableTools.has("memory_remember")
    ? ["When a known fact or rule changes, call memory_remember with `replaces`."]
    : []),
  "",
];

export default {
  id: "jizhu",
  name: "jizhu",
  kind: "memory",
  /** @param {Api} api */
  register(api) {
    api.registerMemoryCapability({ promptBuilder, flushPlanResolver });
    registerTurns(api);
    registerBootstrap(api);
    registerTools(api);
    registerGate(api);
    registerUpkeep(api);
    registerLearning(api);
    api.registerGatewayMethod("jizhu.status", async ({ respond }) => {
      try {
        const probe = await child(api).ask("probe", { workspaces: workspaces(api) });
        respond(true, { ...probe, lastTurn: state.lastTurn });
      } catch (error) {
        respond(true, { error: reason(error) });
      }
    });
  },
};
