// Keeps the gateway's cron jobs as Python declares them.

import { isDeepStrictEqual } from "node:util";
import { agentIds, config, workspaces } from "./host.js";
import { child, closeChild, launch, reason } from "./state.js";

/** @typedef {import("./state.js").Api} Api */
/** @typedef {Parameters<Parameters<Api["registerService"]>[0]["start"]>[0]} ServiceContext */
/** @typedef {{ key: string, name: string, description: string, schedule: string, argv: string[], timeoutSeconds: number }} Job */

// A hub that is set up, or an agent that is added, gets its job within this time.
const RECHECK_MS = 60_000;
// With its plugin gone, nothing would remove this job, and its wake-up word would reach the model every night.
const DREAMING = "memory-core:memory-dreaming-promotion";

/** A job's schedule, and whether it is enabled, stay as its owner edits them. @param {Api} api @param {ServiceContext} ctx */
async function reconcile(api, ctx) {
  const cron = ctx.getCron?.();
  if (!cron) return;
  /** @type {Job[]} */
  const wanted = await child(api).ask("jobs", { workspaces: workspaces(api), plugin: api.rootDir });
  const present = await cron.list({ includeDisabled: true });
  const { dreaming } = /** @type {{ dreaming?: { enabled?: boolean } }} */ (api.pluginConfig ?? {});
  for (const { id, declarationKey: key } of present) {
    const isObsolete = key?.startsWith("jizhu:") && !wanted.some((job) => job.key === key);
    if (isObsolete || (key === DREAMING && dreaming?.enabled === false)) await cron.remove(id);
  }
  const { userTimezone, systemAgent } = config(api).agents?.defaults ?? {};
  for (const { key, name, description, schedule, argv, timeoutSeconds } of wanted) {
    const payload = { kind: "command", argv, timeoutSeconds, env: launch.env };
    const existing = present.find((job) => job.declarationKey === key);
    const job = {
      declarationKey: key,
      name,
      description,
      enabled: true,
      agentId: systemAgent?.agentId ?? agentIds(api)[0],
      schedule: { kind: "cron", expr: schedule, tz: userTimezone },
      sessionTarget: "isolated",
      wakeMode: "now",
      delivery: { mode: "none" },
      payload,
    };
    const before = /** @type {Partial<typeof payload>} */ (existing?.payload ?? {});
    if (!existing) await cron.add(job);
    else if (!isDeepStrictEqual([before.argv, before.env ?? {}], [argv, launch.env]))
      await cron.update(existing.id, { payload });
    // The host turns a job off after ten failures in a row, and would never try it again.
    if (existing?.state && "autoDisabled" in existing.state && existing.state.autoDisabled)
      await cron.update(existing.id, { enabled: true });
  }
}

/** @param {Api} api */
export function registerUpkeep(api) {
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  /** @param {unknown} error */
  const warn = (error) => api.logger.warn(`jizhu: upkeep is not scheduled. ${reason(error)}`);
  api.registerService({
    id: "jizhu",
    start(ctx) {
      Promise.all([reconcile(api, ctx), child(api).ask("warm", { workspaces: workspaces(api) })]).catch(warn);
      timer = setInterval(() => reconcile(api, ctx).catch(warn), RECHECK_MS).unref();
    },
    stop() {
      clearInterval(timer);
      closeChild(); // so that a reload starts the Python code that is installed now
    },
  });
}
