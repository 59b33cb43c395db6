import { groupsOf, memoised, uniqueBy } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { ENGINES } from "../../model/engines/index.js";
import type { Key } from "../../model/entity.js";
import type { Assignment, FromItem, Insert, Select, SelectItem, Statement } from "../../model/sql.js";
import type { Environment, RowChange } from "../../simulate/database/types.js";
import { compareValues } from "../../simulate/expression/values.js";
import { functionNamed } from "../../sql/functions.js";
import { outputName } from "../../sql/output-names.js";
import { filterOfUpsert } from "../../sql/stores.js";
import { labelOf, sameName, subExpressions } from "../../sql/walk.js";
import { compared, type Decisions, NULL, siteOf, type Tracked, type TrackedRow } from "./decisions.js";
import { Calculator } from "./expressions.js";
import { NO_SOURCES, type RunContext, type TrackedFrame } from "./frames.js";
import { keepsToCheck, setsConstant } from "./safe-updates.js";

/** Each table's rows, by their ids. */
export type TrackedTables = ReadonlyMap<string, ReadonlyMap<string, TrackedRow>>;

/** A row as a statement means to leave it. An insert has no id yet. */
export interface ProposedRow {
  readonly table: string;
  readonly id?: string;
  readonly row: TrackedRow;
}

/** Among more rows, a new key is simply held where it is. */
const MOST_KEYS_COMPARED = 8;

const isGrouped = memoised(({ groupBy, having, items }: Select): boolean => {
  const parts = items.flatMap((item) => (item.kind === "value" ? subExpressions(item.expr) : []));
  const hasAggregate = parts.some((part) => part.kind === "call" && functionNamed(part.name)?.aggregate);
  return groupBy.length > 0 || having !== undefined || hasAggregate;
});

/**
 * Works out the forms of what a statement reads and writes. It takes no locks and changes nothing: what the
 * statement really did is known from the run, and is checked against this.
 */
export class StatementTracer implements RunContext {
  readonly calculator = new Calculator(this);
  readonly proposals: ProposedRow[] = [];
  readonly dialect: Design["database"];
  private readonly common = new Map<string, readonly TrackedRow[]>();

  constructor(
    private readonly design: Design,
    readonly decisions: Decisions,
    private readonly tables: TrackedTables,
    readonly environment: Environment,
    readonly variable: (name: string) => Tracked,
    private readonly changes: readonly RowChange[] = [],
  ) {
    this.dialect = ENGINES[design.database].base;
  }

  private joined(
    frames: readonly TrackedFrame[],
    sources: readonly FromItem[],
    outer: TrackedFrame,
  ): readonly TrackedFrame[] {
    let left = frames;
    for (const source of sources) {
      const { from } = source;
      const label = labelOf(source);
      const rows =
        typeof from === "string"
          ? (this.common.get(from) ?? [...(this.tables.get(from)?.values() ?? [])])
          : this.select(from, outer);
      const matches: TrackedFrame[] = [];
      for (const frame of left) {
        const earlier = matches.length;
        for (const row of rows) {
          const both = { sources: [{ label, row }, ...frame.sources] };
          if (this.calculator.holds(source.on, both)) matches.push(both);
        }
        if (matches.length === earlier && source.join === "left") matches.push(frame);
      }
      left = matches;
    }
    return left;
  }

  private output(items: readonly SelectItem[], frame: TrackedFrame, outer: TrackedFrame): TrackedRow {
    const output: Record<string, Tracked> = {};
    let count = 0;
    const add = (name: string, one: Tracked): void => {
      output[Object.hasOwn(output, name) ? `${name} ${count}` : name] = one;
      count++;
    };
    for (const item of items) {
      if (item.kind === "value") add(item.alias ?? outputName(item.expr), this.calculator.of(item.expr, frame));
      else {
        for (const { label, row } of frame.sources.slice(0, frame.sources.length - outer.sources.length).reverse())
          if (!item.table || sameName(label, item.table)) for (const name in row) add(name, row[name] ?? NULL);
      }
    }
    return output;
  }

  private grouped(query: Select, frames: readonly TrackedFrame[], outer: TrackedFrame): TrackedFrame[] {
    const keyOf = (frame: TrackedFrame): string =>
      JSON.stringify(query.groupBy.map((part) => this.decisions.fix(this.calculator.of(part, frame))));
    if (query.groupBy.length === 0) return [{ sources: (frames[0] ?? outer).sources, group: frames }];
    return groupsOf(frames, keyOf).map((group) => ({ sources: group[0].sources, group }));
  }

  private ordered<Item extends { readonly frame: TrackedFrame }>(
    { orderBy, limit, offset }: Pick<Select, "orderBy" | "limit" | "offset">,
    items: readonly Item[],
  ): readonly Item[] {
    if (orderBy.length === 0 && !limit && !offset) return items;
    const order = (a: Item, b: Item): number => {
      for (const { expr, descending } of orderBy) {
        const [left, right] = [this.calculator.of(expr, a.frame), this.calculator.of(expr, b.frame)];
        const sign = compareValues(left.value, right.value);
        this.decisions.fix(compared(left, (["<", "=", ">"] as const)[sign + 1] ?? "=", right));
        if (sign !== 0) return descending ? -sign : sign;
      }
      return 0;
    };
    const [from = 0, most] = [offset, limit].map(
      (expr) => expr && Number(this.decisions.fix(this.calculator.of(expr, NO_SOURCES))),
    );
    return items.toSorted(order).slice(from, most === undefined ? undefined : from + most);
  }

