// The workspace files that OpenClaw injects itself. It takes every direct conversation for the owner's.

import { config, sessionOf } from "./host.js";
import { child, conversation, reason } from "./state.js";

/** @typedef {import("./state.js").Api} Api */
/** @typedef {{ name: string, content?: string }} File */

const PRIVATE = ["MEMORY.md", "USER.md"];
const QUEUED_MS = 600_000;

/**
 * This hook is not told whose turn it is. In doubt the files are withheld, and we give them to the owner ourselves.
 * @param {Api} api @param {string} session
 */
function mayBeForStranger(api, session) {
  const hasOwner = config(api).commands?.ownerAllowFrom?.some((owner) => owner !== "*");
  if (!hasOwner || /:(?:group|channel):/.test(session)) return false;
  const { inbox, earlier, run } = conversation(session);
  const waiting = inbox.filter(({ text, at = 0 }) => !text.startsWith("/") && Date.now() - at < QUEUED_MS);
  const goesOn = run !== undefined || !waiting.length;
  return (goesOn && earlier === "group") || waiting.some(({ heard }) => heard?.role !== "owner");
}

/** @param {Api} api @param {File} file */
async function withoutMarks(api, file) {
  if (!PRIVATE.includes(file.name) || !file.content?.includes("<!--")) return file;
  try {
    return { ...file, content: await child(api).ask("unmark", { text: file.content }) };
  } catch (error) {
    api.logger.warn(`jizhu: ${file.name} is given as it is. ${reason(error)}`);
    return file;
  }
}

/** @param {Api} api */
export function registerBootstrap(api) {
  api.registerHook(
    "agent:bootstrap",
    async (event) => {
      const context = /** @type {{ bootstrapFiles: File[], sessionKey?: string, agentId?: string }} */ (event.context);
      const session = sessionOf(context) ?? "";
      const withheld = mayBeForStranger(api, session);
      conversation(session).withheld = withheld;
      context.bootstrapFiles = context.bootstrapFiles.filter(({ name }) => !(withheld && PRIVATE.includes(name)));
      context.bootstrapFiles = await Promise.all(context.bootstrapFiles.map((file) => withoutMarks(api, file)));
    },
    { name: "jizhu-bootstrap", description: "Keeps MEMORY.md and USER.md from other people's direct messages." },
  );
}
