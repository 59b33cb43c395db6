import { footprintOfStatement, tablesIn } from "../../analysis/access/footprint.js";
import { columnSlot, resourceSlot, type Slot } from "../../analysis/dataflow/slots.js";
import type { DeclaredMirror } from "../../analysis/state/declared-mirrors.js";
import { memoised } from "../../model/collections.js";
import type { Entry, Operation } from "../../model/design.js";
import { named } from "../../model/design.js";
import type { Row, Statement, Value } from "../../model/sql.js";
import { NO_REQUEST } from "../../simulate/database/table.js";
import type { RowChange } from "../../simulate/database/types.js";
import { isTime } from "../../simulate/generated.js";
import { addressOf, type Cell, type World } from "../../simulate/world.js";
import { columnsWhere } from "../column-lists.js";
import type { Lab, Scope } from "../prepared-design.js";
import type { Start } from "../start/data/world.js";
import { formsOf, withForms } from "./data-formulas.js";
import { compared, type Decisions, NULL, siteOf, type Tracked, type TrackedRow } from "./decisions.js";
import { NO_SOURCES } from "./frames.js";
import { askedOnce } from "./known-answers.js";
import { constantOf } from "./linear.js";
import { meetsForms } from "./plain-statements.js";
import { type ProposedRow, StatementTracer, type TrackedTables } from "./statements.js";

type TrackedTable = ReadonlyMap<string, TrackedRow>;

interface StoredRow {
  readonly id: string;
  readonly values: Row;
}

const NO_ROWS: TrackedTable = new Map();

const tablesRead = memoised(
  (_: Lab) => new WeakMap<readonly Row[], { stored?: readonly StoredRow[]; rows: TrackedTable }>(),
);

const quantitiesIn = columnsWhere((usage, slot) => usage.isQuantity(slot));

/** A number that requests move has a form even where it is known, so that its distance to a limit shows. The clock brings a time to its own. */
function tracked(value: Value, known: Tracked | undefined, isQuantity: boolean): Tracked {
  if (known?.value === value && known.form) return known;
  return typeof value === "number" && isQuantity && !isTime(value) ? { value, form: constantOf(value) } : { value };
}

function differ(columns: Iterable<string>, was = NO_ROWS, is = NO_ROWS): boolean {
  if (was === is) return false;
  const isOther = (old: TrackedRow | undefined, row: TrackedRow): boolean =>
    !old || [...columns].some((name) => old[name]?.value !== row[name]?.value || old[name]?.form !== row[name]?.form);
  return was.size !== is.size || [...is].some(([id, row]) => isOther(was.get(id), row));
}

/** The rows, entries and effects of a run so far, with the forms of their numbers. */
export class TrackedData {
  tables: TrackedTables;
  readonly entries = new Map<string, Tracked>();
  /** By the list of arguments, which an effect keeps when it is undone. */
  readonly effects = new Map<readonly Value[], TrackedRow>();

  /** Without a world, as for data that cannot be loaded yet, rows go by their positions. */
  constructor(
    private readonly lab: Lab,
    private readonly decisions: Decisions,
    start: Start,
    world?: World,
  ) {
    const tables = new Map<string, TrackedTable>();
    for (const table in start.tables)
      tables.set(table, this.tableOf(table, start.tables[table] ?? [], world?.database.committed.rows(table)));
    this.tables = tables;
    for (const { resource, instance, key, value } of world?.cells.values() ?? []) {
      const entry = start.resources[resource]?.find((other) => other.key === key);
      const known = entry && formsOf(entry)?.value;
      if (known?.value === value) this.entries.set(addressOf(resource, instance, key), known);
    }
    for (const effect of start.effects ?? []) this.effects.set(effect.args, formsOf(effect) ?? {});
  }

