import {
  footprintOf,
  resourcesTouched,
  tablesIn,
  tablesTouched,
  tablesWritten,
} from "../../../analysis/access/footprint.js";
import { parentsOf, tablesBelow } from "../../../analysis/access/references.js";
import { columnSlot, fieldSlot, partsOf, resourceSlot, type Slot } from "../../../analysis/dataflow/slots.js";
import type { Usage } from "../../../analysis/dataflow/usage.js";
import { memoised, remembered, unique } from "../../../model/collections.js";
import { type Design, type Entry, named, type Operation } from "../../../model/design.js";
import type { Entity } from "../../../model/entity.js";
import type { Row, Value } from "../../../model/sql.js";
import { isTime, START_TIME } from "../../../simulate/generated.js";
import type { Lab } from "../../prepared-design.js";
import { formsOf } from "../../symbolic/data-formulas.js";
import { isNumeric, namedValues } from "./column-values.js";
import { effectsIn, entriesIn, type Layers, rowsIn, timersFor } from "./data.js";
import { givenTables } from "./given-tables.js";
import { partlyNamedKeyOf } from "./partial-keys.js";

/** Data in outline: its states and which rows belong together, without its numbers and its text. */

/** More rows than this add nothing new. */
const ROWS_THAT_COUNT = 3;

/** The tables and resources whose outline can change what an operation does, or what is judged after it. */
export interface Sight {
  readonly tables: readonly string[];
  readonly resources: readonly string[];
  /** The columns that count, as slots. Undefined where all may. */
  readonly columns?: ReadonlySet<string>;
}

export function namesIn({ tables, resources }: Sight): string[] {
  return [...tables, ...resources];
}

/** Whether an insert can meet a row that is there: some unique key is not generated. */
function canCollide({ design }: Lab, table: string): boolean {
  const { keys = [], columns: all = [] } = named(design.entities, table) ?? {};
  return keys.some(({ kind, columns }) => kind !== "index" && !columns.some((name) => named(all, name)?.serial));
}

function hasConditions({ design }: Lab, table: string): boolean {
  const { checks = [], keys = [] } = named(design.entities, table) ?? {};
  return checks.length > 0 || keys.some(({ where }) => where);
}

/** The tables that an update of these columns can make a row point at. */
function newParentsOf({ entities }: Design, table: string, updated: ReadonlySet<string>): string[] {
  const references = named(entities, table)?.references ?? [];
  return references.flatMap(({ parent, columns }) => (columns.some((name) => updated.has(name)) ? parent : []));
}

export function sightOf(lab: Lab, operation: Operation): Sight {
  const { design } = lab;
  const scope = lab.scopeOf(operation);
  const footprints = lab.conflicts.withConsumers(operation).map((member) => footprintOf(member, design));
  const written = footprints.flatMap(tablesWritten);
  const judged = [
    ...scope.invariants.map(({ never }) => tablesIn(never, design)),
    ...scope.mirrors.map((mirror) => [
      ...tablesIn(mirror.query, design),
      ...("entity" in mirror ? [mirror.entity.name] : []),
    ]),
  ];
  const tables = footprints.flatMap((footprint) => [
    ...tablesTouched(footprint).filter((table) => footprint.reads.has(table) || canCollide(lab, table)),
    ...[...footprint.inserts].flatMap((table) => parentsOf(table, design)),
    ...[...footprint.updates].flatMap(([table, columns]) => newParentsOf(design, table, columns)),
    ...tablesBelow(footprint.deletes, design),
  ]);
  const mirrors = scope.mirrors.flatMap((mirror) =>
    "resource" in mirror && tablesIn(mirror.query, design).some((table) => written.includes(table))
      ? mirror.resource.name
      : [],
  );
  const isJudgedWhole =
    judged.length > 0 ||
    written.some((table) => hasConditions(lab, table)) ||
    scope.operations.some(({ trigger }) => trigger.kind === "poll");
  const used = footprints.flatMap(({ reads, updates }) => [...reads, ...updates]);
  return {
    tables: unique([...tables, ...judged.filter((group) => group.some((table) => written.includes(table))).flat()]),
    resources: unique([...footprints.flatMap(resourcesTouched), ...mirrors]),
    columns: isJudgedWhole
      ? undefined
      : new Set(used.flatMap(([table, names]) => [...names].map((name) => columnSlot(table, name)))),
  };
}

/** A named value stands for itself. Of any other it only matters whether it is NULL, below zero, or a time still to come. */
function stateOf(value: Value | undefined, names: readonly Value[]): Value {
  if (value === null || value === undefined) return "-";
  if (names.includes(value)) return value;
  if (typeof value === "number" && value < 0) return "<";
  return typeof value === "number" && value > START_TIME ? ">" : "*";
}

/** Of a number that requests make, it matters whether there is any, and whether the solver can move it. */
function amountOf(carrier: Row | Entry, name: string, value: Value | undefined): string {
  return formsOf(carrier)?.[name] ? "~" : String(Math.sign(Number(value)));
}

/** It is copied to where a step tests it, or may be NULL where a key would then not hold. */
export function decidesElsewhere(usage: Usage, slot: Slot): boolean {
  const { slots, isKey } = usage.domainOf(slot);
  if (isKey) return usage.writesTo(slot).length > 0 && usage.columnAt(slot)?.notNull === false;
  return slots.some((other) => partsOf(other).kind !== "parameter" && usage.testsOf(other).length > 0);
}

