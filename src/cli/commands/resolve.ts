import type { AuditOptions } from "../../audit/options.js";
import { openDesignFiles } from "../../write/rewrite/index.js";
import { defaultsFor } from "../designs/open.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import { refuseCommittedLink } from "../files/links.js";
import { archive } from "../race-archive.js";
import { auditedVersionOf } from "../resolve/audited-version.js";
import { batch, list } from "../resolve/batch.js";
import { type OrderFlags, ordersOf } from "../resolve/flags.js";

interface Flags extends OrderFlags, AuditOptions {
  readonly yes?: boolean;
}

function canPrompt(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
}

export async function run([file, ...more]: readonly [string, ...string[]], flags: Flags): Promise<ExitStatus> {
  if (more.some((operand) => !flags.answer || !operand.includes("="))) {
    throw new UsageError("resolve takes one design at a time.", "Name one file, and give each id its own flag.");
  }
  if (file === "-") throw new UsageError("resolve cannot write to standard input.", "Name the design's file.");
  refuseCommittedLink(file);
  const orders = ordersOf({ ...flags, answer: [...(flags.answer ?? []), ...more] });
  archive.keepMore();
  const start = auditedVersionOf(await openDesignFiles(file, defaultsFor(file)), flags);
  if (orders.length) await batch(start, orders, flags);
  else if (canPrompt()) await (await import("../resolve/conversation.js")).converse(start, flags);
  else list(start.report);
  return EXIT.ok;
}
