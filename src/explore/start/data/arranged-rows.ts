import { footprintOf, footprintOfStep, tablesWritten } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { columnSlot, partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { unique } from "../../../model/collections.js";
import { named } from "../../../model/design.js";
import { type Entity, primaryKeyOf } from "../../../model/entity.js";
import type { Row, Value } from "../../../model/sql.js";
import { allSteps, type Step, type StepOf } from "../../../model/steps.js";
import type { Lab } from "../../prepared-design.js";
import type { Joint } from "../pairs/joint-numbers.js";
import type { Witness } from "../witness.js";
import { brokenInvariants, loadValid, rowsOf, withRows } from "./data.js";
import { givenTables } from "./given-tables.js";
import { Filler } from "./placeholder-rows.js";
import type { Start } from "./world.js";

/** Rows arranged for two requests of one operation, in ways that no single request's path calls for. */

export interface RowArrangement {
  readonly name: string;
  readonly first: Witness;
  readonly joint: Joint;
}

/** The parameters that are tested for equality with a table's columns, each with its column. */
export function lookupsIn({ usage, design }: Lab, { operation }: Witness, table: string): [string, string][] {
  return [...flowOf(operation, design).parameters].flatMap(([name, slot]) => {
    const columns = usage.testsOf(slot).flatMap(({ op, right }) => (op === "=" ? right.slots.map(partsOf) : []));
    const column = columns.find(({ kind, owner }) => kind === "column" && owner === table);
    return column ? [[name, column.name] as [string, string]] : [];
  });
}

export function layoutOf(lab: Lab, name: string, first: Witness, start: Start, rival: Row): RowArrangement[] {
  const { operation, params, layers, world } = first;
  const scope = lab.scopeOf(operation);
  const loaded = loadValid(lab, start, scope, brokenInvariants(lab, world, scope));
  if (!loaded) return [];
  const requests = [first, { operation, params: { ...params, ...rival } }] as const;
  return [{ name, first, joint: { loaded, layers: { top: loaded.start, below: layers }, requests } }];
}

function isUniqueAlone({ keys }: Entity, column: string): boolean {
  return keys.some(({ kind, columns }) => kind !== "index" && columns.join() === column);
}

/** Whether two rows can differ in it: it is given, or a caller's value gets there. */
export function canDiffer(lab: Lab, slot: Slot): boolean {
  return (
    givenTables(lab).has(partsOf(slot).owner) || lab.usage.writesTo(slot).some(({ term }) => term.slots.length > 0)
  );
}

/** Two rows that differ in a column which names a lock, so that the lock cannot serve both by chance. */
function underOtherLocks(lab: Lab, witnesses: readonly Witness[], slot: Slot): RowArrangement[] {
  const { owner: table, name: column } = partsOf(slot);
  const entity = named(lab.design.entities, table);
  const first = witnesses.find(({ start }) => rowsOf(start, table).length > 1);
  if (!entity || !first || isUniqueAlone(entity, column) || !canDiffer(lab, slot)) return [];
  const lookups = lookupsIn(lab, first, table);
  const rows = rowsOf(first.start, table);
  const other = rows.find((row) => lookups.some(([name, key]) => row[key] !== first.params[name]));
  if (!other) return [];
  const filler = new Filler(lab, first.start);
  const moved = { ...other, [column]: filler.renewed(other[column] ?? null, 0) };
  filler.addParents(entity, other, moved, 0);
  const start = filler.into(withRows(first.start, table, rows.with(rows.indexOf(other), moved)));
  const rival = Object.fromEntries(lookups.map(([name, key]) => [name, moved[key] ?? null]));
  return layoutOf(lab, `other ${slot}`, first, start, rival);
}

/** Two groups of rows that a loop runs over, which name the same two things in opposite orders. */
function crossed(lab: Lab, witnesses: readonly Witness[], loop: StepOf<"forRows">): RowArrangement[] {
  const { design } = lab;
  const table = loop.query.from[0]?.from;
  const entity = typeof table === "string" ? named(design.entities, table) : undefined;
  const first = entity && witnesses.find(({ start }) => rowsOf(start, entity.name).length > 0);
  if (!entity || !first) return [];
  const takesLock = (step: Step | undefined): boolean => {
    const footprint = step && allSteps(loop.body).includes(step) && footprintOfStep(step, design);
    return footprint ? tablesWritten(footprint).length + footprint.rowLocks.size + footprint.mutexes.size > 0 : false;
  };
  const { tests, assignments } = flowOf(first.operation, design);
  const [[parameter, group] = []] = lookupsIn(lab, first, entity.name);
  const item = [
    ...tests.flatMap(({ step, op, left, right }) => (op === "=" && takesLock(step) ? [left, right] : [])),
    ...assignments.flatMap(({ step, how, term }) => (how === "key" && takesLock(step) ? term : [])),
  ]
    .flatMap(({ reads, slots }) => (reads.includes(loop) ? slots.map(partsOf) : []))
    .find(({ owner, name }) => owner === entity.name && name !== group && !isUniqueAlone(entity, name))?.name;
  const model = group && rowsOf(first.start, entity.name).find((row) => row[group] === first.params[parameter ?? ""]);
  if (!model || !item || !parameter || isUniqueAlone(entity, group) || !canDiffer(lab, columnSlot(entity.name, item)))
    return [];
  const filler = new Filler(lab, first.start);
  const pair = (column: string): Value[] => [model[column] ?? null, filler.renewed(model[column] ?? null, 0)];
  const [[own = null, other = null], items] = [pair(group), pair(item)];
  const cells = [...items.map((one) => [own, one]), ...items.toReversed().map((one) => [other, one])];
  const serials = entity.keys.filter(({ kind, columns }) => kind !== "index" && !columns.includes(item));
  const copies = cells.slice(1).map(([inGroup = null, one = null], index) => {
    const keys = serials.map(({ columns }) => columns.findLast((name) => name !== group) ?? group);
    const renewed = Object.fromEntries(keys.map((name) => [name, filler.renewed(model[name] ?? null, index)]));
    const copy = { ...model, ...renewed, [group]: inGroup, [item]: one };
    filler.addParents(entity, model, copy, index);
    return copy;
  });
  const start = filler.into(withRows(first.start, entity.name, [model, ...copies]));
  return layoutOf(lab, `crossed ${loop.span.line}`, first, start, { [parameter]: other });
}

/** A request on each of two rows, for a call whose key may be the same for both. */
function onTwoRows(lab: Lab, witnesses: readonly Witness[]): RowArrangement[] {
  return witnesses
    .flatMap((first) =>
      [...footprintOf(first.operation, lab.design).updates.keys()].flatMap((table) => {
        const entity = named(lab.design.entities, table);
        const [name, key = ""] =
          lookupsIn(lab, first, table).find(([, column]) => entity && isUniqueAlone(entity, column)) ?? [];
        const rows = rowsOf(first.start, table);
        const own = rows.find((row) => row[key] === first.params[name ?? ""]);
        if (!entity || !name || !own) return [];
        const isAlike = (row: Row): boolean =>
          row !== own &&
          entity.columns.every((column) => isUniqueAlone(entity, column.name) || row[column.name] === own[column.name]);
        const other = rows.find(isAlike);
        return other ? [{ first, rival: { [name]: other[key] ?? null } }] : [];
      }),
    )
    .slice(0, 1)
    .flatMap(({ first, rival }) => layoutOf(lab, "two rows", first, first.start, rival));
}

/** The same for a key of several parts: two rows that differ in just one part which the call's key leaves out. */
function onSiblingRows(lab: Lab, [first]: readonly Witness[]): RowArrangement[] {
  if (!first) return [];
  const { callKeys, parameters } = flowOf(first.operation, lab.design);
  const keyed = [...callKeys.values()].flatMap(({ slots }) => slots.flatMap((slot) => lab.usage.domainOf(slot).slots));
  return [...footprintOf(first.operation, lab.design).updates.keys()].flatMap((table) => {
    const entity = named(lab.design.entities, table);
    const key = entity ? primaryKeyOf(entity) : [];
    const lookups = lookupsIn(lab, first, table).filter(([, column]) => key.includes(column));
    const rows = rowsOf(first.start, table);
    const own = rows.find((row) => lookups.every(([name, column]) => row[column] === first.params[name]));
    if (!entity || !own || key.length < 2) return [];
    return lookups
      .filter(
        ([name, column]) => !keyed.includes(parameters.get(name) ?? "") && canDiffer(lab, columnSlot(table, column)),
      )
      .flatMap(([name, column]) => {
        const filler = new Filler(lab, first.start);
        const sibling = { ...own, [column]: filler.renewed(own[column] ?? null, 0) };
        filler.addParents(entity, own, sibling, 0);
        const start = filler.into(withRows(first.start, table, [...rows, sibling]));
        return layoutOf(lab, `sibling ${table} ${column}`, first, start, { [name]: sibling[column] ?? null });
      });
  });
}

/** `witnesses` are those of one operation that do its work, the most telling first. */
export function layoutsOf(lab: Lab, witnesses: readonly Witness[]): RowArrangement[] {
  const operation = witnesses[0]?.operation;
  if (!operation) return [];
  const locks = flowOf(operation, lab.design).assignments.filter(({ slot }) => lab.usage.namesLock(slot));
  const columns = unique(locks.flatMap(({ term }) => term.slots)).filter((slot) => partsOf(slot).kind === "column");
  return [
    ...columns.flatMap((slot) => underOtherLocks(lab, witnesses, slot)),
    ...(allSteps(operation.steps).some((step) => step.kind === "call" && step.key)
      ? [...onTwoRows(lab, witnesses), ...onSiblingRows(lab, witnesses)]
      : []),
    ...allSteps(operation.steps).flatMap((step) => (step.kind === "forRows" ? crossed(lab, witnesses, step) : [])),
  ];
}
