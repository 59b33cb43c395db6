/** Turns a guard, which is free text, into a condition on a row. */
import type { Design } from "../../model/design.js";
import type { Column, Entity } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import { wordsOf } from "../../read/names.js";
import { column, literal, not } from "../../sql/build.js";
import { equals, existsIn, isNotNull, isNull } from "../../sql/compose.js";
import { attempt, parseExpression, SqlError } from "../../sql/parse/index.js";
import { allExpressions, andAll } from "../../sql/walk.js";
import { relationsTo } from "../relations/relations.js";
import { stemsOf } from "../wording.js";

const FILLER = new Set(["a", "an", "the", "is", "are", "was", "has", "have", "hav", "been", "be", "its", "at", "id"]);
const NEGATION = /\b(no|not|never|without)\b|n't\b/i;

export interface GuardCondition {
  /** The condition, given the name by which the statement knows the row's table. */
  readonly on: (label: string) => Expr;
  /** A column that has to be added for it. */
  readonly added?: Column;
}

export function meaningfulStems(text: string): string[] {
  return stemsOf(text).filter((stem) => !FILLER.has(stem));
}

function asSql(entity: Entity, guard: string): GuardCondition | undefined {
  const expr = attempt(() => parseExpression(guard));
  if (expr instanceof SqlError) return undefined;
  const parts = allExpressions(expr);
  const columns = parts.filter((part) => part.kind === "column");
  const isOwn = columns.every(({ name, table }) => !table && entity.columns.some((own) => own.name === name));
  const isPlain = !parts.some(({ kind }) => kind === "variable" || kind === "call");
  return columns.length > 0 && isOwn && isPlain ? { on: () => expr } : undefined;
}

function isNamedIn(guard: string, name: string): boolean {
  const [own, said] = [meaningfulStems(name), meaningfulStems(guard)];
  return own.length > 0 && own.every((stem) => said.includes(stem));
}

function byColumn(entity: Entity, guard: string): GuardCondition | undefined {
  const found = entity.columns
    .filter(({ name, kind, notNull }) => (kind === "boolean" || !notNull) && isNamedIn(guard, name))
    .filter(({ name }) => !entity.lifecycles.some(({ field }) => field === name))
    .sort((a, b) => b.name.length - a.name.length)[0];
  if (!found) return undefined;
  const value = column(found.name);
  if (found.kind === "boolean") return { on: () => (NEGATION.test(guard) ? not(value) : value) };
  return { on: () => (NEGATION.test(guard) ? isNull(value) : isNotNull(value)) };
}

/** Only where the guard asks for no more than that such a row exists. */
function byChild(design: Design, entity: Entity, guard: string): GuardCondition | undefined {
  const relation = relationsTo(design, entity.name).find(
    ({ child, reference }) => child !== entity && reference.columns.length > 0 && isNamedIn(guard, child.name),
  );
  if (!relation || NEGATION.test(guard)) return undefined;
  const { child, reference } = relation;
  const detail = byColumn(child, guard);
  const said = [child.name, entity.name, "exists there"].flatMap(stemsOf);
  if (!detail && !meaningfulStems(guard).every((stem) => said.includes(stem))) return undefined;
  const links = (label: string): Expr[] =>
    reference.columns.map((name, i) =>
      equals(column(name, child.name), column(reference.parentColumns[i] ?? "id", label)),
    );
  return { on: (label) => existsIn(child.name, andAll([...links(label), detail?.on(child.name)])) };
}

function byNewColumn(entity: Entity, guard: string): GuardCondition {
  const words = wordsOf(guard).filter((word) => !FILLER.has(word));
  const wanted = words.slice(0, 5).join("_");
  const name = wanted && !entity.columns.some((own) => own.name === wanted) ? wanted : `${wanted}_holds`;
  const added: Column = {
    name,
    span: entity.span,
    type: "boolean",
    kind: "boolean",
    notNull: true,
    default: literal(false),
  };
  return { on: () => column(name), added };
}

export function conditionFor(design: Design, entity: Entity, guard: string): GuardCondition {
  return (
    asSql(entity, guard) ?? byColumn(entity, guard) ?? byChild(design, entity, guard) ?? byNewColumn(entity, guard)
  );
}
