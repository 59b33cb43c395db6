import { groupBy } from "../../../model/collections.js";
import type { Design } from "../../../model/design.js";
import type { Column, Entity, ValueKind } from "../../../model/entity.js";
import type { Value } from "../../../model/sql.js";
import { wordsOf } from "../../names.js";
import type { Link, LinkedValue } from "../steps/links.js";

function kindOfValue(value: Value): ValueKind {
  if (typeof value === "number") return Number.isInteger(value) ? "integer" : "decimal";
  if (value === null) return "unknown";
  return typeof value === "string" ? "text" : "boolean";
}

function kindOfName(name: string): ValueKind {
  const words = wordsOf(name);
  if (words.length < 2) return "unknown";
  if (words.at(-1) === "at") return "time";
  return words[0] === "is" || words[0] === "has" ? "boolean" : "unknown";
}

function statedKind(term: LinkedValue): ValueKind {
  if (term.is === "column") return term.column.kind;
  if (term.is === "literal") return kindOfValue(term.expr.value);
  return term.is === "kind" ? term.kind : "unknown";
}

/** Gives each column that has no type the kind that its use shows: directly, or else through a variable. */
export function withKinds(design: Design, links: readonly Link[]): Entity[] {
  const byHolder = groupBy(links, ({ holder }) => (holder.is === "column" ? holder.column : holder.key));
  const near = (holder: Column | string): LinkedValue[] => byHolder.get(holder)?.map(({ other }) => other) ?? [];
  const firstKnown = (kinds: readonly ValueKind[]): ValueKind => kinds.find((kind) => kind !== "unknown") ?? "unknown";
  const variables = new Map<string, ValueKind>();
  const kindOfVariable = (key: string): ValueKind => {
    const kind = variables.get(key) ?? firstKnown(near(key).map(statedKind));
    variables.set(key, kind);
    return kind;
  };
  const guess = (column: Column, entity: Entity): ValueKind => {
    const terms = near(column);
    const states = entity.lifecycles.find(({ field }) => field === column.name)?.states ?? [];
    const hasNamedStates = states.some(({ name }) => !/^-?\d+$/.test(name));
    const through = terms.map((term) => (term.is === "variable" ? kindOfVariable(term.key) : "unknown"));
    return firstKnown([
      hasNamedStates ? "text" : "unknown",
      ...terms.map(statedKind),
      ...through,
      kindOfName(column.name),
    ]);
  };
  return design.entities.map((entity) => ({
    ...entity,
    columns: entity.columns.map((column) =>
      column.kind === "unknown" && !column.type ? { ...column, kind: guess(column, entity) } : column,
    ),
  }));
}
