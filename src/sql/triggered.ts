/** The statements that a write sets off. */
import { memoised, unique } from "../model/collections.js";
import { named } from "../model/design.js";
import type { Entity } from "../model/entity.js";
import type { Expr, Statement } from "../model/sql.js";
import { type RowEvent, type RowTrigger, rowField, triggerSteps } from "../model/trigger.js";
import { joinedUpdatesOf } from "./columns.js";
import { tablesRead } from "./scope.js";
import { queriesOf, rowUpdateOf, statementsIn, variablesIn } from "./walk.js";

/** The expressions of triggers that stand outside their statements. */
function expressionsOfTriggers(triggers: readonly RowTrigger[] = []): Expr[] {
  return triggers.flatMap(({ when, body }) => [
    ...(when ? [when] : []),
    ...triggerSteps(body).flatMap((step) =>
      step.kind === "if" ? step.condition : (step.kind === "set" && step.value) || [],
    ),
  ]);
}

export function statementsOfTriggers(triggers: readonly RowTrigger[] = []): Statement[] {
  const own = triggers
    .flatMap(({ body }) => triggerSteps(body))
    .flatMap((step) => (step.kind === "sql" ? step.statement : []));
  return [...own, ...expressionsOfTriggers(triggers).flatMap(queriesOf)];
}

/** The tables that it reads or writes, at any depth. */
export function tablesNamed(statement: Statement): string[] {
  return unique([
    ...tablesRead(statement),
    ...statementsIn(statement).flatMap((part) => ("table" in part ? part.table : [])),
  ]);
}

function eventsOf(statement: Statement): [table: string, event: RowEvent][] {
  return statementsIn(statement).flatMap((part): [string, RowEvent][] => {
    if (part.kind === "select") return [];
    const updated = [...(part.kind === "insert" && rowUpdateOf(part)?.set ? [part] : []), ...joinedUpdatesOf(part)];
    return [[part.table, part.kind], ...updated.map(({ table }): [string, RowEvent] => [table, "update"])];
  });
}

function cascadesOf(table: string, event: RowEvent, entities: readonly Entity[]): [table: string, event: RowEvent][] {
  return (event === "insert" ? [] : entities).flatMap(({ name, references }) =>
    references.flatMap(({ parent, enforced, onDelete, onUpdate }): [string, RowEvent][] => {
      if (!enforced || parent !== table) return [];
      if (event === "delete" && onDelete === "cascade") return [[name, "delete"]];
      return (event === "delete" ? onDelete.startsWith("set") : onUpdate) ? [[name, "update"]] : [];
    }),
  );
}

/** Every trigger that the statement can fire, also through cascades and other triggers, with its table. */
export function triggersFiredBy(statement: Statement, entities: readonly Entity[]): Map<RowTrigger, Entity> {
  const fired = new Map<RowTrigger, Entity>();
  const seen = new Set<string>();
  const visit = ([table, event]: [string, RowEvent]): void => {
    const entity = named(entities, table);
    if (!entity || seen.has(`${event} ${table}`)) return;
    seen.add(`${event} ${table}`);
    for (const trigger of entity.triggers?.filter(({ events }) => events.includes(event)) ?? []) {
      fired.set(trigger, entity);
      statementsOfTriggers([trigger]).flatMap(eventsOf).forEach(visit);
    }
    cascadesOf(table, event, entities).forEach(visit);
  };
  if (hasTriggers(entities)) eventsOf(statement).forEach(visit);
  return fired;
}

const hasTriggers = memoised((entities: readonly Entity[]): boolean => entities.some(({ triggers }) => triggers));

/** The columns of its own row that a trigger looks at. */
export function fieldsUsedBy(trigger: RowTrigger): string[] {
  const variables = [...expressionsOfTriggers([trigger]), ...statementsOfTriggers([trigger])].flatMap(variablesIn);
  return variables.flatMap((name) => rowField(name)?.column ?? []);
}

/** Those that it sets in a row which is being updated. */
export function fieldsSetBy({ body, events }: RowTrigger): string[] {
  const names = triggerSteps(events.includes("update") ? body : []).flatMap((step) =>
    step.kind === "set" ? step.name : (step.kind === "sql" && step.into) || [],
  );
  return names.flatMap((name) => rowField(name)?.column ?? []);
}
