import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import { columnSlot, partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { isConstant, valuesOf } from "../../../analysis/dataflow/terms.js";
import type { Test } from "../../../analysis/dataflow/tracer.js";
import { takesAway, type Usage } from "../../../analysis/dataflow/usage.js";
import { unique } from "../../../model/collections.js";
import type { Column, Entity, ValueKind } from "../../../model/entity.js";
import { UNIT_MILLISECONDS, type Value } from "../../../model/sql.js";
import { OPERATORS } from "../../../simulate/expression/operators.js";
import { PAST, START_TIME } from "../../../simulate/generated.js";
import { isIntervalType } from "../../../sql/parse/types.js";
import { hasTimer, timeStepOf } from "../paths/solved-times.js";

/** The values worth trying in a column, a resource or a parameter. */

const EARLIEST = START_TIME - 40 * UNIT_MILLISECONDS.year;
const FUTURE = START_TIME + 2 * UNIT_MILLISECONDS.year;
export const LATER_TIMES = [0, 1, 2].map((days) => FUTURE + days * UNIT_MILLISECONDS.day);

const LETTERS = "abcdefghijklmnopqrstuvw";

export function isNumeric(kind: ValueKind): boolean {
  return kind === "integer" || kind === "decimal";
}

/** The `index`th of a run of different values. */
export function nth(kind: ValueKind, index: number): Value {
  if (isNumeric(kind)) return index + 1;
  if (kind === "time") return FUTURE + index * UNIT_MILLISECONDS.day;
  if (kind === "boolean") return index === 0;
  return LETTERS[index] ?? `a${index}`;
}

/** How the solver may move a value. */
export interface Leeway {
  /** A multiple of this at a time. */
  readonly step: number;
  /** No lower than this, or no higher where the step is negative. */
  readonly bound: number;
}

/** What a column of a given row starts as, and what else it could be without any operation's doing. */
export interface ColumnRange {
  readonly seed: Value;
  readonly free: readonly Value[];
  /** For a number or a time that may be anything in a given row. The solver picks it. */
  readonly leeway?: Leeway;
  /** Whether a row that holds this value could as well hold that free one. */
  readonly allows: (current: Value, free: Value) => boolean;
}

/** Among equals the first. A value that passes more guards lets more of the design run. */
function mostWelcome(usage: Usage, slot: Slot, values: readonly Value[]): Value {
  const guards = usage
    .testsOf(slot)
    .filter(({ step, left }) => step && step.kind !== "if" && !left.traits.includes("arithmetic"));
  const score = (value: Value): number =>
    guards.filter(({ op, right }) => {
      const constants = isConstant(right) ? valuesOf(right) : [];
      const others = right.traits.includes("now") ? [START_TIME] : constants;
      const test = OPERATORS[op as keyof typeof OPERATORS];
      return others.some((other) => (other === null ? (value === null) === (op === "=") : test(value, other) === true));
    }).length;
  return values.reduce((best, value) => (score(value) > score(best) ? value : best), values[0] ?? null);
}

/** A number that only ever repeats another can be no more free than its source. */
function isCopy(usage: Usage, slot: Slot): boolean {
  const isPublished = (source: Slot): boolean => partsOf(source).kind === "field" && usage.writesTo(source).length > 0;
  const isOrdered =
    usage.isMonotonic(slot) ||
    usage.testsOf(slot).some(({ right }) => right.slots.some((other) => usage.isQuantity(other)));
  const writes = usage.writesTo(slot);
  const copies = ({ term }: (typeof writes)[number]): boolean =>
    term.slots.some(
      (source) => source !== slot && (isPublished(source) || (isOrdered && partsOf(source).kind === "column")),
    );
  return !usage.isQuantity(slot) && writes.some(copies);
}

/** Every step sets it from another column of its row, as a mark that trails a counter is. */
function isFollower(usage: Usage, slot: Slot): boolean {
  const isSibling = (source: Slot): boolean => source !== slot && partsOf(source).owner === partsOf(slot).owner;
  const writes = usage.writesTo(slot);
  return writes.length > 0 && writes.every(({ term }) => term.slots.length > 0 && term.slots.every(isSibling));
}

/** Zero, unless the design holds it against something lower. */
export function leastOf(usage: Usage, slot: Slot): number {
  const isHeldLow = ({ right }: Test): boolean =>
    right.slots.length + right.counts.length === 0 && takesAway(right) && !right.traits.includes("now");
  return usage.testsOf(slot).some(isHeldLow) ? Number.NEGATIVE_INFINITY : 0;
}

function numberRange(usage: Usage, slot: Slot, declared: Value | undefined): ColumnRange {
  const allows = (): boolean => false;
  if (isCopy(usage, slot) || (declared !== undefined && isFollower(usage, slot)))
    return { seed: declared ?? 0, free: [], allows };
  const seed = mostWelcome(usage, slot, [...(typeof declared === "number" ? [declared] : []), 2, 1, 0]);
  const { owner } = partsOf(slot);
  const isFollowed = usage
    .domainOf(slot)
    .slots.some((other) => partsOf(other).owner === owner && isFollower(usage, other));
  const bound = isFollowed && typeof declared === "number" && !usage.isLowered(slot) ? declared : leastOf(usage, slot);
  return { seed, free: [], leeway: { step: 1, bound }, allows };
}

export function anyTime(step: number): Leeway {
  return { step, bound: EARLIEST };
}

function timeUpToNow(step: number): Leeway {
  return { step: -step, bound: START_TIME };
}

function timeRange(usage: Usage, slot: Slot, column: Column, isMark: boolean): ColumnRange {
  const writes = usage.writesTo(slot);
  const tests = usage.testsOf(slot);
  const isNullTested = isMark || tests.some(({ right }) => valuesOf(right).includes(null));
  const isStamp = column.default?.kind === "call" && writes.every(({ term }) => !term.traits.includes("interval"));
  const times = isStamp || isMark ? [START_TIME, PAST] : [...LATER_TIMES.slice(0, 2), PAST];
  const step = timeStepOf(usage, slot);
  const isNeverAhead =
    isStamp || isMark || (writes.length > 0 && writes.every(({ term }) => term.traits.join() === "now"));
  const leeway = step === undefined ? undefined : (isNeverAhead ? timeUpToNow : anyTime)(step);
  const isSetLater = writes.some(({ how, term }) => how === "update" && !isConstant(term));
  if (!column.notNull && !column.default && (isMark || (isSetLater && (isNullTested || column.type !== "")))) {
    return {
      seed: null,
      leeway,
      free: tests.some(isOrdering) || !isSetLater ? times : [],
      allows: (current) => current !== null || !isSetLater,
    };
  }
  const free = [...times, ...(isNullTested && !column.notNull && writes.length === 0 ? [null] : [])];
  const allows = (current: Value): boolean => current !== null || writes.length === 0;
  return { seed: mostWelcome(usage, slot, free), free, leeway, allows };
}

/** The values that the design names for a slot: its states, or else what it is compared with. */
export function namedValues(usage: Usage, slot: Slot): Value[] {
  const listed = usage.lifecycleAt(slot)?.states.map(({ name }) => name) ?? usage.columnAt(slot)?.allowed;
  if (listed) return [...listed];
  const domain = usage.domainOf(slot);
  return domain.kind === "boolean" ? [true, false] : domain.literals.filter((value) => value !== null);
}

/** The lifecycle has no way into it and no step asks for it, so no row can be there. */
function isNeverEntered(usage: Usage, slot: Slot, state: Value): boolean {
  const { initial = [], transitions = [] } = usage.lifecycleAt(slot) ?? {};
  const entered = new Set<Value>([
    ...initial,
    ...usage.writesTo(slot).flatMap(({ term }) => valuesOf(term)),
    ...usage.testsOf(slot).flatMap(({ operation, op, right }) => (operation && op === "=" ? valuesOf(right) : [])),
  ]);
  for (const from of entered) for (const move of transitions) if (move.from === from) entered.add(move.to);
  return initial.length > 0 && transitions.length > 0 && !entered.has(state);
}

function discreteRange(usage: Usage, slot: Slot, column: Column): ColumnRange {
  const writes = usage.writesTo(slot);
  const lifecycle = usage.lifecycleAt(slot);
  const { kind, offset } = usage.domainOf(slot);
  const names = namedValues(usage, slot);
  const isClosed = lifecycle !== undefined || column.allowed !== undefined || kind === "boolean";
  const isOpen = writes.some(({ term }) => !isConstant(term));
  const entered = writes.flatMap(({ term }) => valuesOf(term));
  const isNullTested = !column.notNull && usage.testsOf(slot).some(({ right }) => valuesOf(right).includes(null));
  const unentered = names.filter((value) => !entered.includes(value) && !isNeverEntered(usage, slot, value));
  const isMade = column.default !== undefined || writes.some(({ how }) => how === "insert");
  // Where the design makes the rows and moves them between values of its own, no other gets there.
  // Nor would a row ever leave another value, where each write first asks for one of those.
  const asksFirst = (write: (typeof writes)[number]): boolean =>
    usage
      .testsOf(slot)
      .some(({ operation, op, right }) => operation === write.operation && op === "=" && isConstant(right));
  const isWhollyWritten = (isMade || writes.every(asksFirst)) && !isOpen && unique(entered).length > 1;
  const other =
    !isClosed && !isWhollyWritten && (writes.length === 0 || unentered.length === 0) ? [nth(kind, offset)] : [];
  const candidates = [...unentered, ...other, ...(isNullTested && !entered.includes(null) ? [null] : [])];
  const startsNull = isNullTested && (isOpen || entered.some((value) => value !== null));
  const withoutDefault = startsNull ? null : undefined;
  const stated = lifecycle?.initial[0] ?? (column.default?.kind === "literal" ? column.default.value : withoutDefault);
  const welcome = mostWelcome(usage, slot, candidates.length > 0 ? candidates : names);
  const seed =
    stated === undefined || (writes.length === 0 && !lifecycle && candidates.includes(stated)) ? welcome : stated;
  const besideWrites = isOpen ? [] : candidates.filter((value) => value !== seed);
  const free = writes.length === 0 ? unique([seed, ...candidates]) : besideWrites;
  const allows = (current: Value, value: Value): boolean =>
    current === seed ||
    !entered.includes(current) ||
    lifecycle?.transitions.some(({ from, to }) => from === current && to === value) === true;
  return { seed, free, allows };
}

export function columnRange(usage: Usage, entity: Entity, column: Column): ColumnRange {
  if (isIntervalType(column.type)) return { seed: UNIT_MILLISECONDS.day, free: [], allows: () => true };
  const slot = columnSlot(entity.name, column.name);
  const domain = usage.domainOf(slot);
  const kind = column.kind === "unknown" ? domain.kind : column.kind;
  const declared = column.default?.kind === "literal" ? column.default.value : undefined;
  if (kind === "time") {
    const range = timeRange(usage, slot, column, entity.softDelete === column.name);
    return hasTimer(usage, slot) ? { ...range, free: [] } : range;
  }
  if (isNumeric(kind) && usage.isAmount(slot)) return numberRange(usage, slot, declared);
  if (entity.softDelete === column.name)
    return { seed: declared ?? false, free: usage.writesTo(slot).length ? [] : [true], allows: () => true };
  return discreteRange(usage, slot, column);
}
