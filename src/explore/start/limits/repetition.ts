import { footprintOf } from "../../../analysis/access/footprint.js";
import { usersOfTable } from "../../../analysis/access/of-tables.js";
import { columnSlot, keySlot, type Slot } from "../../../analysis/dataflow/slots.js";
import { positionOf } from "../../../analysis/steps.js";
import { remembered } from "../../../model/collections.js";
import { type Entry, named, type Operation } from "../../../model/design.js";
import { hasMembers } from "../../../model/redis/keys.js";
import type { Row, Value } from "../../../model/sql.js";
import { tidy } from "../../../simulate/expression/values.js";
import { isGenerated, isTime, serialParts } from "../../../simulate/generated.js";
import { eventsOf, type Trail } from "../../observed/trail.js";
import { columnsChanged, historyOf, isDeed } from "../../observed/writes.js";
import type { Lab } from "../../prepared-design.js";
import { drain, runOperation } from "../../run.js";
import { formsOf } from "../../symbolic/data-formulas.js";
import { Decisions, heldBy } from "../../symbolic/decisions.js";
import {
  brokenInvariants,
  entriesOf,
  type Layers,
  loadValid,
  pastOf,
  rowsOf,
  withEntries,
  withRows,
} from "../data/data.js";
import { asFiller, Filler } from "../data/placeholder-rows.js";
import { runEveryWay } from "../paths/single-run.js";
import { dataAfter, pastWith, type Sent, scopeOfSent, sentTo } from "../paths/unknowns.js";
import { furtherKeys } from "./further-redis-keys.js";

/**
 * The data after one request has been sent many times, without running it that often. What one run changes is added
 * again and again, and the request is then run for the last time: if it still goes the same way, the guards, being
 * linear, let each one between through.
 */

/** The data after so many times. Undefined where the design would not let it get there. */
export type Repetition = (times: number) => Layers | "too many" | undefined;

/** More rows than this make each state of a race too slow. */
export const MOST_FILLERS = 1200;

/** The values that are new in each request, such as the user who joins. */
export interface Renewal {
  readonly slots: readonly Slot[];
  readonly value: Value;
}

/** One request, or one that makes a row and a second that is aimed at it. */
export interface Round extends Sent {
  /** Those that get a run after each round. */
  readonly polls?: readonly Operation[];
  readonly next?: {
    readonly operation: Operation;
    readonly params: Row;
    readonly parameter: string;
    readonly table: string;
    readonly column: string;
  };
}

export function runOf(lab: Lab, { world, operation, params, next, polls = [] }: Round): Trail | undefined {
  const { machine } = lab;
  const polled = (trail: Trail): Trail =>
    polls.reduce((at, poll) => drain(machine, runOperation(machine, at, poll)), trail);
  const first = runEveryWay(lab, world, operation, params).find((run) => eventsOf(run).some(isDeed));
  const trail = first && drain(machine, first);
  if (!trail || !next) return trail && polled(trail);
  const made = historyOf(trail).writes.find(({ subject, before }) => subject === next.table && !before)?.after;
  const aimed = made && { ...next.params, [next.parameter]: made[next.column] ?? null };
  return aimed && polled(drain(machine, runOperation(machine, trail, next.operation, aimed)));
}

/** The data after one more real run. */
export function afterOneRun(lab: Lab, sent: Sent): Layers | undefined {
  const trail = runOf(lab, sent);
  return trail && dataAfter(lab, sent, trail, "spare").layers;
}

function branchesOf(trail: Trail): string {
  const codes = eventsOf(trail).flatMap((event) => {
    const at = event.by ? positionOf(event.by.program.operation, event.step) : "";
    if (event.kind === "sql" && event.statement.kind !== "select") return `${at}:${event.answer.count}`;
    if (event.kind === "branch") return `${at}${event.taken}`;
    return event.kind === "error" ? `${at}` : [];
  });
  return codes.join();
}

function isRead(lab: Lab, table: string): boolean {
  const { invariants, mirrors } = lab.scopeOfData([table]);
  const reads = (operation: Operation): boolean => footprintOf(operation, lab.design).reads.has(table);
  return invariants.length + mirrors.length > 0 || usersOfTable(lab.design, table).some(reads);
}

function isAmount(value: Value | undefined): value is number {
  return typeof value === "number" && !isTime(value) && !isGenerated(value);
}

/** One run, and what it changed. */
export class Lap {
  /** What is multiplied can no longer be solved for. */
  private readonly fixed: Decisions;
  private readonly made = new Map<number, Layers | undefined>();

  constructor(
    private readonly lab: Lab,
    private readonly sent: Round,
    private readonly trail: Trail,
    private readonly after: Layers,
    private readonly renewal: Renewal | undefined,
    /** The same request has added rows before, so whatever keeps them apart changes by itself. */
    private readonly isSecond: boolean,
  ) {
    this.fixed = new Decisions(pastOf(sent.layers).values);
  }

  private fix(item: Row | Entry, only?: readonly string[]): void {
    for (const [name, one] of Object.entries(formsOf(item) ?? {}))
      if (only?.includes(name) ?? true) this.fixed.fix(one);
  }

  private isRenewed(slot: Slot, value: Value | undefined): boolean {
    return this.renewal !== undefined && value === this.renewal.value && this.renewal.slots.includes(slot);
  }

