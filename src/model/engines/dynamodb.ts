import type { EngineFacts } from "./facts.js";

export const dynamodb: EngineFacts = {
  title: "DynamoDB",
  base: "postgres",
  speaksSql: false,
  isolation: "repeatable read",
  hasLevels: false,
  foreignKeys: "never",
  transactionsOnlyWrite: true,
  readsMayLag: true,
  assumption: "DynamoDB runs in one region, and a request that meets a transaction in progress is sent again.",
};
