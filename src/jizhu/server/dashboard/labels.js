// The names of what the API gives as codes.

import { t } from "./language.js";

/** @type {Record<string, string>} */
export const TIERS = {
  hot: t("Hot memory", "热记忆"),
  identity: t("Identity", "身份"),
  tasks: t("Task board", "任务板"),
  warm: t("Long-term notes", "长期笔记"),
  shared: t("Shared by nodes", "节点共享"),
  team: t("Shared by the team", "团队共享"),
  daily: t("Daily logs", "每日日志"),
  journal: t("Message journal", "消息记录"),
  cold: t("Archive", "归档"),
  derived: t("Derived", "派生内容"),
};

/** @type {Record<string, string>} */
export const KINDS = {
  rule: t("Rule", "规则"),
  decision: t("Decision", "决定"),
  lesson: t("Lesson", "教训"),
  incident: t("Incident", "故障"),
  world: t("Fact", "事实"),
  activity: t("Activity", "经历"),
  opinion: t("Opinion", "观点"),
  knowledge: t("Knowledge", "知识"),
  snippet: t("Snippet", "片段"),
  task: t("Task", "任务"),
  chat: t("Chat", "对话"),
  message: t("Message", "消息"),
  note: t("Note", "笔记"),
};

/** Who made a change, and the tone of its badge. @type {Record<string, string[]>} */
export const ACTORS = {
  learning: [t("Learned", "学到的"), "good"],
  agent: [t("Agent", "智能体"), "info"],
  owner: [t("You", "你"), ""],
  upkeep: [t("Upkeep", "维护"), ""],
  sync: [t("Sync", "同步"), ""],
};

/** The name of each of doctor's checks. @type {Record<string, string>} */
export const CHECKS = {
  "hot-budget": t("Hot memory is over budget", "热记忆超出预算"),
  "missing-retain": t("Logs not yet distilled", "日志还没有提炼"),
  "stale-session-state": t("Session state is stale", "会话状态已过期"),
  conflict: t("Two rules contradict", "两条规则互相矛盾"),
  "possible-conflict": t("Two notes may contradict", "两条笔记可能矛盾"),
  "duplicate-publish": t("Possibly published twice", "可能重复发布"),
  "open-claim": t("A publication's outcome is unknown", "有发布结果未知"),
  fix: t("A repair failed", "自动修复没有成功"),
  "outdated-note": t("A note may be out of date", "笔记可能已经过时"),
  "stale-task": t("A task has not moved", "任务很久没有进展"),
  "stale-standard": t("A standard is due for review", "规范到了复查时间"),
  "broken-pointer": t("A pointer leads nowhere", "指针指向不存在的文件"),
  secret: t("A secret in plain text", "发现明文密钥"),
  unreadable: t("A file cannot be read", "有文件无法读取"),
  learning: t("Learning is failing", "学习没有成功"),
  "learning-refused": t("Some edits were refused", "有些修改被拒绝了"),
  backup: t("Backup", "备份"),
  sync: t("Sync", "同步"),
  lock: t("Writing is blocked", "暂时无法写入"),
  model: t("The model is not in use", "语义模型未启用"),
  backlog: t("Still comparing rules", "还在比较规则"),
};

/** @type {Record<string, string>} */
export const SEVERITIES = { error: t("Error", "错误"), warning: t("Warning", "警告"), info: t("Note", "提示") };

/** What a failure means, above the server's own words. @type {Record<string, string>} */
export const FAILURES = {
  offline: t("The server does not answer", "连不上服务"),
  "bad-input": t("That input cannot be used", "输入有误，请修改后重试"),
  "too-large": t("That is too long", "内容太长，请缩短后重试"),
  "not-found": t("Not found", "没有找到，可能已被移动或删除"),
  forbidden: t("Not allowed", "不允许这样操作"),
  conflict: t("Nothing was changed", "与别处的改动冲突，未作任何修改"),
  unreadable: t("A file cannot be read", "有文件无法读取，请先修复它"),
  "write-failed": t("Nothing was saved", "没有保存成功，请检查磁盘和权限"),
  busy: t("Another writer is busy", "另一个进程正在写入，请稍后重试"),
  unavailable: t("Not available just now", "暂时不可用，请稍后重试"),
};
