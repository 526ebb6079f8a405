// Sends one chat message to the test gateway, as a client with the given scopes.

import { createRequire } from "node:module";

const [modules, given] = process.argv.slice(2);
const [params, scopes] = JSON.parse(given);
const sdk = createRequire(`${modules}/`).resolve("openclaw/plugin-sdk/gateway-runtime");
const { callGatewayFromCli } = await import(sdk);
await callGatewayFromCli("chat.send", { json: true, timeout: "60000" }, params, { scopes });
process.exit(0);
