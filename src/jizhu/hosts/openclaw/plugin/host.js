// What OpenClaw knows of agents, sessions and senders, gathered for Python to judge.

import * as commands from "openclaw/plugin-sdk/command-auth-native";
import { getPluginRuntimeGatewayRequestScope } from "openclaw/plugin-sdk/plugin-runtime";
import { state } from "./state.js";

/** @typedef {import("./state.js").Api} Api */
/** @typedef {import("./state.js").Origin} Origin */

/** @param {Api} api */
export function config(api) {
  return /** @type {Api["config"]} */ (api.runtime.config.current());
}

/** @param {Api} api */
export function agentIds(api) {
  const { entries, list } = config(api).agents ?? {};
  const ids = entries ? Object.keys(entries) : (list ?? []).map((agent) => agent.id);
  return ids.length ? ids : ["main"];
}

/** @param {Api} api @param {string} agentId */
export function workspaceOf(api, agentId) {
  return api.runtime.agent.resolveAgentWorkspaceDir(config(api), agentId);
}

/** @param {Api} api */
export function workspaces(api) {
  return [...new Set(agentIds(api).map((id) => workspaceOf(api, id)))];
}

/**
 * With `session.scope: "global"`, a message is dispatched to its agent's main session, and then run as "global".
 * @param {{ sessionKey?: string, agentId?: string }} ctx
 */
export function sessionOf({ sessionKey, agentId }) {
  return sessionKey === "global" && agentId ? `agent:${agentId}:main` : sessionKey;
}

/**
 * How much of its own files OpenClaw puts into this turn.
 * @param {Api} api @param {string | undefined} agentId @param {boolean} isFirstTurn
 */
export function injection(api, agentId, isFirstTurn) {
  const { defaults, entries, list } = config(api).agents ?? {};
  const own = entries?.[agentId ?? ""] ?? list?.find(({ id }) => id === agentId);
  const { contextInjection: when, bootstrapMaxChars, bootstrapTotalMaxChars } = { ...defaults, ...own };
  const isLeftOut = when === "never" || (when === "continuation-skip" && !isFirstTurn);
  return { hostCharacters: isLeftOut ? 0 : bootstrapMaxChars, hostTotal: bootstrapTotalMaxChars };
}

/**
 * The runtime that runs this turn, such as "openclaw" or "codex", if OpenClaw can tell.
 * @param {Api} api @param {{ sessionKey?: string, agentId?: string, modelProviderId?: string, modelId?: string }} ctx
 */
export function runtimeOf(api, { sessionKey, agentId, modelProviderId: provider, modelId }) {
  try {
    const sessionEntry = sessionKey ? api.runtime.agent.session.getSessionEntry({ sessionKey, agentId }) : undefined;
    if (!provider || !modelId) return sessionEntry?.agentHarnessId;
    const scope = { cfg: config(api), agentId, sessionKey, sessionEntry };
    return commands.resolveEffectiveAgentRuntime({ ...scope, provider, modelId });
  } catch {
    return undefined;
  }
}

/** The rights of the gateway client whose request this is, if it is one. */
export function clientScopes() {
  return getPluginRuntimeGatewayRequestScope()?.client?.connect?.scopes;
}

/**
 * The memory is that of the agent's own workspace, not of a sandbox copy or a task's folder.
 * @param {Api} api
 * @param {{ sessionKey?: string, agentId?: string }} ctx
 * @param {Partial<Origin>} seen
 * @returns {Origin}
 */
export function originOf(api, ctx, seen) {
  const sessionKey = sessionOf(ctx);
  const agent = ctx.agentId ?? /^agent:([^:]+):/.exec(sessionKey ?? "")?.[1] ?? agentIds(api)[0];
  return {
    workspace: workspaceOf(api, agent),
    session: sessionKey,
    owners: (config(api).commands?.ownerAllowFrom ?? []).map(String),
    earlier: state.conversations.get(sessionKey ?? "")?.earlier,
    inGroup: state.groups.has(`${seen.channel}:${seen.chat}`),
    vouched: state.vouched.get(`${seen.channel}:${seen.sender}`),
    ...seen,
  };
}

/**
 * A conversation as the source of another's turn, with its own sources if it is a sub-agent.
 * @param {Api} api @param {string | undefined} sessionKey @returns {Origin | undefined}
 */
export function sourceOf(api, sessionKey, depth = 0) {
  if (!sessionKey || depth > 8) return undefined;
  const source = sourceOf(api, parentOf(api, sessionKey), depth + 1);
  return originOf(api, { sessionKey }, { provenance: "inter_session", source });
}

/** @param {Api} api @param {string} [sessionKey] */
export function parentOf(api, sessionKey) {
  if (!sessionKey || !/:(?:subagent|acp):/.test(sessionKey)) return undefined;
  return api.runtime.agent.session.getSessionEntry({ sessionKey })?.spawnedBy;
}

/** @param {unknown} content A message's or a tool result's. */
export function textOf(content) {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => (part?.type === "text" ? [part.text] : [])).join("\n");
}
