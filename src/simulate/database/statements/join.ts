import type { Expr, FromItem, Ordering, Row, RowLock, Value } from "../../../model/sql.js";
import { isTrue } from "../../expression/values.js";
import type { Scan } from "../engine.js";
import type { Purpose } from "../types.js";
import { type AccessPath, type ColumnOrder, chooseAccessPath } from "./access-path.js";
import { type Conjunct, compileConditions } from "./conditions.js";
import type { Current, Frame } from "./frame.js";
import type { Binding, CompiledQuery, QueryScope } from "./scope.js";

/** The part of a statement that finds rows. */
interface Search {
  readonly from: readonly FromItem[];
  readonly where?: Expr;
  readonly orderBy: readonly Ordering[];
  readonly limit?: Expr;
  readonly lock?: RowLock;
  /** Set when the statement changes the rows of its first source. */
  readonly changes?: "update" | "delete";
  /** The other sources that it changes. */
  readonly alsoChanged?: readonly string[];
}

export interface Join {
  /** The tables, outermost first. */
  readonly scans: readonly { readonly slot: number; readonly scan: Scan }[];
  /** Whether the outermost table's index gives the statement's order. */
  readonly ordered: boolean;
  /** Whether that is key order, in which every engine gives rows. */
  readonly keyOrdered: boolean;
  /** Sets each matching tuple in the frame in turn, until `visit` answers false. */
  each(frame: Frame, visit: () => boolean): void;
  /** Whether the frame's tuple still matches, after one of its rows was replaced by a newer version. */
  recheck(frame: Frame): boolean;
}

interface Item {
  readonly binding: Binding;
  readonly relation: CompiledQuery | undefined;
  /** Present for a LEFT JOIN. */
  readonly on: readonly Conjunct[] | undefined;
}

interface Level extends Item {
  readonly path: AccessPath | undefined;
  readonly scan: Scan | undefined;
  /** Decide whether a row joins. */
  readonly matching: readonly Conjunct[];
  /** Are applied after a LEFT JOIN has filled in NULLs. */
  readonly filtering: readonly Conjunct[];
}

export function rowOf(columns: readonly string[], values: readonly Value[]): Row {
  return Object.fromEntries(columns.map((name, at) => [name, values[at] ?? null]));
}

function allHold(conditions: readonly Conjunct[], frame: Frame): boolean {
  for (const condition of conditions) if (!isTrue(condition.compiled(frame))) return false;
  return true;
}

function bindSource({ from, alias, join, on }: FromItem, isTarget: boolean, scope: QueryScope): Item {
  const name = typeof from === "string" ? from : "";
  const common = typeof from === "string" && !isTarget ? scope.commonTable(from) : undefined;
  const relation = typeof from === "string" ? common : scope.subquery(from);
  const table = relation ? undefined : scope.compilation.schema.table(name);
  const binding = scope.bind(alias ?? name, relation?.columns ?? table?.columnNames ?? [], table);
  return { binding, relation, on: join === "left" ? compileConditions(on, scope) : undefined };
}

function orderOn(binding: Binding, { orderBy, limit }: Search, scope: QueryScope): ColumnOrder | undefined {
  const descending = orderBy[0]?.descending ?? false;
  const columns = orderBy.flatMap(({ expr, nulls, descending: down }) =>
    expr.kind === "column" && scope.resolve(expr) === binding && down === descending && !nulls ? [expr.name] : [],
  );
  return columns.length > 0 && columns.length === orderBy.length
    ? { columns, descending, limited: !!limit }
    : undefined;
}

function usesAny(slots: ReadonlySet<number>, items: readonly Item[]): boolean {
  return items.some(({ binding }) => slots.has(binding.slot));
}

/** `unread` holds the item and those that come after it. */
function pathFor(
  item: Item,
  conditions: readonly Conjunct[],
  unread: readonly Item[],
  order?: ColumnOrder,
): AccessPath | undefined {
  const { table, slot } = item.binding;
  const usable = (item.on ?? conditions)
    .flatMap((condition) => condition.restrictions)
    .filter((restriction) => restriction.slot === slot && !usesAny(restriction.values.slots, unread));
  return table && chooseAccessPath(table, usable, order);
}

