// The loop of every turn: write the message, inject memory, save the conclusions.

import { setTimeout as sleep } from "node:timers/promises";
import { expectFlush, flushedSession } from "./flush.js";
import { clientScopes, injection, originOf, parentOf, runtimeOf, sessionOf, sourceOf, textOf } from "./host.js";
import { child, conversation, reason, state } from "./state.js";

/** @typedef {import("./state.js").Api} Api */
/** @typedef {import("./state.js").Message} Message */
/** @typedef {import("./state.js").Run} Run */
/** @typedef {{ role?: string, content?: unknown, timestamp?: number, stopReason?: string, __openclaw?: { turnTainted?: boolean } }} Entry */

// OpenClaw gives up on a hook after 15 s.
const HOOK_MS = 11_000;
const RECALL_SECONDS = 4;
const INBOX_SIZE = 20;
const EXCHANGE_CHARACTERS = 4000;

/** @template T @param {number} ms @param {Promise<T>} work @param {T} [ifLate] */
async function within(ms, work, ifLate) {
  const done = new AbortController();
  try {
    return await Promise.race([work, sleep(Math.max(ms, 0), ifLate, { signal: done.signal })]);
  } finally {
    done.abort();
  }
}

/** @param {unknown} cause */
function notSaved(cause) {
  return (
    `jizhu could not save this message, so the agent was not given it. ${reason(cause)}\n` +
    "Run `jizhu openclaw status` to see why, or `openclaw plugins disable jizhu` to go on without memory."
  );
}

/** @param {Api} api @param {Message} message */
async function hear(api, message) {
  const { origin, text, id } = message;
  /** @type {import("./state.js").Heard} */
  const heard = await child(api).ask("hear", { origin, text, id });
  message.heard = heard;
  if (heard.gated) state.gated.set(origin.workspace, heard.gated);
  if (heard.kind !== "flush") conversation(origin.session).plan = heard.plan;
  return heard;
}

/** Only for when Python cannot be asked. @param {Message} message */
function needsSaving({ origin, text }) {
  const { session = "", channel, sender, owners, scopes } = origin;
  const isListed = owners.includes(`${channel}:${sender}`) || owners.includes(sender ?? "");
  const isOwner = origin.vouched ?? (isListed || (channel === "webchat" && scopes?.includes("operator.admin")));
  const isPerson = (origin.trigger ?? "user") === "user" && (origin.provenance ?? "external_user") === "external_user";
  const isPrivate = !origin.inGroup && !/:(?:group|channel|subagent):|:incognito-[^:]*$/.test(session);
  return Boolean(isOwner) && isPerson && isPrivate && !text.startsWith("/");
}

/**
 * The dispatched messages that a prompt is made of: one, or several that were queued and joined.
 * @param {string | undefined} sessionKey @param {string} prompt @param {string | undefined} sender
 */
function takeDispatched(sessionKey, prompt, sender) {
  const talk = conversation(sessionKey);
  const own = talk.inbox.filter(({ origin, text }) => origin.sender === sender && text.trim());
  const same = own.findLast(({ text }) => text.trim() === prompt.trim());
  const taken = same ? [same] : own.filter(({ text }) => prompt.includes(text.trim()));
  talk.inbox = talk.inbox.filter((message) => !taken.includes(message));
  return taken;
}

/** @param {Api} api @param {Run} run */
function write(api, run) {
  run.written = hear(api, run.message).then(() => undefined, reason);
}

/** For a message that is too short to be searched alone. @param {Entry[]} history */
function lastExchange(history) {
  const at = history.findLastIndex((entry) => entry.role === "assistant" && textOf(entry.content));
  const asked = history.slice(0, Math.max(at, 0)).findLast((entry) => entry.role === "user");
  return [asked, history[at]].map((entry) => textOf(entry?.content).slice(0, EXCHANGE_CHARACTERS));
}

