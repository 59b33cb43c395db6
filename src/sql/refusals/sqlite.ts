import type { Key } from "../../model/entity.js";
import { compact } from "../build.js";
import { functionNamed, lockFunction } from "../functions.js";
import { wordSet } from "../parse/keywords.js";
import { tokenize } from "../parse/lexer.js";
import { expressionsOf, subExpressions } from "../walk.js";
import { unknownSavepoint } from "./controls.js";
import { refusedConstraints } from "./definitions.js";
import { conflictTarget, joinedUpdate } from "./postgres.js";
import type { EngineLimits, EngineRefusal, RefusalTest } from "./refusal.js";
import { missingValue, SHARED } from "./shared.js";

const TAKE_THE_LOCK = "Begin the transaction with BEGIN IMMEDIATE, which keeps every other writer out";
const OUTLINE = "BEGIN IMMEDIATE\n...\nCOMMIT";

const lockingRead: RefusalTest = (query, { isNested }) => {
  if (query.kind !== "select" || !query.lock) return undefined;
  const reason = `has no FOR ${query.lock.strength.toUpperCase()}`;
  const rewritten = compact({ ...query, lock: undefined });
  if (isNested)
    return {
      cause: "locking-read",
      reason,
      remedy: "Leave the lock out",
      caveat: "A statement that writes keeps every other writer out",
      rewritten,
    };
  return { cause: "locking-read", reason, remedy: TAKE_THE_LOCK, rewritten, beginsImmediate: true };
};

const namedLock: RefusalTest = (statement) => {
  const lock = expressionsOf(statement)
    .flatMap(subExpressions)
    .find((expr) => expr.kind === "call" && lockFunction(expr.name));
  if (lock?.kind !== "call") return undefined;
  return { cause: lock.name, reason: `has no function ${lock.name}()`, remedy: TAKE_THE_LOCK, outline: OUTLINE };
};

const nestedWrite: RefusalTest = (statement, { isNested }) =>
  isNested && statement.kind !== "select"
    ? { cause: "write-in-with", reason: "allows no write inside WITH", remedy: "Make it a statement of its own" }
    : undefined;

const joinedDelete: RefusalTest = (statement) =>
  statement.kind === "delete" && statement.from.length > 0
    ? { cause: "joined-delete", reason: "has no join in DELETE", remedy: "Choose the rows with EXISTS or IN" }
    : undefined;

/** Without a target, it takes any key. */
const namedConflict: RefusalTest = (insert, context) =>
  insert.kind === "insert" && insert.onConflict?.target.length ? conflictTarget(insert, context) : undefined;

function refusedKey({ deferred, nullsEqual }: Key): EngineRefusal | undefined {
  if (deferred) {
    const remedy = "Write the rows in an order in which no two are ever equal";
    return { cause: "deferrable", reason: "has no deferrable key", remedy };
  }
  const remedy = "Index the column with NULL replaced, as in CREATE UNIQUE INDEX ... (coalesce(column, 0))";
  return nullsEqual ? { cause: "nulls-not-distinct", reason: "has no NULLS NOT DISTINCT", remedy } : undefined;
}

const OWN_FUNCTIONS = wordSet(
  `count sum min max avg coalesce nullif abs lower upper trim ltrim rtrim length octet_length concat concat_ws round floor
  ceil mod sign sqrt power trunc substr replace instr last_insert_rowid`,
);

/** The first word of a printed statement that the model knows and SQLite does not. Steps may use it, and a fix may not. */
export function lackedBySqlite(sql: string): string | undefined {
  const keys = tokenize(sql).map(({ key }) => key);
  const isLacked = (key: string): boolean => key === "extract" || (!!functionNamed(key) && !OWN_FUNCTIONS.has(key));
  const name = keys.find((key, at) => keys[at + 1] === "(" && isLacked(key));
  if (name) return `function ${name}()`;
  return keys.includes("interval") ? "INTERVAL" : undefined;
}

export const sqlite: EngineLimits = {
  statements: [
    lockingRead,
    namedLock,
    nestedWrite,
    joinedUpdate,
    joinedDelete,
    namedConflict,
    missingValue(false),
    ...SHARED,
  ],
  definitions: (entity, context) => [
    ...refusedConstraints(entity, "postgres", context).filter(({ cause }) => cause !== "unsigned"),
    ...entity.keys.flatMap((key) => {
      const refusal = refusedKey(key);
      return refusal ? [{ ...refusal, span: key.span, columns: key.columns }] : [];
    }),
    ...(entity.exclusions ?? []).map(({ span }) => ({
      span,
      columns: [],
      cause: "exclusion",
      reason: "has no exclusion constraint",
      remedy: "Look for an overlap after BEGIN IMMEDIATE",
    })),
  ],
  step: (step, { earlier }) => {
    if (step.kind !== "control" || step.control.kind === "pragma") return undefined;
    const { control } = step;
    if ("name" in control) return unknownSavepoint(control, earlier);
    const reason = control.kind === "isolation" ? "has no SET TRANSACTION" : "has no lock on a table";
    return { cause: control.kind, reason, remedy: TAKE_THE_LOCK, outline: OUTLINE };
  },
};
