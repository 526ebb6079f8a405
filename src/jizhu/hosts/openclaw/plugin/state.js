// What the plugin remembers between hooks. OpenClaw loads several copies of a plugin, so it lives on globalThis.

import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { Child } from "./child.js";

/** @typedef {import("openclaw/plugin-sdk/plugin-entry").OpenClawPluginApi} Api */
/** @typedef {"owner" | "subagent" | "group"} Role */
/** @typedef {{ softThresholdTokens: number, prompt: string, systemPrompt: string, relativePath: string }} Plan */

/**
 * The fields of `Origin` in callers.py.
 * @typedef {{ workspace: string, session?: string, trigger?: string, provenance?: string, channel?: string,
 *   sender?: string, chat?: string, inGroup?: boolean, owners: string[], scopes?: string[], vouched?: boolean,
 *   earlier?: Role, source?: Origin }} Origin
 */
/**
 * The fields of `Heard` in runs.py.
 * @typedef {{ role: Role, kind: string, failure: string | null, notes: string[], plan: Plan | null,
 *   gated: string[] | null, flushes: boolean }} Heard
 */
/** @typedef {{ origin: Origin, text: string, id?: string, at?: number, heard?: Heard }} Message */
/**
 * @typedef {object} Run
 * @property {Message} message
 * @property {Promise<string | undefined>} written Gives the cause, if Python could not be asked.
 * @property {string} [agent]
 * @property {string} [runtime]
 * @property {number} started
 * @property {boolean} [fresh] Whether it gets the boot context, on every attempt.
 * @property {boolean} [injected]
 * @property {string} [project]
 */
/**
 * @typedef {object} Conversation
 * @property {Message[]} inbox Dispatched messages that no run has begun with.
 * @property {Set<string>} held Publish claims that the agent took by hand.
 * @property {Role} [earlier]
 * @property {Run} [run]
 * @property {boolean} [owed] Whether its owner still lacks the boot context.
 * @property {boolean} [withheld] Whether OpenClaw was last kept from injecting the private files.
 * @property {number} [repliedAt]
 * @property {Plan | null} [plan] How it is flushed; null if it is not.
 * @property {number} [flushBy] Until when OpenClaw may be about to flush it.
 */

/** A map that forgets its oldest entries. @template T @extends {Map<string, T>} */
class Recent extends Map {
  /** @override @param {string} key @param {T} value */
  set(key, value) {
    this.delete(key);
    if (this.size >= 1000) this.delete(this.keys().next().value ?? "");
    return super.set(key, value);
  }
}

function emptyState() {
  return {
    /** @type {Child | undefined} */ child: undefined,
    /** @type {Recent<Run>} */ runs: new Recent(),
    /** @type {Recent<Conversation>} */ conversations: new Recent(),
    /** Whether OpenClaw last took `channel:sender` for the owner. @type {Recent<boolean>} */ vouched: new Recent(),
    /** The `channel:chat`s known to be groups. @type {Recent<true>} */ groups: new Recent(),
    /** Publishing tools, by workspace. @type {Map<string, string[]>} */ gated: new Map(),
    /** Claims, by tool call. @type {Recent<{ workspace: string, claim: string }>} */ claims: new Recent(),
    /** @type {Promise<unknown>} */ settling: Promise.resolve(),
    /** @type {number | undefined} */ lastTurn: undefined,
  };
}

const shared = /** @type {Record<symbol, ReturnType<typeof emptyState>>} */ (/** @type {unknown} */ (globalThis));
const key = Symbol.for("jizhu.1"); // the number changes with the shape, which outlives an upgrade
shared[key] ??= emptyState();
export const state = shared[key];

/** A file that the installer wrote beside this one. @param {string} name */
export function installed(name) {
  return JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));
}

/** @type {import("./child.js").Launch} */
export const launch = installed("launch.json");

/** @param {Api} api */
export function child(api) {
  if (!isDeepStrictEqual(state.child?.launch, launch)) closeChild();
  state.child ??= new Child(launch, api.logger);
  return state.child;
}

export function closeChild() {
  state.child?.close();
  state.child = undefined;
}

/** @param {string} [sessionKey] */
export function conversation(sessionKey = "") {
  const found = state.conversations.get(sessionKey) ?? { inbox: [], held: new Set() };
  state.conversations.set(sessionKey, found);
  return found;
}

/** @param {unknown} error */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}
