import { type ExitStatus, UsageError } from "../errors.js";

export function run(): ExitStatus {
  throw new UsageError("No design is named.", "Run: logic-audit design.md");
}
