import type { EngineFacts } from "./facts.js";

export const postgres: EngineFacts = {
  title: "PostgreSQL",
  base: "postgres",
  speaksSql: true,
  isolation: "read committed",
  hasLevels: true,
  foreignKeys: "always",
};
