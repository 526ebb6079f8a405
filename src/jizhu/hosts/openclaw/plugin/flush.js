// Whose flush it is. OpenClaw asks for a plan without naming the conversation, just before or after its run.

import { state } from "./state.js";

const WAIT_MS = { before: 60_000, after: 10_000 };

/** @param {import("./state.js").Conversation} talk @param {"before" | "after"} when Its run. */
export function expectFlush(talk, when) {
  talk.flushBy = performance.now() + WAIT_MS[when];
}

/** The conversations that may be meant, the likeliest first. */
function candidates() {
  const known = [...state.conversations].filter(([, talk]) => talk.plan !== undefined).reverse();
  const expected = known.filter(([, talk]) => (talk.flushBy ?? 0) > performance.now());
  return expected.length ? expected : known.slice(0, 1);
}

/** Another conversation never cancels the owner's flush. If it is flushed by mistake, its writes are blocked. */
export function flushPlan() {
  return candidates().find(([, talk]) => talk.plan)?.[1].plan;
}

/**
 * The flush turn has a session of its own, and only its history tells whose it is.
 * Failing that, it is taken for one that must not be saved, if it could be.
 * @param {{ role?: string, timestamp?: number }[]} history
 */
export function flushedSession(history) {
  const last = history.findLast((entry) => entry.role === "assistant")?.timestamp;
  const known = last ? [...state.conversations].find(([, talk]) => talk.repliedAt === last) : undefined;
  return (known ?? candidates().find(([, talk]) => !talk.plan))?.[0];
}
