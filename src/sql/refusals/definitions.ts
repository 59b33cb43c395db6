/** The constraints that a server does not create. */

import { type Entity, isUnsigned, type Key } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import type { Dialect, Expr } from "../../model/sql.js";
import { column, compact, literal } from "../build.js";
import { keyOn } from "../parse/key-parts.js";
import { allExpressions, andAll } from "../walk.js";
import { type EngineRefusal, isWhole, type RefusalContext, type RefusedDefinition } from "./refusal.js";

/** The key, for only the rows that meet a condition. MySQL says so by a part that is NULL in all other rows. */
export function keyLimitedTo(key: Key, condition: Expr | undefined, dialect: Dialect): Key {
  const where = andAll([key.where, condition]);
  if (!where || dialect !== "mysql") return compact({ ...key, where });
  const mark: Expr = { kind: "case", branches: [{ when: where, result: literal(1) }] };
  return compact({
    ...key,
    ...keyOn([...(key.parts ?? key.columns.map((name) => column(name))), mark]),
    where: undefined,
  });
}

function usesClock(expr: Expr | undefined): boolean {
  return !!expr && allExpressions(expr).some((each) => each.kind === "call" && each.name === "now");
}

function hasSubquery(expr: Expr): boolean {
  return allExpressions(expr).some((each) => "query" in each);
}

function refusedKey(key: Key, entity: Entity, dialect: Dialect): EngineRefusal | undefined {
  const having = (other: Key): Entity => ({
    ...entity,
    keys: entity.keys.map((each) => (each === key ? other : each)),
  });
  if ([key.where, ...(key.parts ?? [])].some(usesClock)) {
    return {
      cause: "clock-in-index",
      reason: "allows no index that depends on the current time",
      remedy: "Mark the rows in a column, and index by that",
    };
  }
  if ([key.where ?? [], key.parts ?? []].flat().some(hasSubquery)) {
    const remedy = "Keep the answer in a column, and index by that";
    return { cause: "subquery-in-index", reason: "allows no subquery in an index", remedy };
  }
  if (dialect === "postgres") return undefined;
  if (key.where) {
    const mended = key.kind === "index" ? compact({ ...key, where: undefined }) : keyLimitedTo(key, undefined, dialect);
    const remedy = key.kind === "index" ? "Index every row" : "Add a part to the key that is NULL in the other rows";
    return { cause: "partial-index", reason: "has no partial index", remedy, entity: having(mended) };
  }
  if (key.deferred) {
    return {
      cause: "deferrable",
      reason: "has no deferrable key",
      remedy: "Write the rows in an order in which no two are ever equal",
    };
  }
  const remedy = "Index the column with NULL replaced, as in UNIQUE ((coalesce(column, 0)))";
  return key.nullsEqual ? { cause: "nulls-not-distinct", reason: "has no NULLS NOT DISTINCT", remedy } : undefined;
}

function refusedCheck(condition: Expr, dialect: Dialect): EngineRefusal | undefined {
  const remedy = "Test it in a trigger, or in the statement that writes";
  if (hasSubquery(condition)) return { cause: "subquery-in-check", reason: "allows no subquery in a CHECK", remedy };
  return dialect === "mysql" && usesClock(condition)
    ? { cause: "clock-in-check", reason: "allows no current time in a CHECK", remedy }
    : undefined;
}

function refusedReference(
  reference: Entity["references"][number],
  dialect: Dialect,
  { entityOf }: Pick<RefusalContext, "entityOf">,
): EngineRefusal | undefined {
  const { enforced, deferred, parentColumns } = reference;
  if (!enforced || parentColumns.length === 0) return undefined;
  if (dialect === "mysql") {
    const remedy = "Let the column be NULL, and fill it in once the parent is there";
    return deferred ? { cause: "deferrable", reason: "has no deferrable foreign key", remedy } : undefined;
  }
  const parent = entityOf(reference.parent);
  const fits = ({ kind, columns, where, parts }: Key): boolean =>
    kind !== "index" &&
    !where &&
    !parts &&
    columns.length === parentColumns.length &&
    columns.every((name) => parentColumns.includes(name));
  if (!isWhole(parent) || parent.keys.length === 0 || parent.keys.some(fits)) return undefined;
  const listed = `${parent.name} (${parentColumns.join(", ")})`;
  const keys = [...parent.keys, { kind: "unique", span: parent.span, columns: parentColumns } as const];
  return {
    cause: "parent-key",
    reason: `makes no foreign key to ${listed}, which has no unique key`,
    remedy: `Add a unique key on ${listed}`,
    entity: { ...parent, keys },
  };
}

export function refusedConstraints(
  entity: Entity,
  dialect: Dialect,
  context: Pick<RefusalContext, "entityOf">,
): RefusedDefinition[] {
  const at = (span: Span, columns: readonly string[], refusal: EngineRefusal | undefined): RefusedDefinition[] =>
    refusal ? [{ ...refusal, span, columns }] : [];
  const unsigned = dialect === "postgres" && isWhole(entity) ? entity.columns.filter(isUnsigned) : [];
  return [
    ...entity.keys.flatMap((key) => at(key.span, key.columns, refusedKey(key, entity, dialect))),
    ...entity.checks.flatMap(({ span, condition }) => at(span, [], refusedCheck(condition, dialect))),
    ...entity.references.flatMap((each) => at(each.span, each.columns, refusedReference(each, dialect, context))),
    ...(dialect === "mysql" ? (entity.exclusions ?? []) : []).flatMap(({ span }) =>
      at(span, [], {
        cause: "exclusion",
        reason: "has no exclusion constraint",
        remedy: "Lock the parent row FOR UPDATE, and then look for an overlap",
      }),
    ),
    ...unsigned.slice(0, 1).flatMap(({ span, name }) =>
      at(span, [], {
        cause: "unsigned",
        reason: "has no UNSIGNED",
        remedy: "Use a CHECK",
        outline: `CHECK (${name} >= 0)`,
      }),
    ),
  ];
}
