import { type Key, primaryKeyOf } from "../../model/entity.js";
import type { Delete, Expr, Select, Update } from "../../model/sql.js";
import { compact } from "../build.js";
import { translated } from "../mongodb/expressions.js";
import { partialFilterOf } from "../mongodb/partial-filter.js";
import { andAll, conjuncts, statementsIn } from "../walk.js";
import { noLocks, refusedControl, relationalParts } from "./documents.js";
import type { EngineLimits, EngineRefusal, RefusalContext, RefusalTest } from "./refusal.js";

function isOne(limit: Expr | undefined): boolean {
  return limit?.kind === "literal" && limit.value === 1;
}

/** `WHERE id = (SELECT id FROM itself ... LIMIT 1)` is how SQL says findOneAndUpdate. This is the same with LIMIT 1. */
export function asFindAndModify<Write extends Update | Delete>(
  write: Write,
  { entityOf }: Pick<RefusalContext, "entityOf">,
): Write {
  const entity = entityOf(write.table);
  const picks = (part: Expr): Select | undefined => {
    const isEqual = part.kind === "binary" && part.op === "=" && part.right.kind === "subquery";
    if (!isEqual && (part.kind !== "inQuery" || part.negated)) return undefined;
    const [operand, holder] = part.kind === "binary" ? [part.left, part.right] : [part.operand, part];
    const query = "query" in holder ? holder.query : undefined;
    const isKey = operand?.kind === "column" && (!entity || primaryKeyOf(entity).join() === operand.name);
    return isKey && query?.from.length === 1 && query.from[0]?.from === write.table && isOne(query.limit)
      ? query
      : undefined;
  };
  const parts = conjuncts(write.where);
  const query = parts.map(picks).find(Boolean);
  if (!query) return write;
  const where = andAll([query.where, ...parts.filter((part) => !picks(part))]);
  return compact({ ...write, where, orderBy: query.orderBy, limit: query.limit });
}

const readsAsItWrites: RefusalTest = (written, context) => {
  if (written.kind === "select") return undefined;
  const write = written.kind === "insert" ? written : asFindAndModify(written, context);
  if (statementsIn(write).length === 1 && !context.isNested && (write.kind === "insert" || write.from.length === 0))
    return undefined;
  return {
    cause: "write-reads",
    reason: "cannot look at other documents in a write",
    remedy: "Keep what the write depends on in the document that it changes, or let a unique index decide",
  };
};

const limitedWrite: RefusalTest = (write) =>
  write.kind !== "select" && write.kind !== "insert" && write.limit && !isOne(write.limit)
    ? {
        cause: "limited-write",
        reason: "writes one document or all that match, and has no other LIMIT",
        remedy: "Find the documents first, and write each with a filter that tests it again",
      }
    : undefined;

function refusedKey({ parts, deferred, where }: Key): EngineRefusal | undefined {
  if (where && !translated(() => partialFilterOf(where, [])))
    return {
      cause: "partial-filter",
      reason: "allows a partial index only on fields that are compared with fixed values",
      remedy: "Mark the documents in a field, and filter the index by that",
    };
  if (deferred)
    return {
      cause: "deferrable",
      reason: "has no deferrable key",
      remedy: "Write the documents in an order in which no two are ever equal",
    };
  // An index with a collation stands for one on lower().
  const isPlain = (part: Expr): boolean =>
    part.kind === "column" || (part.kind === "call" && part.name === "lower" && part.args[0]?.kind === "column");
  return parts?.every(isPlain) === false
    ? {
        cause: "expression-key",
        reason: "has no index on an expression",
        remedy: "Store the value in a field, and index that",
      }
    : undefined;
}

export const mongodb: EngineLimits = {
  statements: [
    noLocks("Put the condition into the filter of findOneAndUpdate. In a transaction, change the document instead"),
    readsAsItWrites,
    limitedWrite,
  ],
  definitions: (entity) => [
    ...relationalParts(entity, "To keep the parent, change it in the transaction that adds the child"),
    ...entity.keys.flatMap((key) => {
      const refusal = refusedKey(key);
      return refusal ? [{ ...refusal, span: key.span, columns: key.columns }] : [];
    }),
  ],
  step: refusedControl,
};
