// Our own tools, and the gate in front of other people's.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { originOf, sessionOf, textOf } from "./host.js";
import { child, conversation, installed, reason, state } from "./state.js";

/** @typedef {import("./state.js").Api} Api */
/** @typedef {{ name: string, label: string, description: string, parameters: any, readOnly: boolean }} Definition */
/** @typedef {{ content?: unknown, isError?: boolean, details?: { status?: unknown, exitCode?: unknown, ok?: unknown } }} Result */

/** Made from the definitions in Python. @type {Definition[]} */
const definitions = installed("tools.json");

/** @param {Api} api */
export function registerTools(api) {
  for (const { readOnly, ...definition } of definitions) {
    api.registerTool(
      (ctx) => ({
        ...definition,
        catalogMode: "direct-only",
        async execute(_, given) {
          const talk = conversation(sessionOf(ctx));
          const { messageChannel: channel, requesterSenderId: sender, nativeChannelId: chat } = ctx;
          const origin = originOf(api, ctx, { channel, sender, chat, vouched: ctx.senderIsOwner ?? false });
          const heard = talk.run?.message.heard;
          const isOther = heard?.kind === "person" && ctx.senderIsOwner === false;
          const role = isOther ? "group" : heard?.role;
          const call = { origin, name: definition.name, arguments: given ?? {}, role, project: talk.run?.project };
          const { result, claim } = await child(api)[readOnly ? "ask" : "askOnce"]("tool", call);
          if (claim) talk.held.add(claim);
          return { content: [{ type: "text", text: JSON.stringify(result) }], details: {} };
        },
      }),
      { name: definition.name },
    );
  }
}

/** @param {{ error?: string, result?: unknown }} event */
function outcomeOf({ error, result }) {
  const { content, isError, details } = /** @type {Result} */ (result ?? {});
  const text = textOf(content).slice(0, 20_000);
  const status = typeof details?.status === "string" ? details.status : undefined;
  const failed = isError || details?.ok === false || details?.exitCode || status === "error" || status === "failed";
  return { error: error ?? (failed ? text : undefined), status, text };
}

/** Until Python has read the settings, a tool that they mention may publish. @param {string} workspace @param {string} tool */
function settingsMention(workspace, tool) {
  const file = join(workspace, "jizhu.toml");
  return existsSync(file) && readFileSync(file, "utf8").split(/["']/).includes(tool);
}

/** @param {Api} api */
export function registerGate(api) {
  api.on("before_tool_call", async ({ toolName, toolKind, params, runId, toolCallId }, ctx) => {
    // Code Mode's `exec` runs a script, and each tool that the script calls comes here by itself.
    if (toolKind === "code_mode_exec") return undefined;
    const message = state.runs.get(runId ?? "")?.message;
    if (message?.heard?.kind === "flush" && !message.heard.plan) {
      return { block: true, blockReason: "This conversation is not to be saved. Save nothing; reply NO_REPLY." };
    }
    const { workspace, session, channel, chat } = message?.origin ?? originOf(api, ctx, {});
    if (!(state.gated.get(workspace)?.includes(toolName) ?? settingsMention(workspace, toolName))) return undefined;
    const { held } = conversation(session);
    try {
      await state.settling; // a retry must find the failed call's claim released
      const call = { workspace, tool: toolName, arguments: params, channel, chat, held: [...held] };
      const { claim, refusal } = await child(api).askOnce("admit", call);
      if (refusal) return { block: true, blockReason: refusal };
      if (claim) state.claims.set(`${runId}:${toolCallId}`, { workspace, claim });
      held.delete(claim);
      return undefined;
    } catch (error) {
      return { block: true, blockReason: `It was not sent, since it could be a repeat. ${reason(error)}` };
    }
  });

  api.on("after_tool_call", async (event) => {
    const key = `${event.runId}:${event.toolCallId}`;
    const claimed = state.claims.get(key);
    if (!claimed) return;
    state.claims.delete(key);
    const settled = child(api).ask("settle", { ...claimed, ...outcomeOf(event) });
    state.settling = Promise.allSettled([state.settling, settled]).then(() => undefined);
    await settled;
  });
}
