/** The part of a run that its flaw needs: the events, and the columns and parameters that they are told with. */

import { footprintOfStatement } from "../../analysis/access/footprint.js";
import { stepsOf } from "../../analysis/access/of-tables.js";
import { columnNamesIn, variablesOfStep } from "../../analysis/statements.js";
import { groupBy, unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Select, Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Event } from "../../simulate/events.js";
import type { Attempt } from "../../simulate/world.js";
import { outputNames } from "../../sql/output-names.js";
import { rowUpdateOf, statementsIn, variablesIn } from "../../sql/walk.js";
import type { Diagnosis } from "./diagnosis.js";

/** What a finding is about. Without `names`, the whole run is told. */
export interface Focus {
  readonly gap?: Diagnosis["gap"];
  /** The tables, columns, resources, queues and externals that it speaks of. */
  readonly names?: readonly string[];
  /** The query of the invariant that it breaks. */
  readonly rule?: Select;
  /** The step where the harm is done. */
  readonly step?: Step;
}

/** What goes wrong, or is seen to. These are always told. */
const TELLING: readonly Event["kind"][] = ["fault", "error", "wait", "hang", "show", "restart", "time", "evict"];

function isMissedWrite(event: Event): boolean {
  return event.kind === "sql" && event.statement.kind !== "select" && event.answer.count === 0;
}

function changes(event: Event): boolean {
  if (event.kind === "sql") return event.answer.changes.length > 0;
  return event.kind === "write" || event.kind === "publish" || (event.kind === "call" && event.result !== "nothing");
}

/** What the struck run stored last before a fault, and first after it. */
function aroundFault(all: readonly Event[]): Event[] {
  const at = all.findIndex(({ kind }) => kind === "fault");
  const isStored = (event: Event): boolean => event.by === all[at]?.by && event.kind !== "call" && changes(event);
  return at < 0
    ? []
    : [all.slice(0, at).findLast(isStored), all.slice(at).find(isStored)].filter((each) => each !== undefined);
}

function conditionsOf({ program }: Attempt): string[][] {
  return stepsOf(program.operation)
    .filter((step) => "condition" in step || step.kind === "let" || step.kind === "forItems")
    .map(variablesOfStep);
}

export class ToldRun {
  /** In the order of the run. */
  readonly events: readonly Event[];
  private readonly told: ReadonlySet<Event>;
  /** The columns in the conditions of its statements. */
  private readonly filtered: readonly string[];
  private readonly names: ReadonlySet<string>;
  private readonly ruled: ReadonlyMap<string, ReadonlySet<string>>;

  /** `moving` are the events of the moves that change a watched value, and `names` are those of the values. */
  constructor(
    private readonly design: Design,
    all: readonly Event[],
    private readonly focus: Focus,
    watched: { readonly names: readonly string[]; readonly moving: ReadonlySet<Event> },
  ) {
    this.names = new Set([...(focus.names ?? []), ...watched.names]);
    this.ruled = focus.rule ? footprintOfStatement(focus.rule, design).reads : new Map();
    const isAnchor = (event: Event): boolean =>
      TELLING.includes(event.kind) ||
      Object.values(focus.gap ?? {}).includes(event) ||
      (event.step !== undefined && event.step === focus.step && this.subjectsOf(event).length > 0) ||
      (watched.moving.has(event) && changes(event));
    this.events =
      focus.names === undefined ? all : this.needed(all, new Set([...all.filter(isAnchor), ...aroundFault(all)]));
    this.told = new Set(this.events);
    this.filtered = this.events.flatMap((event) =>
      event.kind === "sql" && event.statement.kind !== "insert" ? columnNamesIn(event.statement.where) : [],
    );
  }

  tells(event: Event): boolean {
    return this.told.has(event);
  }

  /** The columns of a table that the broken rule looks at. */
  ruledColumns(table: string): readonly string[] | undefined {
    const columns = this.ruled.get(table);
    return columns && [...columns];
  }

  /** Whether the broken rule weighs rows of a table against each other. */
  comparesRowsOf(table: string): boolean {
    const { rule } = this.focus;
    const queries = rule ? statementsIn(rule).filter((query) => query.kind === "select") : [];
    const over = queries.filter((query) => query.from.some(({ from }) => from === table));
    const uses = over.flatMap((query) => query.from.filter(({ from }) => from === table));
    return uses.length > 1 || over.some((query) => query !== rule || query.groupBy.length > 0 || query.having);
  }

  /** The columns that the story speaks of, then those that `by` tests. Only where there are none, the first of the others. */
  telling(columns: readonly string[], by: Attempt | undefined, most: number): string[] {
    const tested = new Set([...(by ? conditionsOf(by).flat() : []), ...this.filtered]);
    const spoken = columns.filter((column) => this.speaksOf(column));
    const chosen = unique([...spoken, ...columns.filter((column) => tested.has(column))]);
    const kept = (chosen.length > 0 ? chosen : columns).slice(0, most);
    return columns.filter((column) => kept.includes(column));
  }

  speaksOf(column: string): boolean {
    return this.names.has(column) || [...this.ruled.values()].some((columns) => columns.has(column));
  }

  /** The parameters that choose a row, pass a condition or show in the story. The others are only carried along. */
  parametersOf(attempt: Attempt): Set<string> {
    const own = this.events.filter(({ by }) => by?.program === attempt.program);
    const used = own.flatMap((event) => {
      if (event.kind === "sql") return this.decidingIn(event.statement, own);
      return event.step && ["get", "write", "lock", "show"].includes(event.kind) ? variablesOfStep(event.step) : [];
    });
    return new Set([...used, ...conditionsOf(attempt).flat(), ...this.names]);
  }

