import { language, t } from "./language.js";

const TOKEN = "jizhu.token";

/** @typedef {"GET" | "POST" | "PUT" | "DELETE"} Method */
/** @typedef {{result: any, change: string | null}} Written `change` is the id that undoes it. */

export class Failure extends Error {
  /** @param {string} code @param {string} message @param {Node} [detail] */
  constructor(code, message, detail) {
    super(message);
    this.code = code;
    this.detail = detail;
  }
}

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

/** @param {string | null} token */
export const keepToken = (token) => (token ? localStorage.setItem(TOKEN, token) : localStorage.removeItem(TOKEN));

/** @param {Method} method @param {string} path @param {object} [body] @returns {Promise<Written>} */
export async function send(method, path, body) {
  const token = localStorage.getItem(TOKEN);
  const headers = new Headers({ "Content-Type": "application/json", "Accept-Language": language });
  if (token) headers.set("Authorization", `Bearer ${token}`);
  let [result, change] = /** @type {[any, string | null]} */ ([null, null]);
  try {
    const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) });
    [result, change] = [await response.json(), response.headers.get("Jizhu-Change")];
  } catch {
    const remedy = t(
      "Start it again with `jizhu serve`. This page will catch up by itself.",
      "请用 `jizhu serve` 重新启动，本页会自动恢复。",
    );
    throw new Failure("offline", remedy);
  }
  if (result.error?.code) throw new Failure(result.error.code, result.error.message);
  return { result, change };
}

/** A request that changes nothing. @param {Method} method @param {string} path @param {object} [body] */
export const call = async (method, path, body) => (await send(method, path, body)).result;

/** @param {Record<string, any>} fields */
export function queryOf(fields) {
  const query = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value)));
  return query && `?${query}`;
}

/** @param {string} path @param {Record<string, any>} fields */
export const get = (path, fields = {}) => call("GET", path + queryOf(fields));

/** The address of one of the dashboard's pages. @param {string} page @param {Record<string, any>} fields */
export const address = (page, fields = {}) => `#/${page}${queryOf(fields)}`;