/** Of the inner joins that come first, the table with the narrowest lookup. */
function nextItem(unread: readonly Item[], conditions: readonly Conjunct[]): Item | undefined {
  const fixedAt = unread.findIndex((item) => item.on || item.relation);
  const movable = fixedAt < 0 ? unread : unread.slice(0, fixedAt);
  if (movable.length < 2) return unread[0];
  const ranks = movable.map((item) => pathFor(item, conditions, unread)?.rank ?? 0);
  return movable[ranks.indexOf(Math.max(...ranks))];
}

function scanOf(
  binding: Binding,
  path: AccessPath,
  order: ColumnOrder | undefined,
  search: Search,
  scope: QueryScope,
): Scan | undefined {
  const { table, needed, name } = binding;
  const isTarget = binding === scope.bindings[0] || search.alsoChanged?.includes(name);
  const purpose: Purpose = (isTarget ? search.changes : undefined) ?? scope.compilation.purpose;
  const lock = search.lock?.of.length === 0 || search.lock?.of.includes(name) ? search.lock : undefined;
  const descending = path.ordered && order?.descending === true;
  return table && { table, index: path.index, descending, purpose, lock, needed, alone: search.from.length === 1 };
}

/** Nested loops, with each condition tested as soon as its rows are there. */
function plan(items: readonly Item[], conditions: readonly Conjunct[], search: Search, scope: QueryScope): Level[] {
  const levels: Level[] = [];
  let unread = items;
  let untested = conditions;
  for (let item = nextItem(unread, untested); item; item = nextItem(unread, untested)) {
    const order = levels.length === 0 ? orderOn(item.binding, search, scope) : undefined;
    const path = pathFor(item, untested, unread, order);
    const scan = path && scanOf(item.binding, path, order, search, scope);
    const rest = unread.filter((other) => other !== item);
    const ready = untested.filter(({ slots }) => !usesAny(slots, rest));
    levels.push({ ...item, path, scan, matching: item.on ?? ready, filtering: item.on ? ready : [] });
    unread = rest;
    untested = untested.filter((condition) => !ready.includes(condition));
  }
  return levels;
}

function loop(levels: readonly Level[], depth: number, frame: Frame, visitTuple: () => boolean): boolean {
  const level = levels[depth];
  if (!level) return visitTuple();
  const { binding, relation, scan, path } = level;
  let joined = false;
  const matches = (row: Current): boolean => {
    frame.tuple[binding.slot] = row;
    return allHold(level.matching, frame);
  };
  const visit = (): boolean => {
    joined = true;
    return !allHold(level.filtering, frame) || loop(levels, depth + 1, frame, visitTuple);
  };
  const goesOn =
    scan && path
      ? frame.reader.scan(scan, { ranges: () => path.ranges(frame), key: () => path.key?.(frame), matches, visit })
      : (relation?.rows(frame) ?? []).every(
          (values) => !matches({ values: rowOf(binding.columns, values) }) || visit(),
        );
  if (!goesOn || joined || !level.on) return goesOn;
  frame.tuple[binding.slot] = undefined;
  return visit();
}

/** Binds the sources in the scope. */
export function compileJoin(search: Search, scope: QueryScope): Join {
  const items = search.from.map((source, at) => bindSource(source, at === 0 && search.changes !== undefined, scope));
  const inner = search.from.filter(({ join }) => join === "inner").map(({ on }) => on);
  const conditions = [...inner, search.where].flatMap((expr) => compileConditions(expr, scope));
  const levels = plan(items, conditions, search, scope);
  const [first] = levels;
  const ordered = first?.path?.ordered === true && orderOn(first.binding, search, scope) !== undefined;
  const index = first?.path?.index;
  return {
    scans: levels.flatMap(({ binding, scan }) => (scan ? [{ slot: binding.slot, scan }] : [])),
    ordered,
    keyOrdered: ordered && !first?.scan?.descending && (index === undefined || index === index.table.identity),
    each: (frame, visit) => {
      if (levels.length > 0 || allHold(conditions, frame)) loop(levels, 0, frame, visit);
    },
    recheck: (frame) => {
      for (const { on, binding } of items) if (on && !allHold(on, frame)) frame.tuple[binding.slot] = undefined;
      return allHold(conditions, frame);
    },
  };
}
