import type { EngineFacts } from "./facts.js";

export const postgres: EngineFacts = {
  title: "PostgreSQL",
  base: "postgres",
  isolation: "read committed",
  hasLevels: true,
  foreignKeys: "always",
};
