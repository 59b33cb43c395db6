/** What follows for a design from the engines that hold its tables. */
import { named, type Operation } from "../../model/design.js";
import { ENGINES, engineOf, type Stores } from "../../model/engines/index.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Statement } from "../../model/sql.js";
import { allSteps, mapBlocks, type Step, type Steps, statementOf } from "../../model/steps.js";
import { compact } from "../../sql/build.js";
import { foreignKeysSetBy } from "../../sql/parse/control.js";
import { factsOfStatement, type Stored } from "../../sql/stores.js";
import { mapExpr, mapStatement } from "../../sql/walk.js";
import type { Settings } from "../draft.js";
import { didYouMean } from "../suggest.js";
import type { Remarks } from "./remarks.js";
import { mapStep, mapSteps } from "./steps/map-step.js";

/** The store of the tables that name none: `main`, or else the only one that no table names. */
function defaultStore({ stores, database }: Settings, entities: readonly Entity[]): string | undefined {
  const names = [...(stores?.keys() ?? [])].filter((name) => !database || stores?.get(name) === database);
  const unused = names.filter((name) => !entities.some(({ store }) => store?.toLowerCase() === name.toLowerCase()));
  return names.find((name) => /^(main|default|primary)$/i.test(name)) ?? (unused.length === 1 ? unused[0] : undefined);
}

/** The design's engines, and each table's store as `stores` spells it. */
export function storesOf(
  settings: Settings,
  entities: readonly Entity[],
  remarks: Remarks,
): Stores & { storeOf(entity: Entity): string | undefined } {
  const { stores } = settings;
  const names = [...(stores?.keys() ?? [])];
  const main = defaultStore(settings, entities);
  const storeOf = ({ store }: Entity): string | undefined =>
    store === undefined ? main : (names.find((name) => name.toLowerCase() === store.toLowerCase()) ?? store);
  for (const entity of stores ? entities : []) {
    const store = storeOf(entity);
    if (store === undefined || stores?.has(store)) continue;
    const mend =
      didYouMean(store, names) ??
      `Add it, as in \`stores: {${store}: postgres}\`, or with \`other\` for an engine that is not simulated.`;
    remarks.siteAt(entity.span).fail(`\`stores\` does not list \`${store}\`, the store of \`${entity.name}\``, mend);
  }
  const isEveryTablePlaced = entities.length > 0 && entities.every((entity) => storeOf(entity) !== undefined);
  const first = stores?.get(main ?? (isEveryTablePlaced ? names[0] : undefined) ?? "");
  return { database: settings.database ?? first ?? "postgres", stores, storeOf };
}

/** Inside a transaction the pragma does nothing. */
export function foreignKeysIn(operations: readonly Operation[]): boolean | undefined {
  const said = operations.flatMap(({ steps }) =>
    allSteps(steps).flatMap((step, at, all) => {
      const edge = all.slice(0, at).findLast(({ kind }) => kind === "begin" || kind === "commit");
      const value = step.kind === "control" ? foreignKeysSetBy(step.control) : undefined;
      return value === undefined ? [] : value && edge?.kind !== "begin";
    }),
  );
  return said.length > 0 ? said.every(Boolean) : undefined;
}

/** A line in a diagram is no foreign key where the engine has none. One that is declared there is refused instead. */
export function onItsEngine(entity: Entity, stores: Stores, foreignKeys: boolean | undefined): Entity {
  const facts = ENGINES[engineOf(stores, entity)];
  const [key, second] = primaryKeyOf(entity);
  const numbered = second === undefined && facts.numberedKeyType?.test(named(entity.columns, key ?? "")?.type ?? "");
  const keepsNone =
    facts.foreignKeys === "never"
      ? entity.sketched || entity.inferred
      : facts.foreignKeys !== "always" && foreignKeys === false;
  if (!numbered && !keepsNone) return entity;
  return {
    ...entity,
    columns: entity.columns.map((column) => (numbered && column.name === key ? { ...column, serial: true } : column)),
    references: entity.references.map((each) =>
      keepsNone ? compact({ ...each, enforced: false, onDelete: "unstated", onUpdate: undefined }) : each,
    ),
  };
}

/** `consistent` says nothing on an engine whose reads never lag. */
export function withoutIdleMarks(operation: Operation, design: Stored): Operation {
  let isChanged = false;
  const unmarked = (statement: Statement): Statement => {
    if (statement.kind !== "select" || !statement.consistent || factsOfStatement(design, statement).readsMayLag)
      return statement;
    isChanged = true;
    return compact({ ...statement, consistent: undefined });
  };
  const steps = mapSteps(operation.steps, (step) =>
    mapStep(step, {
      expression: (expr) => mapExpr(expr, (part) => part, unmarked),
      statement: (statement) => mapStatement(statement, (part) => part, unmarked),
    }),
  );
  return isChanged ? { ...operation, steps } : operation;
}

/** Prose says only that a flow has a transaction. Where that can hold no read, it begins with the first write. */
export function beginningAtWrites(steps: Steps): Steps {
  const writes = (step: Step): boolean =>
    allSteps([step]).some((each) => (statementOf(each)?.kind ?? "select") !== "select");
  const block = steps.map((step) => mapBlocks(step, beginningAtWrites));
  return block.reduce((moved, step) => {
    const at = moved.indexOf(step);
    const first = moved.findIndex((each, index) => index > at && (writes(each) || each.kind === "commit"));
    const isWrite = first > 0 && moved[first]?.kind !== "commit";
    return step.kind === "begin" && isWrite ? moved.toSpliced(first, 0, step).toSpliced(at, 1) : moved;
  }, block);
}
