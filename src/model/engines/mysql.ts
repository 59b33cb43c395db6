import type { EngineFacts } from "./facts.js";

export const mysql: EngineFacts = {
  title: "MySQL",
  base: "mysql",
  speaksSql: true,
  isolation: "repeatable read",
  hasLevels: true,
  foreignKeys: "always",
  survivesRefusal: true,
  locksGaps: true,
  nullsAreLeast: true,
};
