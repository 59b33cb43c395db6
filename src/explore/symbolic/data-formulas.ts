import type { Entry } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import type { Effect } from "../../simulate/world.js";
import type { Start } from "../start/data/world.js";
import { isOpen, type Tracked, type TrackedRow } from "./decisions.js";
import { evaluate, type Values } from "./linear.js";

/**
 * Start data carries the forms of its numbers: a row by column, an entry as `value`, an effect by argument. They
 * are kept under a symbol, so they follow each copy of a row and never show in one.
 */
const FORMS = Symbol("forms");

type Carrier = Row | Entry | Effect;

export function formsOf(carrier: Carrier): TrackedRow | undefined {
  return (carrier as { [FORMS]?: TrackedRow })[FORMS];
}

/** `home` is the table, resource or external that it is kept in. */
export function withForms<Item extends Carrier>(carrier: Item, tracked: TrackedRow, home?: string): Item {
  const open = Object.entries(tracked).filter(([, one]) => isOpen(one));
  if (open.length === 0 && !formsOf(carrier)) return carrier;
  for (const [, { form }] of open) for (const unknown of form?.terms.keys() ?? []) if (home) unknown.homes.add(home);
  // In Node 20, a field that is added after a spread gives each object a hidden class of its own.
  const copy = { [FORMS]: undefined as TrackedRow | undefined, ...carrier };
  copy[FORMS] = open.length > 0 ? Object.fromEntries(open) : undefined;
  return copy;
}

/** The forms under other values. One whose place has been overwritten since is dropped. */
function movedForms(carrier: Carrier, now: Row, values: Values): TrackedRow | undefined {
  const live = Object.entries(formsOf(carrier) ?? {}).filter(([name, { value }]) => now[name] === value);
  const moved = live.map(([name, { value, form }]): [string, Tracked] => [
    name,
    { value: form ? evaluate(form, values) : value, form },
  ]);
  return moved.some(([name, { value }]) => now[name] !== value) ? Object.fromEntries(moved) : undefined;
}

export function revaluedRow(row: Row, values: Values): Row {
  const moved = movedForms(row, row, values);
  if (!moved) return row;
  const numbers = Object.entries(moved).map(([name, { value }]) => [name, value]);
  return withForms({ ...row, ...Object.fromEntries(numbers) }, moved);
}

function revaluedEntry(entry: Entry, values: Values): Entry {
  const moved = movedForms(entry, { value: entry.value }, values);
  return moved?.value ? withForms({ ...entry, value: moved.value.value }, moved) : entry;
}

function revaluedEffect(effect: Effect, values: Values): Effect {
  const moved = movedForms(effect, Object.fromEntries(effect.args.entries()), values);
  return moved ? withForms({ ...effect, args: effect.args.map((arg, at) => moved[at]?.value ?? arg) }, moved) : effect;
}

/** The same list where nothing in it moves, since a list of rows is loaded only once. */
function mapped<Item>(list: readonly Item[], change: (item: Item) => Item): readonly Item[] {
  const changed = list.map(change);
  return changed.every((item, at) => item === list[at]) ? list : changed;
}

/** The data as it would be, had the unknowns had these values all along. */
export function revalued({ tables, resources, effects = [], timers }: Start, values: Values): Start {
  const each = <Item>(
    lists: Readonly<Record<string, readonly Item[]>>,
    change: (item: Item, values: Values) => Item,
  ): Record<string, readonly Item[]> =>
    Object.fromEntries(Object.entries(lists).map(([name, list]) => [name, mapped(list, (one) => change(one, values))]));
  return {
    tables: each(tables, revaluedRow),
    resources: each(resources, revaluedEntry),
    effects: mapped(effects, (effect) => revaluedEffect(effect, values)),
    ...(timers && { timers: each(timers, revaluedRow) }),
  };
}

function hasAny(lists: Readonly<Record<string, readonly Carrier[]>> | undefined): boolean {
  for (const name in lists) if (lists[name]?.some(formsOf)) return true;
  return false;
}

export function hasForms({ tables, resources, effects, timers }: Start): boolean {
  return hasAny(tables) || hasAny(resources) || hasAny(timers) || effects?.some(formsOf) === true;
}

/** Whether two rows hold the same values, forms and marks. */
export function isSameRow(a: Row, b: Row | undefined): boolean {
  const isSame = (one: object = {}, other: object = {}): boolean =>
    Reflect.ownKeys(one).length === Reflect.ownKeys(other).length &&
    Reflect.ownKeys(one).every((key) => key === FORMS || Reflect.get(one, key) === Reflect.get(other, key));
  return b !== undefined && isSame(a, b) && isSame(formsOf(a), formsOf(b));
}
