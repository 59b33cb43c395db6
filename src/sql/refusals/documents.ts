/** What the stores that have no SQL refuse alike. Each says in its own words what to do instead. */
import type { Entity } from "../../model/entity.js";
import type { Step } from "../../model/steps.js";
import { lockFunction } from "../functions.js";
import { expressionsOf, subExpressions } from "../walk.js";
import { NO_IMMEDIATE } from "./controls.js";
import type { EngineRefusal, RefusalTest, RefusedDefinition } from "./refusal.js";

const GUARDED = "UPDATE ... WHERE key = :key AND <what was tested>\nrequire rows = 1";

export function noLocks(remedy: string): RefusalTest {
  return (statement) => {
    if (statement.kind === "select" && statement.lock)
      return { cause: "locking-read", reason: "has no locking read", remedy, outline: GUARDED };
    const calls = expressionsOf(statement).flatMap(subExpressions);
    return calls.some((expr) => expr.kind === "call" && lockFunction(expr.name))
      ? { cause: "named-lock", reason: "has no named lock", remedy, outline: GUARDED }
      : undefined;
  };
}

export function refusedControl(step: Step): EngineRefusal | undefined {
  if (step.kind === "begin" && step.immediate) return NO_IMMEDIATE;
  if (step.kind !== "control") return undefined;
  const { control } = step;
  const what =
    "name" in control ? "savepoint" : { isolation: "SET TRANSACTION", pragma: "PRAGMA" }[control.kind as string];
  return { cause: control.kind, reason: `has no ${what ?? "lock on a table"}`, remedy: "Leave it out" };
}

/** Foreign keys, and the constraints and triggers that only a relational database has. */
export function relationalParts(entity: Entity, keepParent: string): RefusedDefinition[] {
  const keys = entity.references.filter(({ enforced, columns }) => enforced && columns.length > 0);
  const inCode = "Do it in the operations that write";
  return [
    ...keys.map(({ span, columns, parent }) => ({
      span,
      columns,
      cause: "foreign-key",
      reason: "has no foreign key",
      remedy: `List it under unenforced_references, and audit again. ${keepParent}`,
      outline: `unenforced_references: {${columns.join(", ")}: ${parent}}`,
    })),
    ...(entity.exclusions ?? []).map(({ span }) => ({
      span,
      columns: [],
      cause: "exclusion",
      reason: "has no exclusion constraint",
      remedy: inCode,
    })),
    ...(entity.triggers ?? []).map(({ span }) => ({
      span,
      columns: [],
      cause: "trigger",
      reason: "has no trigger that runs with the write",
      remedy: inCode,
    })),
  ];
}
