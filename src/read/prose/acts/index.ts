import type { Expr } from "../../../model/sql.js";
import { literal } from "../../../sql/build.js";
import { headOf, spaced } from "../language/phrases.js";
import { CHANGING, type Meaning, WORDS } from "../language/vocabulary.js";
import type { FlowBuilder, ResourceEntry } from "../steps/builder.js";
import { columnOf } from "../steps/objects.js";
import { read } from "../steps/reads.js";
import { copiedValue, declaredEntry, entryIn, getEntry } from "../steps/resources.js";
import { isQuantityName } from "../steps/schema.js";
import { call, publish } from "../steps/services.js";
import { assigned, valueNamed } from "../steps/values.js";
import { insert, remove, save, update } from "../steps/writes.js";
import { begin, check, close, end, local, lock, pass, unlock } from "./control.js";
import { type Act, advance, amountIn, change, onTable, type Said, tally } from "./tables.js";

/** An act on a cache or a map in memory. */
function inResource(builder: FlowBuilder, said: Said, entry: ResourceEntry | undefined): boolean {
  if (!entry) return false;
  const [{ meaning, lemma, object }, { place }] = [said, entry];
  // A test of the value that no branch spells out must not vanish.
  if (meaning === "read" || meaning === "check")
    return !!getEntry(builder, entry) && (meaning === "read" || builder.beforeBranch || !!entry.table);
  if (meaning === "delete" || meaning === "invalidate") return !!builder.emit({ kind: "remove", place });
  if (meaning === "increase" || meaning === "decrease") {
    const operand = valueNamed(builder, amountIn(said).amount ?? "1");
    const value: Expr = meaning === "increase" ? operand : { kind: "unary", op: "-", operand };
    return !!builder.emitFallible({ kind: "add", place, value }, lemma);
  }
  // An expiry whose time is not given would be left out.
  const losesExpiry = WORDS.bound.test(object) && !/\b(?:no|without|never)\b/i.test(object) && !entry.resource.ttl;
  if (meaning === "advance" || losesExpiry) return false;
  const stated = literal(lemma === "reset" ? 0 : true);
  const written = entry.table && builder.rows.get(entry.table)?.updated?.statement.set[0]?.value;
  const value = copiedValue(builder, entry, object) ?? (written?.kind === "variable" ? written : stated);
  return !!builder.emit({ kind: "set", place, value, ifAbsent: false });
}

const send: Act = (builder, said) => {
  const words = spaced(said.object);
  if (WORDS.notification.test(words) || WORDS.payment.test(words)) return call(builder, said);
  if (/\bevents?\b/.test(words)) return publish(builder, said.object);
  if (/\bresponses?\b|\bto (?:the )?(?:client|user|browser)\b/.test(words)) return pass(builder, said);
  return /\b(?:api|service|provider|gateway|webhook)\b/.test(words) && call(builder, said);
};

/** Credits and balances are paid in the database, and money through a provider. */
const pay: Act = (builder, said) =>
  said.place === "database" || isQuantityName(headOf(said.object))
    ? change(said.lemma === "refund" ? "+" : "-")(builder, said)
    : call(builder, said);

/** A verb of refusal may act on a row: "reject the claim", where `rejected` is a state of claims. */
const refuse: Act = (builder, said) => {
  const [table] = /\b[45]\d\d\b/.test(said.object) ? [] : builder.tablesIn(headOf(said.object));
  return table?.stateAfter(said.lemma)
    ? advance(builder, said)
    : !(table && said.lemma === "raise") && end(builder, said);
};

const write = onTable((builder, target, { operand }) => {
  const name = operand && columnOf(target.table, target.text);
  return update(builder, target, name ? assigned(builder, target.table, name, operand) : undefined);
});

const ACTS: Readonly<Record<Meaning, Act>> = {
  read: (builder, said) => (said.lemma === "count" || said.lemma === "sum" ? tally : onTable(read))(builder, said),
  check,
  write,
  advance: (builder, said) => (/^(?:that|if|whether)\b/i.test(said.object) ? check : advance)(builder, said),
  save: onTable(save),
  insert: onTable(insert),
  increase: change("+"),
  decrease: change("-"),
  delete: onTable(remove),
  lock,
  unlock,
  begin,
  commit: close,
  rollback: close,
  cache: (builder, said) => inResource(builder, said, entryIn(builder, said.object)),
  invalidate: onTable(remove),
  // "Enqueue the job" may as well mean a table that serves as a queue.
  publish: (builder, { lemma, object }) =>
    !(lemma === "enqueue" && builder.tablesIn(object).length > 0) &&
    !(lemma === "push" && !WORDS.event.test(object)) &&
    publish(builder, object),
  send,
  pay,
  notify: call,
  answer: end,
  refuse,
  stop: end,
  local,
};

const PROVIDER = /\b(?:stripe|paypal|adyen|braintree|razorpay)\b/i;
const ABOUT_DATA: readonly Meaning[] = [...CHANGING, "read", "check", "invalidate", "cache"];

/** Where a clause goes decides as much as its verb: "save" in a cache is no INSERT. */
export function act(builder: FlowBuilder, said: Said): boolean {
  const { meaning, place, object, party } = said;
  if (place === "external" || (place === "storage" && ABOUT_DATA.includes(meaning)))
    return call(builder, said, party || "storage");
  if (place === "queue" && meaning !== "local")
    return ["publish", "send", "save", "insert", "increase"].includes(meaning) && publish(builder, object, party);
  if (!ABOUT_DATA.includes(meaning)) return ACTS[meaning](builder, said);
  const declared = meaning === "check" ? undefined : builder.resourceIn(object);
  if (declared) return inResource(builder, said, declaredEntry(builder, declared, object));
  if (place === "cache") return !/\block/i.test(object) && inResource(builder, said, entryIn(builder, object));
  // "A Stripe customer" is not a row of ours.
  return (meaning === "check" || !PROVIDER.test(object)) && ACTS[meaning](builder, said);
}
