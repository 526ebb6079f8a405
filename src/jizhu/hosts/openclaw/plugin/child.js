// The one Python process, started on first use and again whenever it dies or hangs.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

// Silence is counted in ticks, not by the clock, so that a stall of the gateway is not blamed on the child.
const TICK_MS = 500;
const SILENT_TICKS = 10;
const STARTING_TICKS = 30;
const LONGEST_MS = 120_000;

/** @typedef {{ python: string, env: Record<string, string> }} Launch */
/** @typedef {{ warn: (message: string) => void }} Log */
/** @typedef {{ resolve: (result: any) => void, reject: (error: Error) => void, since: number }} Pending */

/** The child ended before it answered. What it was asked may or may not have been done. */
class Lost extends Error {}

class Process {
  /** @type {Map<number, Pending>} */
  #pending = new Map();
  /** @type {NodeJS.Timeout | undefined} */
  #watch;
  #child;
  #nextId = 1;
  #silence = 0;
  #patience = STARTING_TICKS;
  #lastWords = "";
  ended = false;

  /** @param {Launch} launch @param {Log} log */
  constructor({ python, env }, log) {
    // Idle BLAS threads spin, and each thread's own heap would never be given back.
    const tuning = { OPENBLAS_NUM_THREADS: "1", MALLOC_ARENA_MAX: "2" };
    const child = spawn(python, ["-P", "-m", "jizhu.openclaw.bridge"], { env: { ...tuning, ...env, ...process.env } });
    this.#child = child;
    child.on("error", (error) => this.#end(`${python} could not be run (${error.message})`));
    child.on("close", (code, signal) => this.#end(`${python} ended with ${signal ?? code}. ${this.#lastWords}`));
    child.stdin.on("error", () => child.kill("SIGKILL"));
    createInterface({ input: child.stdout }).on("line", (line) => this.#receive(line));
    createInterface({ input: child.stderr }).on("line", (line) => {
      this.#lastWords = line;
      log.warn(`jizhu: ${line}`);
    });
    // An idle child must not keep `openclaw agent --local` from ending.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) {
      /** @type {{ unref?: () => void }} */ (handle).unref?.();
    }
  }

  /** @param {string} method @param {object} params @returns {Promise<any>} */
  ask(method, params) {
    const id = this.#nextId++;
    // Half of an emoji, as a channel's length limit leaves it, is no valid JSON text for Python.
    const line = JSON.stringify({ id, method, params }, (_, v) => (typeof v === "string" ? v.toWellFormed() : v));
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject, since: performance.now() });
      this.#watch ??= setInterval(() => this.#tick(), TICK_MS);
      this.#child.stdin.write(`${line}\n`);
    });
  }

  /** The child answers what it has been asked, and then exits. */
  close() {
    this.ended = true;
    this.#child.stdin.end();
  }

  /** @param {string} line */
  #receive(line) {
    this.#silence = 0;
    this.#patience = SILENT_TICKS;
    let answer;
    try {
      answer = JSON.parse(line);
    } catch {
      return; // a greeting from a wrapper script, or the last line of a killed child
    }
    const pending = this.#pending.get(answer?.id);
    if (!pending) return;
    this.#pending.delete(answer.id);
    if (!this.#pending.size) this.#rest();
    if (answer.error) pending.reject(new Error(answer.error));
    else pending.resolve(answer.result);
  }

  #tick() {
    const oldest = this.#pending.values().next().value;
    if (++this.#silence >= this.#patience || (oldest && performance.now() - oldest.since > LONGEST_MS)) {
      this.#child.kill("SIGKILL");
      this.#end("it hung, and was stopped");
    }
  }

  #rest() {
    clearInterval(this.#watch);
    this.#watch = undefined;
    this.#silence = 0;
  }

  /** @param {string} cause */
  #end(cause) {
    this.ended = true;
    this.#rest();
    const error = new Lost(`jizhu's Python process did not answer: ${cause.trim()}`);
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
  }
}

export class Child {
  /** @type {Process | undefined} */
  #process;

  /** @param {Launch} launch @param {Log} log */
  constructor(launch, log) {
    this.launch = launch;
    this.log = log;
  }

  /** For a request that must not be done twice. @param {string} method @param {object} params */
  askOnce(method, params) {
    if (!this.#process || this.#process.ended) this.#process = new Process(this.launch, this.log);
    return this.#process.ask(method, params);
  }

  /** Asks a new child if this one is lost meanwhile. @param {string} method @param {object} params */
  async ask(method, params) {
    try {
      return await this.askOnce(method, params);
    } catch (error) {
      if (!(error instanceof Lost)) throw error;
      this.log.warn(`jizhu: ${error.message}`);
      return this.askOnce(method, params);
    }
  }

  close() {
    this.#process?.close();
  }
}