  /** Most starts differ from the last in one table, so each list of rows is read once. */
  private tableOf(table: string, given: readonly Row[], stored?: readonly StoredRow[]): TrackedTable {
    if (given.length === 0) return NO_ROWS;
    const known = tablesRead(this.lab).get(given);
    if (known && known.stored === stored) return known.rows;
    const left = given.filter(formsOf);
    const rows = new Map<string, TrackedRow>();
    for (const { id, values } of stored ?? given.map((values, at) => ({ id: `${at}`, values }))) {
      const at = left.findIndex((row) => Object.keys(row).every((name) => row[name] === values[name]));
      const source = at < 0 ? undefined : left.splice(at, 1)[0];
      rows.set(id, this.rowOf(table, values, (source && formsOf(source)) ?? {}));
    }
    tablesRead(this.lab).set(given, { stored, rows });
    return rows;
  }

  private rowOf(table: string, values: Row, known: TrackedRow): TrackedRow {
    const quantities = quantitiesIn(this.lab, table);
    const row: Record<string, Tracked> = {};
    for (const name in values) row[name] = tracked(values[name] ?? null, known[name], quantities.includes(name));
    return row;
  }

  meetsForms(statement: Statement, variables: ReadonlyMap<string, Tracked>): boolean {
    return meetsForms(statement, this.lab.design, this.tables, variables);
  }

  entryAt({ resource, instance, key }: Omit<Cell, "value">, value: Value): Tracked {
    const known = this.entries.get(addressOf(resource, instance, key));
    return tracked(value, known, this.lab.usage.isQuantity(resourceSlot(resource)));
  }

  /** Makes the changes that a statement really made, with the forms that were worked out for them. */
  apply(changes: readonly RowChange[], proposals: readonly ProposedRow[]): void {
    const left = [...proposals];
    const tables = new Map(this.tables);
    for (const { table, id, before, after } of changes) {
      const rows = new Map(tables.get(table));
      const at = left.findIndex((one) => one.table === table && one.id === (before ? id : undefined));
      const meant = (at < 0 ? rows.get(id) : left.splice(at, 1)[0]?.row) ?? {};
      for (const name in after ? meant : {}) {
        const one = meant[name] ?? NULL;
        if (one.sides) this.decisions.fix(one);
        else this.decisions.confirm(one, after?.[name] ?? null);
      }
      if (after) rows.set(id, this.rowOf(table, after, meant));
      else rows.delete(id);
      tables.set(table, rows);
    }
    this.tables = tables;
  }

  /** The data of the run's last world, made plain by `freeze`, with its forms. */
  formed({ tables, resources, effects = [] }: Start, world: World): Start {
    const rowsOf = (table: string, rows: readonly Row[]): Row[] => {
      const stored = world.database.committed.rows(table);
      return rows.map((row, at) => withForms(row, this.tables.get(table)?.get(stored[at]?.id ?? "") ?? {}, table));
    };
    const entriesOf = (name: string, entries: readonly Entry[]): Entry[] => {
      const cells = [...world.cells.values()].filter(({ resource, instance }) => resource === name && instance <= 0);
      return entries.map((entry, at) =>
        cells[at] ? withForms(entry, { value: this.entryAt(cells[at], entry.value) }, name) : entry,
      );
    };
    return {
      tables: Object.fromEntries(Object.entries(tables).map(([table, rows]) => [table, rowsOf(table, rows)])),
      resources: Object.fromEntries(Object.entries(resources).map(([name, all]) => [name, entriesOf(name, all)])),
      effects: effects.map((effect, at) =>
        withForms(effect, this.effects.get(world.effects[at]?.args ?? []) ?? {}, effect.external),
      ),
    };
  }

  private tracer(clock: number, variables: TrackedRow = {}): StatementTracer {
    const environment = { ...NO_REQUEST, now: () => clock };
    const variable = (name: string): Tracked => (Object.hasOwn(variables, name) && variables[name]) || NULL;
    return new StatementTracer(this.lab.design, this.decisions, this.tables, environment, variable);
  }

  private rowsOf(tables: readonly string[]): TrackedTable[] {
    return tables.map((table) => this.tables.get(table) ?? NO_ROWS);
  }

  /** Asks the CHECK constraints of the start's rows in some tables. */
  askChecks(tables: readonly string[], clock: number): void {
    for (const table of tables) {
      const [checks, rows] = [named(this.lab.design.entities, table)?.checks, this.tables.get(table)];
      if (!checks?.length || !rows?.size) continue;
      askedOnce(this.decisions, checks, [rows], clock, () => {
        const { calculator } = this.tracer(clock);
        for (const { condition } of checks)
          for (const row of rows.values()) calculator.holds(condition, { sources: [{ row }] });
      });
    }
  }

