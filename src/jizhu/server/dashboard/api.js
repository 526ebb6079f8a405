import { t } from "./language.js";

const TOKEN = "jizhu.token";

export class Failure extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {string} token */
export const keepToken = (token) => localStorage.setItem(TOKEN, token);

/**
 * @param {"GET" | "POST" | "PUT" | "DELETE"} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const token = localStorage.getItem(TOKEN);
  const headers = new Headers({ "Content-Type": "application/json" });
  if (token) headers.set("Authorization", `Bearer ${token}`);
  let result;
  try {
    const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) });
    result = await response.json();
  } catch {
    const remedy = t("Start it again with `jizhu serve`.", "请用 `jizhu serve` 重新启动。");
    throw new Failure("offline", remedy);
  }
  if (result.error) throw new Failure(result.error.code, result.error.message);
  return result;
}

/** @param {Record<string, any>} fields */
export function queryOf(fields) {
  const query = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value)));
  return query && `?${query}`;
}

/** @param {string} path @param {Record<string, any>} fields */
export const get = (path, fields = {}) => call("GET", path + queryOf(fields));

/** The address of one of the dashboard's pages. @param {string} page @param {Record<string, any>} fields */
export const address = (page, fields = {}) => `#/${page}${queryOf(fields)}`;