/** @param {Entry[]} history */
function isUnanswered(history) {
  const since = history.findLast((entry) => entry.role === "compactionSummary")?.timestamp ?? 0;
  return !history.some((e) => e.role === "assistant" && e.stopReason !== "error" && (e.timestamp ?? 1) > since);
}

/** @param {Api} api @param {Run} run @param {Entry[]} history @param {number} deadline */
async function contextFor(api, run, history, deadline) {
  const { origin, text, heard } = run.message;
  if (!heard || heard.failure) return undefined;
  const talk = conversation(origin.session);
  const isNew = isUnanswered(history);
  // A heartbeat or someone else may be the first to speak in the owner's conversation.
  talk.owed ||= isNew;
  const isItsOwn = heard.role !== "group" || /:(?:group|channel):/.test(origin.session ?? "");
  run.fresh ||= isNew || (talk.owed && isItsOwn);
  // On Codex, an incognito thread refuses a turn whose system prompt has changed.
  const isFrozen = run.runtime === "codex" && /:incognito-[^:]*$/.test(origin.session ?? "");
  const left = deadline - performance.now();
  const asked = child(api).ask("context", {
    ...heard,
    workspace: origin.workspace,
    session: isFrozen ? undefined : (origin.session ?? ""),
    text,
    previous: lastExchange(history),
    injectsMemory: run.runtime === "openclaw",
    fresh: Boolean(run.fresh),
    ...injection(api, run.agent, isNew),
    withheld: talk.withheld,
    seconds: Math.min(RECALL_SECONDS, left / 1000 - 0.5),
  });
  const context = await within(left, asked);
  if (context?.booted && isItsOwn) talk.owed = false;
  heard.notes = context?.notes ?? heard.notes; // the news of learning is given once, and a retry needs it too
  run.project = context?.project ?? undefined;
  run.injected ||= Boolean(context?.text || context?.standing);
  // Of the two ends of the system prompt, only the first is in the part that providers cache.
  return { prependSystemContext: context?.standing || undefined, prependContext: context?.text || undefined };
}