  select(query: Select, outer: TrackedFrame): readonly TrackedRow[] {
    const { calculator } = this;
    for (const { name, statement } of query.with) this.common.set(name, this.run(statement));
    const frames = this.joined([{ sources: outer.sources }], query.from, outer).filter((frame) =>
      calculator.holds(query.where, frame),
    );
    const results = (isGrouped(query) ? this.grouped(query, frames, outer) : frames)
      .map((frame) => {
        const row = this.output(query.items, frame, outer);
        // HAVING and ORDER BY may name what is selected.
        return { row, frame: { ...frame, sources: [...frame.sources, { row }] } };
      })
      .filter(({ frame }) => calculator.holds(query.having, frame));
    const keyOf = ({ row }: { row: TrackedRow }): string =>
      JSON.stringify(Object.values(row).map((one) => this.decisions.fix(one)));
    return this.ordered(query, query.distinct ? uniqueBy(results, keyOf) : results).map(({ row }) => row);
  }

  private propose(table: string, id: string | undefined, row: TrackedRow, set: readonly Assignment[] = []): TrackedRow {
    this.proposals.push({ table, id, row });
    const entity = named(this.design.entities, table);
    const before = id === undefined ? undefined : this.tables.get(table)?.get(id);
    const update = before && { set, before, after: row };
    for (const { condition } of entity?.checks ?? []) {
      const holds = this.calculator.of(condition, { sources: [{ row }] });
      this.decisions.decide(holds, siteOf(condition), update && keepsToCheck(condition, update));
    }
    for (const column of entity?.monotonic ?? []) {
      const falls = compared(row[column] ?? NULL, "<", before?.[column] ?? NULL);
      this.decisions.decide(falls, `${siteOf(entity ?? row)} ${column} falls`, update && !setsConstant(column, update));
    }
    return row;
  }

  private updated(table: string, id: string, set: readonly Assignment[], frame: TrackedFrame): TrackedRow {
    const assigned = set.map(({ column, value }) => [column, this.calculator.of(value, frame)]);
    return this.propose(table, id, { ...this.tables.get(table)?.get(id), ...Object.fromEntries(assigned) }, set);
  }

  /** Other numbers must leave a new row's key equal to those that it equals now, and to no others. */
  private keepCollisions(table: string, key: readonly string[], given: TrackedRow): void {
    const { decisions } = this;
    const rows = this.tables.get(table) ?? new Map<string, TrackedRow>();
    if (rows.size > MOST_KEYS_COMPARED) for (const name of key) decisions.fix(given[name] ?? NULL);
    for (const row of rows.size > MOST_KEYS_COMPARED ? [] : rows.values()) {
      const parts = key.map((name) => compared(given[name] ?? NULL, "=", row[name] ?? NULL));
      decisions.fix(parts.reduce((all, part) => decisions.and(all, part), { value: true }));
    }
  }

  private insert(statement: Insert): TrackedRow[] {
    const { table, alias, columns, values, query, onConflict } = statement;
    const filter = filterOfUpsert(this.design, statement);
    const entity = named(this.design.entities, table);
    const names = columns.length > 0 ? columns : (entity?.columns.map(({ name }) => name) ?? []);
    const lists = query
      ? this.select(query, NO_SOURCES).map((row): Tracked[] => Object.values(row))
      : values.map((list) => list.map((value) => this.calculator.of(value, NO_SOURCES)));
    const made = this.changes.filter((change) => change.table === table && !change.before);
    return lists.flatMap((list): TrackedRow[] => {
      const given: TrackedRow = Object.fromEntries(names.map((name, at) => [name, list[at] ?? NULL]));
      const keys: readonly Pick<Key, "columns" | "where">[] =
        filter.length > 0 ? [{ columns: filter }] : (entity?.keys.filter(({ kind }) => kind !== "index") ?? []);
      for (const { columns: parts } of keys) this.keepCollisions(table, parts, given);
      const collides = ([, row]: [string, TrackedRow]): boolean =>
        keys.some(
          (key) =>
            key.columns.every((name) => given[name]?.value != null && given[name].value === row[name]?.value) &&
            this.calculator.holds(key.where, { sources: [{ row }] }),
        );
      const [id, row] = (onConflict && [...(this.tables.get(table) ?? [])].find(collides)) ?? [];
      if (id === undefined || !row) {
        const defaults = Object.entries(made.shift()?.after ?? {}).map(([name, value]) => [name, { value }]);
        return [this.propose(table, undefined, { ...Object.fromEntries(defaults), ...given })];
      }
      const sources = [
        { label: alias ?? table, row },
        { label: "excluded", row: given },
      ];
      const isUpdated = onConflict?.set && this.calculator.holds(onConflict.where, { sources });
      return isUpdated ? [this.updated(table, id, onConflict.set ?? [], { sources })] : [];
    });
  }

  /** What SELECT or RETURNING gives. */
  run(statement: Statement): readonly TrackedRow[] {
    if (statement.kind === "select") return this.select(statement, NO_SOURCES);
    for (const { name, statement: inner } of statement.with) this.common.set(name, this.run(inner));
    const { table, alias: label = table, returning } = statement;
    const returned = (row: TrackedRow, others: TrackedFrame = NO_SOURCES): TrackedRow =>
      this.output(returning, { sources: [{ label, row }, ...others.sources] }, others);
    if (statement.kind === "insert") return this.insert(statement).map((row) => returned(row));
    const matches = [...(this.tables.get(table) ?? [])].flatMap(([id, row]) => {
      const frame = this.joined([{ sources: [{ label, row }] }], statement.from, NO_SOURCES).find((each) =>
        this.calculator.holds(statement.where, each),
      );
      return frame ? [{ id, row, frame }] : [];
    });
    return this.ordered(statement, matches).map(({ id, row, frame }) =>
      returned(statement.kind === "update" ? this.updated(table, id, statement.set, frame) : row, frame),
    );
  }
}
