// Each text stands in the code in both languages, so neither can be missing.

export const language = localStorage.getItem("jizhu.language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

const locale = language === "zh" ? "zh-CN" : "en";

/** @param {string} english @param {string} chinese */
export const t = (english, chinese) => (language === "zh" ? chinese : english);

/** @param {number} value */
export const number = (value) => value.toLocaleString(locale);

/** "1 file", "2 files", "2 个文件". @param {number} value @param {string} noun @param {string} chinese */
export function counted(value, noun, chinese) {
  const plural = `${noun.replace(/(?<=[^aeiou])y$/, "ie")}s`;
  return `${number(value)} ${t(value === 1 ? noun : plural, chinese)}`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/**
 * A calendar day, the same in every time zone.
 * @param {string} iso
 * @param {Intl.DateTimeFormatOptions} parts
 */
export function day(iso, parts = { dateStyle: "medium" }) {
  const date = new Date(iso.slice(0, 10));
  return Number.isNaN(date.getTime()) ? iso : date.toLocaleDateString(locale, { ...parts, timeZone: "UTC" });
}

/** @param {string} iso */
export const time = (iso) => new Date(iso).toLocaleTimeString(locale, { timeStyle: "short" });

/** The day of an instant, where the browser is. @param {string} iso */
export const localDay = (iso) => new Date(iso).toLocaleDateString(locale, { dateStyle: "full" });

/** @param {string} iso */
export const moment = (iso) => new Date(iso).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