  private decidingIn(statement: Statement, own: readonly Event[]): string[] {
    if (statement.kind === "select" || statement.kind === "delete") return variablesIn(statement);
    const { set = [], where } = rowUpdateOf(statement) ?? {};
    const shown = set.filter(({ column }) => set.length === 1 || this.speaksOf(column)).map(({ value }) => value);
    const used = [...shown, ...(where ? [where] : [])].flatMap(variablesIn);
    if (statement.kind === "update") return used;
    const mayCollide = statement.onConflict || statement.query || own.some(({ kind }) => kind === "error");
    const stored = statement.values.flatMap((row) => row.filter((_, at) => this.speaksOf(statement.columns[at] ?? "")));
    return mayCollide ? variablesIn(statement) : stored.flatMap(variablesIn);
  }

  /** The tables, resources, queues and externals that an event touches. */
  private subjectsOf(event: Event): string[] {
    if (event.kind === "sql") return unique([...this.readBy(event), ...this.writtenBy(event)]);
    if ("cell" in event) return [event.cell.resource];
    if (event.kind === "call") return [event.effect.external];
    return event.kind === "publish" ? [event.message.queue] : [];
  }

  private readBy(event: Event): string[] {
    if (event.kind === "get") return [event.cell.resource];
    if (event.kind === "start") {
      const trigger = event.by?.program.operation.trigger;
      return trigger?.kind === "queue" ? [trigger.queue] : [];
    }
    if (event.kind !== "sql") return [];
    const { statement } = event;
    const tables = [...footprintOfStatement(statement, this.design).reads.keys()];
    if (statement.kind === "select") return tables;
    // A write that finds its row learns nothing from it. One that misses does.
    return isMissedWrite(event) ? [statement.table, ...tables] : tables.filter((table) => table !== statement.table);
  }

  private writtenBy(event: Event): string[] {
    if (event.kind === "sql") return event.answer.changes.map(({ table }) => table);
    return changes(event) ? this.subjectsOf(event) : [];
  }

  /** A read whose result stands in one condition with that of the stale check: the limit beside the count. */
  private isCheckedWith(event: Event): boolean {
    const { check } = this.focus.gap ?? {};
    if (event.kind !== "sql" || check?.kind !== "sql" || !check.by || event.by?.program !== check.by.program)
      return false;
    const gives = (statement: Statement, used: readonly string[]): boolean =>
      outputNames(statement, () => undefined).some((name) => used.includes(name));
    return (
      (gives(event.statement, variablesIn(check.statement)) && check.statement.kind !== "select") ||
      conditionsOf(check.by).some((used) => gives(check.statement, used) && gives(event.statement, used))
    );
  }

  private needed(all: readonly Event[], anchors: ReadonlySet<Event>): Event[] {
    const written = new Set(all.flatMap((event) => this.writtenBy(event)));
    const passedOn = new Set(
      all.flatMap((event, at) => {
        const isWrittenFor = (subject: string): boolean =>
          written.has(subject) &&
          all.some((other, when) => (other.by !== event.by || when < at) && this.writtenBy(other).includes(subject));
        return this.readBy(event).filter(isWrittenFor);
      }),
    );
    const anchored = new Set([...anchors].flatMap((event) => this.subjectsOf(event)));
    const matters = (subject: string): boolean =>
      anchored.has(subject) || passedOn.has(subject) || this.ruled.has(subject) || this.names.has(subject);
    const isNeeded = (event: Event): boolean => {
      const subjects = this.subjectsOf(event);
      const isAnswer = event.kind === "call" && event.result === "nothing" && event.effect.result !== null;
      const isLock = event.kind === "sql" && event.statement.kind === "select" && event.statement.lock !== undefined;
      // The late commit of a single statement goes with that statement.
      if (event.kind === "commit" && event.single) return event.changes.some(({ table }) => matters(table));
      if (anchors.has(event) || subjects.length === 0 || isAnswer || isLock || isMissedWrite(event)) return true;
      return subjects.some(matters) || this.isCheckedWith(event);
    };
    const kept = all.filter(isNeeded);
    const idle = this.idleRuns(kept, anchors);
    const told = kept.filter(({ by }) => !by || !idle.has(by));
    // A wait is told only where something comes of it.
    return told.filter(({ kind }, at) => kind !== "due" || told.slice(at).some(({ by }) => by));
  }

  /** Background runs that only look. The first delivery of a message stays, as does a run that ends the story. */
  private idleRuns(events: readonly Event[], anchors: ReadonlySet<Event>): Set<Attempt> {
    const runs = [...groupBy(events, ({ by }) => by)].flatMap(([by, own]) => (by ? [{ by, own }] : []));
    const isIdle = ({ by, own }: (typeof runs)[number]): boolean => {
      const isFirst = runs.find((run) => run.by.program === by.program)?.by === by;
      if (by.seat !== undefined || (isFirst && by.program.operation.trigger.kind === "queue")) return false;
      const isLast = by === runs.at(-1)?.by && own.some((event) => this.subjectsOf(event).length > 0);
      return !isLast && !own.some((event) => anchors.has(event) || changes(event) || isMissedWrite(event));
    };
    return new Set(runs.filter(isIdle).map(({ by }) => by));
  }
}