  private addCopies(filler: Filler, table: string, raw: Row, row: Row, times: number): void {
    const entity = named(this.lab.design.entities, table);
    if (times > MOST_FILLERS) return;
    const { committed } = this.trail.world.database;
    const counts = committed
      .tables()
      .flatMap((name) => committed.rows(name).flatMap(({ values }) => Object.values(values)));
    const width = Math.max(1, ...counts.map((value) => serialParts(value)?.count ?? 0));
    for (let index = 0; entity && index < times; index++) {
      const cells = Object.entries(row).map(([name, value]) => {
        const serial = serialParts(raw[name] ?? null);
        if (serial) return [name, filler.renewed(value, index * width + serial.count - 1)];
        const isToken = typeof value === "string" && isGenerated(raw[name] ?? null);
        return [name, isToken || this.isRenewed(columnSlot(table, name), value) ? filler.renewed(value, index) : value];
      });
      const copy = Object.fromEntries(cells);
      filler.add(entity, row, this.isSecond ? filler.distinct(entity, row, copy, index) : copy, index);
    }
  }

  /** The rows that were there, with their amounts moved on. New rows go to the filler. */
  private rows(filler: Filler, table: string, times: number): Row[] {
    const before = this.sent.world.database.committed.rows(table);
    return this.trail.world.database.committed.rows(table).flatMap(({ id, values }, at) => {
      const row = rowsOf(this.after.top, table)[at] ?? values;
      const old = before.find((other) => other.id === id)?.values;
      const changed = columnsChanged({ before: old, after: values });
      if (changed.length === 0) return row;
      const isOwn = Object.keys(row).some((name) => this.isRenewed(columnSlot(table, name), row[name]));
      this.fix(row, old && !isOwn ? changed : undefined);
      if (!old || isOwn) {
        this.addCopies(filler, table, values, row, times);
        return old ?? [];
      }
      const moved = changed.flatMap((name) => {
        const [from, to] = [old[name], values[name]];
        return isAmount(from) && isAmount(to) ? [[name, tidy(from + (to - from) * times)]] : [];
      });
      return { ...row, ...Object.fromEntries(moved) };
    });
  }

  private furtherKeysOf(filler: Filler, name: string, entry: Entry): ReturnType<typeof furtherKeys> {
    const { start, params } = this.sent;
    const resource = named(this.lab.design.resources, name);
    const renewed = (value: Value, index: number): Value => filler.renewed(value, index);
    return resource && furtherKeys(resource, entry, entriesOf(start, name), Object.values(params), renewed);
  }

  private entries(filler: Filler, name: string, times: number): Entry[] {
    return entriesOf(this.after.top, name).flatMap((entry): Entry[] => {
      const { key, value } = entry;
      const old = entriesOf(this.sent.start, name).find((other) => other.key.join() === key.join());
      if (old?.value === value) return [entry];
      this.fix(entry);
      const renewed = key.map((part, at) => this.isRenewed(keySlot(name, at), part));
      const keyAt = renewed.includes(true)
        ? (index: number): Value[] => key.map((part, at) => (renewed[at] ? filler.renewed(part, index) : part))
        : !old && this.furtherKeysOf(filler, name, entry);
      if (keyAt) {
        return [
          ...(old ? [old] : []),
          ...Array.from({ length: times }, (_, index) =>
            asFiller({ key: keyAt(index), value, lifetime: entry.lifetime }),
          ),
        ];
      }
      const from = old?.value ?? named(this.lab.design.resources, name)?.initial ?? 0;
      return [{ ...entry, value: isAmount(from) && isAmount(value) ? tidy(from + (value - from) * times) : value }];
    });
  }

  private times(times: number): Layers | undefined {
    return remembered(this.made, times, () => this.multiplied(times));
  }

  private multiplied(times: number): Layers | undefined {
    const { lab, sent } = this;
    if (times === 0) return sent.layers;
    const scope = scopeOfSent(lab, sent);
    const filler = new Filler(lab, sent.start, this.renewal && [this.renewal.value]);
    let start = sent.start;
    for (const table of scope.tables) start = withRows(start, table, this.rows(filler, table, times));
    for (const name of scope.resources) start = withEntries(start, name, this.entries(filler, name, times));
    const loaded = loadValid(lab, filler.into(start), scope, brokenInvariants(lab, sent.world, scope));
    return loaded && { top: loaded.start, below: sent.layers, past: pastWith(this.after, heldBy(this.fixed.made)) };
  }

  readonly repeated: Repetition = (times) => {
    const { lab, sent } = this;
    // Rows that nothing reads or judges need not all be there.
    const grows = (table: string): boolean => rowsOf(this.after.top, table).length > rowsOf(sent.start, table).length;
    const isCounted =
      this.renewal || Object.keys(this.after.top.tables).some((table) => grows(table) && isRead(lab, table));
    const isCollected = lab.design.resources.some(
      ({ name, redis }) =>
        redis && hasMembers(redis) && entriesOf(this.after.top, name).length > entriesOf(sent.start, name).length,
    );
    if ((isCounted || isCollected) && times > MOST_FILLERS) return "too many";
    if (times === 1) return this.times(1);
    const before = this.times(times - 1);
    const last = before && sentTo(lab, sent, before);
    const trail = last && runOf(lab, { ...sent, ...last });
    if (!last || !trail || branchesOf(trail) !== branchesOf(this.trail)) return undefined;
    const all = this.times(times);
    const { conditions } = pastOf(dataAfter(lab, last, trail, "", false).layers);
    return all && { ...all, past: pastWith(all, conditions) };
  };
}