  /** Asks the invariants: of the start, or with `before` those that read something which a run has changed since. */
  askInvariants({ invariants }: Scope, clock: number, before?: TrackedTables): void {
    for (const { never } of invariants) {
      const { reads } = footprintOfStatement(never, this.lab.design);
      const ask = (): void => void this.tracer(clock).select(never, NO_SOURCES);
      if (this.decisions.stage === "" && !before)
        askedOnce(this.decisions, never, this.rowsOf([...reads.keys()]), clock, ask);
      else if (
        !before ||
        [...reads].some(([table, columns]) => differ(columns, before.get(table), this.tables.get(table)))
      )
        ask();
    }
  }

  /** Calls `meet` with each copy of a number and its source, and keeps what it gives as the copy. */
  private eachCopy(mirror: DeclaredMirror, world: World, meet: (copy: Tracked, source: Tracked) => Tracked): void {
    const met = (copy: Tracked, variables: TrackedRow): Tracked => {
      if (typeof copy.value !== "number") return copy;
      const [row] = this.tracer(world.clock, variables).select(mirror.query, NO_SOURCES);
      return meet(copy, Object.values(row ?? {})[0] ?? NULL);
    };
    if ("resource" in mirror) {
      for (const [address, cell] of world.cells) {
        if (cell.resource !== mirror.resource.name) continue;
        this.entries.set(address, met(this.entryAt(cell, cell.value), { key: { value: cell.key[0] ?? null } }));
      }
      return;
    }
    const { entity, column } = mirror;
    const rows = Array.from(this.tables.get(entity.name) ?? [], ([id, row]): [string, TrackedRow] => [
      id,
      { ...row, [column]: met(row[column] ?? NULL, row) },
    ]);
    this.tables = new Map(this.tables).set(entity.name, new Map(rows));
  }

  /** At the start, a copy is whatever its source is. */
  tieMirrors({ mirrors }: Scope, world: World): void {
    for (const mirror of mirrors) {
      const tie = (): void =>
        this.eachCopy(mirror, world, (copy, source) => (source.value === copy.value && source.form ? source : copy));
      if ("resource" in mirror) {
        tie();
        continue;
      }
      const { name } = mirror.entity;
      const inputs = this.rowsOf([name, ...tablesIn(mirror.query, this.lab.design)]);
      const tied = askedOnce(this.decisions, mirror, inputs, world.clock, () => {
        tie();
        return this.tables.get(name) ?? NO_ROWS;
      });
      this.tables = new Map(this.tables).set(name, tied);
    }
  }

  /** Asks whether each copy still equals its source, and whether a number that has changed is below zero. */
  askResults(
    { mirrors }: Scope,
    world: World,
    before: TrackedTables,
    written: readonly Cell[],
    ran: ReadonlySet<Operation>,
  ): void {
    const { decisions } = this;
    for (const mirror of mirrors) {
      this.eachCopy(mirror, world, (copy, source) => {
        const expected = source.value === null ? { value: 0 } : source;
        decisions.decide(compared(copy, "=", expected), siteOf(mirror.query), true);
        return copy;
      });
    }
    const askSign = (slot: Slot, now: Tracked): void => {
      const { usage } = this.lab;
      // No repeats bring a run closer to that which takes nothing away itself.
      if (usage.isLowered(slot))
        decisions.decide(compared(now, "<", { value: 0 }), `${slot} below zero`, !usage.isLowered(slot, ran));
    };
    for (const [table, rows] of this.tables) {
      for (const [id, row] of rows === before.get(table) ? [] : rows) {
        const old = before.get(table)?.get(id);
        for (const name in row)
          if (row[name]?.form && row[name] !== old?.[name]) askSign(columnSlot(table, name), row[name]);
      }
    }
    for (const cell of written) askSign(resourceSlot(cell.resource), this.entryAt(cell, cell.value));
  }
}
