/** Services repeat their simple operations for table after table. Where two differ only in their tables' names, so do their runs. */
import { footprintOf } from "../../../analysis/access/footprint.js";
import { positionOf } from "../../../analysis/steps.js";
import { memoised, remembered } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import { Names } from "../../../simulate/database/short-names.js";
import { isGivenUp } from "../../../simulate/events.js";
import { eventsOf } from "../../observed/trail.js";
import type { Lab } from "../../prepared-design.js";
import { takesEffect } from "../../reached-steps.js";
import { type Loaded, rowsOf } from "../data/data.js";
import { type Probe, probe, sentAgain } from "./single-run.js";

/** What a request's runs come to. It names no table. */
export interface RunSummary extends Omit<Probe, "trails"> {
  /** The same for the request sent again, once that has been asked for. */
  again: Pick<Probe, "path" | "states"> | undefined;
  /** The places of the steps that took effect, once those have been asked for. */
  reached: readonly number[] | undefined;
}

/** The fields of steps and tables that may hold a table's name. One that is missing here only keeps two operations apart. */
const NAMING = new Set(["table", "from", "alias", "parent"]);

function withoutNames(fact: object, tables: readonly string[]): string {
  return JSON.stringify(fact, (key, value: unknown) => {
    if (typeof value === "object") return key === "span" ? undefined : value;
    return NAMING.has(key) && tables.includes(value as string) ? [tables.indexOf(value as string)] : value;
  });
}

function worksOnTablesAlone(lab: Lab, operation: Operation): boolean {
  const { resources, externals, invariants, mirrors } = lab.scopeOf(operation);
  const others = resources.length + externals.length + invariants.length + mirrors.length + lab.scale.thresholds.length;
  return operation.trigger.kind === "request" && others + footprintOf(operation, lab.design).publishes.size === 0;
}

/** Undefined for an operation that has no like. */
const summariesIn = memoised((lab: Lab) => {
  const { entities } = lab.design;
  const columnsOf = (table: string): string => `${named(entities, table)?.columns.map(({ name }) => name)}`;
  const counts = new Map<string, number>();
  for (const columns of entities.map(({ name }) => columnsOf(name)))
    counts.set(columns, (counts.get(columns) ?? 0) + 1);
  const [forms, byForm] = [new Map<string, string>(), new Map<string, Map<string, RunSummary>>()];
  const formOf = (tables: readonly string[]): string => {
    const own = tables.flatMap((table) => named(entities, table) ?? []);
    // Generated keys rank by the places of their tables.
    const ranks = own.map((one) =>
      own.map((other) => one !== other && entities.indexOf(one) < entities.indexOf(other)),
    );
    return withoutNames([own.map((entity) => ({ ...entity, name: "" })), ranks], tables);
  };
  return memoised((operation: Operation): Map<string, RunSummary> | undefined => {
    const { tables } = lab.scopeOf(operation);
    const hasLike = tables.some((table) => Number(counts.get(columnsOf(table))) > 1);
    if (!hasLike || !worksOnTablesAlone(lab, operation)) return undefined;
    const form = remembered(forms, JSON.stringify(tables), () => formOf(tables));
    return remembered(byForm, withoutNames({ ...operation, name: "" }, tables) + form, () => new Map());
  });
});

/** Short, and the same for equal rows. */
const rowNamesIn = memoised((_: Lab) => {
  const names = new Names();
  return memoised((rows: readonly Row[]): string => ` ${names.of(JSON.stringify(rows))}`);
});

/** It is charged each time, so that no budget depends on what is kept. */
export function summaryOf(lab: Lab, operation: Operation, { start, world }: Loaded, params: Row): RunSummary {
  const summarise = (): RunSummary => {
    const { path, endsOk, acts, matchesNothing, states } = probe(lab, world, operation, params, false);
    return { path, endsOk, acts, matchesNothing, states, again: undefined, reached: undefined };
  };
  const known = start.timers ? undefined : summariesIn(lab)(operation);
  let key = known ? JSON.stringify(params) : "";
  if (known) for (const table of lab.scopeOf(operation).tables) key += rowNamesIn(lab)(rowsOf(start, table));
  const summary = known ? remembered(known, key, summarise) : summarise();
  lab.budget.spend(summary.states);
  return summary;
}

export function stepsReached(
  lab: Lab,
  operation: Operation,
  { world }: Loaded,
  params: Row,
  runs: RunSummary,
): readonly number[] {
  runs.reached ??= probe(lab, world, operation, params, false)
    .trails.map(eventsOf)
    .flatMap((events) => (isGivenUp(events) ? [] : events.filter(takesEffect)))
    .map(({ step }) => positionOf(operation, step));
  return runs.reached;
}

/** The path of the same request, sent again after its first run. */
export function pathAgain(lab: Lab, operation: Operation, { world }: Loaded, params: Row, first: RunSummary): string {
  if (!first.again) {
    const after = probe(lab, world, operation, params, false).trails[0]?.world ?? world;
    const { path, states } = probe(lab, after, operation, sentAgain(params), false);
    first.again = { path, states };
  }
  lab.budget.spend(first.again.states);
  return first.again.path;
}
