import type { EngineFacts } from "./facts.js";

export const sqlite: EngineFacts = {
  title: "SQLite",
  base: "postgres",
  speaksSql: true,
  isolation: "repeatable read",
  hasLevels: false,
  foreignKeys: "when turned on",
  survivesRefusal: true,
  hasOneWriter: true,
  nullsAreLeast: true,
  triggersFireOnce: true,
  numberedKeyType: /^integer$/i,
  assumption: "SQLite runs in WAL mode, and each request has a connection of its own with a busy timeout.",
};
