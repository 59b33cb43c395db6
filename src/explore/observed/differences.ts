import { type Design, named } from "../../model/design.js";
import type { KeyFamily } from "../../model/redis/keys.js";
import type { Row, Value } from "../../model/sql.js";
import { isGenerated } from "../../simulate/generated.js";

/** Stands for any generated value. */
export const GENERATED = "\u0002";

/** One thing that stands in an outcome. */
export interface Fact {
  readonly kind: "row" | "entry" | "effect" | "message";
  /** The table, resource, external or queue. */
  readonly subject: string;
  /** Which row, entry or call it is. */
  readonly key: readonly Value[];
  /** A row's columns; an entry has the one column `value`. */
  readonly values: Row;
  /** Of an entry that is in Redis. */
  readonly family?: KeyFamily;
  /** Equal for equal facts. */
  readonly text: string;
}

/** A table, resource, external or queue. Two of different kinds may share a name, as a table and its cache often do. */
export type Home = Pick<Fact, "kind" | "subject">;

export function isSameHome(a: Home, b: Home): boolean {
  return a.kind === b.kind && a.subject === b.subject;
}

/** What a comparison leaves out. */
export interface Lens {
  hidesTable(table: string): boolean;
  hidesColumn(table: string, column: string): boolean;
  hidesResource(resource: string): boolean;
  /** Whether it matters which instance holds an entry. */
  readonly tellsInstances: boolean;
}

export function masked(value: Value): Value {
  return isGenerated(value) ? GENERATED : value;
}

export type Difference =
  /** `repeats` when an equal fact is expected, but fewer times. */
  | { readonly kind: "extra"; readonly fact: Fact; readonly repeats: boolean }
  | { readonly kind: "missing"; readonly fact: Fact }
  | {
      readonly kind: "changed";
      readonly fact: Fact;
      readonly column: string;
      readonly actual: Value;
      readonly expected: Value;
      /** Its table alone would not say which row is meant. */
      readonly isOneOfSeveral?: boolean;
    };

export function isNotification(design: Design, { fact }: Difference): boolean {
  return fact.kind === "effect" && named(design.externals, fact.subject)?.effect === "notification";
}

/** A notification goes out twice, and nobody has said that this is harmless. */
export function isUnsaidRepeat(design: Design, difference: Difference): boolean {
  const { kind, subject } = difference.fact;
  const isRepeat = difference.kind === "extra" && difference.repeats && kind === "effect";
  return isRepeat && named(design.externals, subject)?.isRepeatUnsaid === true;
}