interface StateColumn {
  readonly name: string;
  readonly values: readonly Value[];
  /** A quantity that requests make. */
  readonly isMade: boolean;
  /** Any other number that requests store. */
  readonly isSent: boolean;
}

function cellOutline(row: Row, { name, values, isMade, isSent }: StateColumn): Value {
  return isMade || (isSent && formsOf(row)?.[name]) ? amountOf(row, name, row[name]) : stateOf(row[name], values);
}

export class Outliner {
  constructor(private readonly lab: Lab) {}

  private readonly columnsOf = memoised((entity: Entity) => {
    const { usage } = this.lab;
    const slotOf = (name: string): string => columnSlot(entity.name, name);
    const isTested = (name: string): boolean =>
      usage.testsOf(slotOf(name)).length > 0 ||
      partlyNamedKeyOf(this.lab, entity.name).includes(name) ||
      usage.lifecycleAt(slotOf(name)) !== undefined;
    const names = entity.columns.map(({ name }) => name);
    const tested = names.filter((name) => isTested(name) || entity.softDelete === name);
    const telling = names.filter((name) => tested.includes(name) || decidesElsewhere(usage, slotOf(name)));
    const isNumber = (name: string): boolean =>
      isNumeric(usage.domainOf(slotOf(name)).kind) && usage.domainOf(slotOf(name)).isMeasured;
    return {
      states: telling.map((name) => ({
        name,
        slot: slotOf(name),
        values: isNumber(name) ? usage.domainOf(slotOf(name)).listed : namedValues(usage, slotOf(name)),
        isSent: isNumber(name) && !givenTables(this.lab).has(entity.name),
        isMade: isNumber(name) && usage.isQuantity(slotOf(name)) && !givenTables(this.lab).has(entity.name),
      })),
      links: tested.filter(
        (name) =>
          (usage.testsOf(slotOf(name)).some(({ right, op }) => op === "=" && right.slots.length > 0) ||
            partlyNamedKeyOf(this.lab, entity.name).includes(name)) &&
          !usage.isQuantity(slotOf(name)),
      ),
    };
  });

  /** The columns of a table that count, with the outlines so far. Sights that agree in them share those. */
  private readonly viewsOf = memoised((entity: Entity) => {
    const views = new Map<string, (rows: readonly Row[]) => readonly string[]>();
    return memoised(({ columns }: Sight) => {
      const seen = this.columnsOf(entity).states.filter(({ slot }) => columns?.has(slot) ?? true);
      return remembered(views, seen.map(({ slot }) => slot).join(), () =>
        memoised((rows: readonly Row[]) => this.tableOutline(entity, rows, seen)),
      );
    });
  });

  private tableOutline(entity: Entity, rows: readonly Row[], seen: readonly StateColumn[]): string[] {
    const { links } = this.columnsOf(entity);
    // A relay has long dealt with the first rows of an outbox that keeps them.
    const outlines = (this.lab.roles.ofTable(entity.name) === "outbox" ? rows.toReversed() : rows)
      .slice(0, ROWS_THAT_COUNT)
      .map((row) => `${entity.name}(${seen.map((column) => cellOutline(row, column))})`);
    const [first, second] = rows;
    const shared = first && second ? links.map((name) => Number(first[name] === second[name])).join("") : "";
    return [`${entity.name}#${Math.min(rows.length, 2)}${shared}`, ...unique(outlines).sort()];
  }

  private resourceOutline(name: string, entries: readonly Entry[]): string[] {
    const { usage } = this.lab;
    const values = usage.domainOf(resourceSlot(name)).isMeasured ? [] : namedValues(usage, resourceSlot(name));
    const isWeighed = usage.isAmount(resourceSlot(name)) && usage.testsOf(resourceSlot(name)).length > 0;
    return [
      `${name}[${Math.min(entries.length, 2)}]`,
      ...(isWeighed ? unique(entries.map((entry) => name + amountOf(entry, "value", entry.value))).sort() : []),
      ...unique(entries.map(({ value }) => stateOf(value, values)))
        .flatMap((state) => (state === "*" && !entries.some(({ value }) => isTime(value)) ? [] : `${name}=${state}`))
        .sort(),
    ];
  }

  messageOutline({ trigger }: Operation, fields: Row): string {
    const isNamed = ([name, value]: [string, Value]): boolean =>
      trigger.kind === "queue" &&
      (value === null || namedValues(this.lab.usage, fieldSlot(trigger.queue, name)).includes(value));
    return JSON.stringify(Object.entries(fields).filter(isNamed));
  }

  /** The features of what an operation sees. */
  outline(layers: Layers, operation: Operation, sight: Sight): string[] {
    const { externals, operations } = this.lab.scopeOf(operation);
    const features = sight.tables.flatMap((table) => {
      const entity = named(this.lab.design.entities, table);
      return entity ? this.viewsOf(entity)(sight)(rowsIn(layers, table)) : [];
    });
    for (const name of sight.resources) features.push(...this.resourceOutline(name, entriesIn(layers, name)));
    for (const consumer in timersFor(layers, operations)) features.push(consumer);
    if (externals.length > 0)
      features.push(
        ...unique(effectsIn(layers, externals).map(({ external, stands }) => `${external}:${stands}`)).sort(),
      );
    return features;
  }
}
