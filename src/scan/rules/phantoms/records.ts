import type { CodeNode } from "../../code.js";
import type { VariableAccess } from "../../facts/program.js";
import type { Growth, MemoryPiece } from "../../map/memory.js";
import type { Phases } from "../../map/phases.js";
import { valuesOf } from "../../map/signs.js";
import { contains, lastName, NONE } from "../../nodes.js";
import { Vocabulary, wordsOf } from "../../words.js";
import { LEDGERS, MONEY, PERIODS } from "../memory-wording.js";
import type { Phantom } from "./phantom.js";
import { isBacked } from "./storage.js";

/** What somebody has agreed to, paid or been promised. */
const RECORDS = new Vocabulary(
  `order payment invoice booking ledger purchase reservation refund approval reminder withdrawal deposit trade invitation
  balance credit wallet revenue earning debt`,
);
/** What must stay refused. */
const BARS = new Vocabulary("revoked revocation redeemed blacklist blacklisted denylist blocklist banned ban");
const USED = new Vocabulary("used consumed spent");
const ONE_TIME = new Vocabulary("coupon voucher code invite ticket");
const ALLOWANCES = new Vocabulary("budget quota spend spending");
const COUNTS = new Vocabulary("count usage quota used spend cost");
const DECISIONS = new Vocabulary("disabled dismissed muted silenced snoozed acknowledged paused approved");
const HANDLES =
  /^(channel|function|Future|Promise|Event|Task|Timer|Timeout|resolve|reject|create_future|setTimeout|Mutex|Lock)$/;

/** An entry holds something that ends with the process anyway, such as a waiting caller. */
export function holdsHandles({ type, growths }: MemoryPiece): boolean {
  const item = type.args.at(-1);
  const fields = [...(item?.owner?.fields.values() ?? NONE)];
  const names = [item?.name, ...fields.flatMap(({ name, declaredType }) => [name, declaredType?.name])];
  return (
    names.some((name) => HANDLES.test(name ?? "")) ||
    growths.some(({ value, site }) =>
      valuesOf(value, site).some((node) => contains(node, (part) => HANDLES.test(lastName(part)))),
    )
  );
}

/** `disabled`, which `Disable` fills: somebody has decided that, and expects it to hold. */
function isDecision(name: string, accesses: readonly VariableAccess[], phases: Phases): boolean {
  const decided = wordsOf(name).find((word) => DECISIONS.has(word));
  const isDeciding = ({ does, site }: VariableAccess): boolean =>
    does === "grow" &&
    (site.routine.callers.length === 0 || phases.isForEachRequest(site)) &&
    wordsOf(site.routine.name).some((word) => word.length > 3 && !!decided?.startsWith(word));
  return !!decided && accesses.some(isDeciding);
}

/** What makes an entry also adds to one of its fields. */
function addsUp(accesses: readonly VariableAccess[]): boolean {
  const adds = (node: CodeNode): boolean =>
    node.kind === "assign" && node.operator === "+=" && node.target.kind === "member";
  return accesses.some(
    ({ does, key, site }) => does === "grow" && key && site.routine.func?.body.some((each) => contains(each, adds)),
  );
}

/** What a restart does, by the names of the collection, its entries and its owner. */
function lossOf({ variable, type, entries, accesses }: MemoryPiece, phases: Phases): string | undefined {
  const item = type.args.at(-1)?.owner;
  // A type's name is a weaker sign, and needs a status beside it: a relay's reservation is nobody's booking.
  const names = [variable.name, item && (item.fields.has("status") || item.fields.has("Status")) ? item.name : ""];
  const owner = variable.owner?.name ?? "";
  const isOnlyOne = /^_*(items|entries|state|store|data|records|events|history|costs|map|set|tokens|buckets)$/.test(
    variable.name,
  );
  const isUsedUp = USED.starts(variable.name) && ONE_TIME.ends(variable.name);
  if (BARS.isIn(variable.name) || isUsedUp || (isOnlyOne && BARS.isIn(owner)))
    return "A restart lets in again all that it refuses.";
  const isSpent = !!entries || accesses.some(({ does }) => does === "count") || !!type.args.at(-1)?.owner;
  if (isSpent && isOnlyOne && ALLOWANCES.isIn(owner)) return "A restart gives back all that was spent.";
  if (PERIODS.isIn(variable.name) && COUNTS.ends(variable.name)) return "A restart gives back all that was spent.";
  if (isOnlyOne && MONEY.isIn(`${owner} ${item?.name}`)) return "A restart forgets what was spent.";
  if (LEDGERS.isIn(variable.name) && addsUp(accesses)) return "A restart forgets what was used.";
  if (isDecision(variable.name, accesses, phases)) return "A restart undoes each of these decisions.";
  // One `order` is that of the entries, where `orders` are what is sold.
  const isSequence = /order$/i.test(variable.name);
  return !isSequence && names.some((name) => RECORDS.ends(name)) ? "A restart loses all that it holds." : undefined;
}

export function ofRecords(piece: MemoryPiece, write: Growth, phases: Phases): Phantom | undefined {
  const loss = lossOf(piece, phases);
  const isRebuilt = piece.bound === "rebuilt" || !!piece.life.endsAt || (!!write.key && write.origin.range === "fixed");
  if (!loss || isRebuilt || holdsHandles(piece) || isBacked(piece)) return undefined;
  const message = `${piece.name} is written in service, and never reaches storage. ${loss}`;
  return { severity: "med", write, message, doubt: `${piece.name} is taken by its name to be meant to last`, more: [] };
}
