// Answers the JSON array of questions on standard input with OpenClaw's own memory search, in one process.
// node ask_openclaw.mjs PACKAGE_FOLDER RESULTS
import { readFile, writeFile } from "node:fs/promises";
import { json } from "node:stream/consumers";

const [folder, output] = process.argv.slice(2);
const { getMemorySearchManager } = await import(`${folder}/dist/extensions/memory-core/runtime-api.js`);
const cfg = JSON.parse(await readFile(String(process.env.OPENCLAW_CONFIG_PATH), "utf8"));
const opened = await getMemorySearchManager({ cfg, agentId: "main", purpose: "cli" });
if (!opened.manager) throw new Error(opened.error);

const results = [];
for (const question of /** @type {string[]} */ (await json(process.stdin))) {
  const began = performance.now();
  /** @type {{path: string, startLine: number, endLine: number}[]} */
  const chunks = await opened.manager.search(question, { maxResults: 20, minScore: 0 });
  const ms = performance.now() - began;
  const hits = chunks.map(({ path, startLine, endLine }) => ({ path, start_line: startLine, end_line: endLine }));
  results.push({ hits, ms });
}
await writeFile(output, JSON.stringify(results));
await opened.manager.close();
process.exit(0);