/** @param {Api} api */
export function registerTurns(api) {
  // A message that is steered into a busy run passes no other hook.
  api.on("before_dispatch", async (event, ctx) => {
    const seen = { channel: event.channel, sender: event.senderId, chat: ctx.conversationId };
    if (event.isGroup) state.groups.set(`${seen.channel}:${seen.chat}`, true);
    if (event.sessionKey === "global") return undefined; // only the prompt hook is told which agent it is for
    const origin = originOf(api, event, { ...seen, scopes: clientScopes() });
    // With nothing typed, as in a voice note, `content` is the body inside the channel's envelope.
    const text = event.body !== undefined && event.content.includes(event.body) ? event.body : event.content;
    /** @type {Message} */
    const message = { origin, text, id: event.messageId ?? crypto.randomUUID(), at: Date.now() };
    const failure = await hear(api, message).then(
      (heard) => heard.failure,
      (error) => needsSaving(message) && notSaved(error),
    );
    if (failure) return { handled: true, text: failure };
    const talk = conversation(event.sessionKey);
    talk.inbox = [...talk.inbox.slice(1 - INBOX_SIZE), message];
    if (!text.startsWith("/")) expectFlush(talk, "before");
    return undefined;
  });

  // It fires again for each retry of a run, at times with the host's words in place of the user's.
  api.on("before_prompt_build", async (event, ctx) => {
    const deadline = performance.now() + HOOK_MS;
    const history = /** @type {Entry[]} */ (event.messages);
    let run = state.runs.get(ctx.runId ?? "");
    if (!run) {
      const text = event.currentUserMessage ?? event.prompt;
      const taken =
        ctx.inputProvenance && ctx.inputProvenance.kind !== "external_user"
          ? []
          : takeDispatched(sessionOf(ctx), text, ctx.senderId);
      const from = ctx.trigger === "memory" ? flushedSession(history) : ctx.inputProvenance?.sourceSessionKey;
      const origin = originOf(api, ctx, {
        trigger: ctx.trigger,
        provenance: ctx.inputProvenance?.kind,
        channel: ctx.channel,
        sender: ctx.senderId,
        chat: ctx.chatId,
        scopes: clientScopes(),
        source: sourceOf(api, parentOf(api, ctx.sessionKey) ?? from),
      });
      const dispatched = taken.at(-1);
      const message = dispatched ?? { origin, text, id: event.currentUserMessageId ?? ctx.runId };
      run = { message, agent: ctx.agentId, started: Date.now(), written: Promise.resolve(undefined) };
      if (dispatched?.heard) dispatched.heard.notes = taken.flatMap(({ heard }) => heard?.notes ?? []);
      else write(api, run);
      if (ctx.runId) state.runs.set(ctx.runId, run);
    }
    const talk = conversation(sessionOf(ctx));
    talk.run = run;
    talk.flushBy = 0;
    run.runtime = runtimeOf(api, ctx);
    state.lastTurn = Date.now();
    await within(HOOK_MS, run.written);
    if (run.message.heard?.kind === "person") talk.earlier = run.message.heard.role;
    try {
      return await contextFor(api, run, history, deadline);
    } catch (error) {
      api.logger.warn(`jizhu: nothing was recalled. ${reason(error)}`);
      return undefined;
    }
  });

  // The last hook before the model, and the first in which OpenClaw says whether the sender is the owner.
  api.on("before_agent_run", async ({ senderIsOwner }, ctx) => {
    const run = state.runs.get(ctx.runId ?? "");
    if (!run) return undefined;
    const { message } = run;
    const { origin, heard } = message;
    if (senderIsOwner !== undefined && (heard?.kind ?? "person") === "person") {
      origin.vouched = senderIsOwner;
      if (origin.sender && origin.channel !== "webchat") {
        state.vouched.set(`${origin.channel}:${origin.sender}`, senderIsOwner);
      }
      if (heard?.role === "owner" && !senderIsOwner && run.injected) {
        const message = "jizhu took this sender for the owner, and OpenClaw does not. The turn was stopped.";
        return { outcome: "block", reason: "private memory in another's turn", message };
      }
      if (heard && !origin.inGroup && (heard.role === "owner") !== senderIsOwner) write(api, run);
    }
    const cause = await within(HOOK_MS, run.written, "The write is taking too long.");
    if (message.heard?.kind === "person") conversation(sessionOf(ctx)).earlier = message.heard.role;
    const failure = message.heard?.failure ?? (cause && needsSaving(message) ? notSaved(cause) : undefined);
    return failure ? { outcome: "block", reason: "the message was not saved", message: failure } : undefined;
  });

  api.on("agent_end", async (event, ctx) => {
    const run = state.runs.get(event.runId ?? ctx.runId ?? "");
    const talk = conversation(sessionOf(ctx));
    if (talk.run === run) talk.run = undefined;
    if (!run || run.message.heard?.kind === "flush") return;
    expectFlush(talk, "after");
    const replies = /** @type {Entry[]} */ (event.messages).filter(
      (entry) => entry.role === "assistant" && (entry.timestamp ?? 0) >= run.started,
    );
    talk.repliedAt = replies.at(-1)?.timestamp ?? talk.repliedAt;
    const { origin, text, heard } = run.message;
    if (!heard?.flushes || heard.failure || !replies.length) return;
    await child(api).ask("conclude", {
      workspace: origin.workspace,
      session: origin.session ?? "",
      said: heard.kind === "person" ? text : "",
      replies: replies.filter((reply) => reply.stopReason !== "toolUse").map((reply) => textOf(reply.content)),
      tainted: replies.some((reply) => reply.__openclaw?.turnTainted),
    });
  });

  // A compaction in the middle of a run is answered before any prompt hook sees it.
  api.on("after_compaction", (_, ctx) => {
    conversation(sessionOf(ctx)).owed = true;
  });
}
