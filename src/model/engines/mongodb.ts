import type { EngineFacts } from "./facts.js";

export const mongodb: EngineFacts = {
  title: "MongoDB",
  base: "postgres",
  speaksSql: false,
  isolation: "repeatable read",
  hasLevels: false,
  foreignKeys: "never",
  upsertsByFilter: true,
  nullsCollide: true,
  nullsAreLeast: true,
  assumption: "MongoDB is a replica set that is read from its primary, and loses no write that it has acknowledged.",
};
