import { memoised } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Lab } from "../../prepared-design.js";
import { digest, withoutPlaces } from "../../reuse/content-keys.js";
import type { Lineup } from "../../round-robin.js";
import type { Trial } from "../trial.js";

/** An operation with all that it sets off and its tables, without their names and the sizes of their numbers. */
interface Shape {
  readonly form: string;
  /** Those that were left out, in the order in which they came up. */
  readonly names: readonly string[];
  readonly numbers: readonly number[];
}

const SCALING: readonly unknown[] = ["*", "/", "%"];

function placeOf<Item>(items: Item[], item: Item): number {
  return items.includes(item) ? items.indexOf(item) : items.push(item) - 1;
}

interface FirstPair {
  readonly starts: number;
  /** Those that have been raced so far. */
  readonly trials: readonly Trial[];
}

/** Lets one pair stand for those that differ from it only in names, and in numbers that are in the same order. */
class LookAlikes {
  /** The pairs for which others have stood. */
  passedOver = 0;
  private readonly met = new Set<string>();
  private readonly firsts = new Map<string, FirstPair>();

  readonly shapeOf = memoised((operation: Operation): Shape => {
    const { design } = this.lab;
    const { operations, tables, invariants, mirrors } = this.lab.scopeOf(operation);
    const [names, numbers]: [string[], number[]] = [[], []];
    let isScaled = false;
    const blurred = (key: string, value: unknown): unknown => {
      isScaled ||= key === "op" && SCALING.includes(value);
      if (typeof value === "number" && key === "value") return [Math.sign(value), placeOf(numbers, Math.abs(value))];
      if (typeof value !== "string") return withoutPlaces(key, value);
      if (![design.entities, design.queues, design.operations].some((list) => named<{ name: string }>(list, value)))
        return value;
      return { named: placeOf(names, value) };
    };
    const queues = operations.map(({ trigger }) => trigger.kind === "queue" && named(design.queues, trigger.queue));
    const entities = tables.map((table) => named(design.entities, table));
    const rules = [...invariants.map(({ never, when }) => [never, when]), ...mirrors.map(({ query }) => query)];
    const form = JSON.stringify([operations, entities, queues, rules], blurred);
    // The order of numbers says nothing of their products, nor of how often one goes into another.
    const isExact = isScaled || numbers.filter((number) => number > 1).length > 1;
    return { form: digest(isExact ? `${form} ${numbers}` : form), names, numbers };
  });

  constructor(private readonly lab: Lab) {}

  /** Equal for rivals that share the same things with it, and whose numbers lie on the same sides of its own. */
  private kindOf(own: Operation, rival: Operation): string {
    const [mine, { form, names, numbers }] = [this.shapeOf(own), this.shapeOf(rival)];
    const sides = numbers.map((theirs) => mine.numbers.map((number) => Math.sign(theirs - number)));
    return `${mine.form} ${form} ${names.map((name) => mine.names.indexOf(name))} ${sides}`;
  }

  /**
   * The races of a pair. The first pair of a kind stands for the others until it shows something. One that can overlap
   * is still raced from its likeliest start. One that takes turns is raced only if that gives one of the two a new kind of rival.
   */
  lineupsOf(a: Operation, b: Operation, takesTurns: boolean, ownLineups: () => Lineup[]): Lineup[] {
    const kinds = [this.kindOf(a, b), this.kindOf(b, a)].map((kind) => `${takesTurns} ${kind}`);
    const meetings = [`${kinds[0]} ${a.name}`, `${kinds[1]} ${b.name}`];
    const isNew = meetings.some((meeting) => !this.met.has(meeting));
    for (const meeting of meetings) this.met.add(meeting);
    const kind = `${a === b} ${kinds.toSorted()}`;
    const first = this.firsts.get(kind);
    if (first && takesTurns) return this.following(first, isNew ? ownLineups : undefined);
    const lineups = ownLineups();
    if (first && lineups.length !== first.starts) return lineups;
    if (first) return [...lineups.slice(0, 1), ...(lineups[1] ? this.following(first, () => lineups.slice(1)) : [])];
    const trials: Trial[] = [];
    if (lineups.length > 0) this.firsts.set(kind, { starts: lineups.length, trials });
    return lineups.map((lineup) => () => {
      const own = lineup();
      trials.push(...own);
      return own;
    });
  }

  /** Each turn comes after the same turn of the first pair, and catches up with it. */
  private following({ starts, trials }: FirstPair, ownLineups: (() => Lineup[]) | undefined): Lineup[] {
    this.passedOver++;
    if (!ownLineups) return [];
    let left: Lineup[] | undefined;
    let turnsTaken = 0;
    return Array.from({ length: starts }, (_, turn) => () => {
      if (!trials.some(({ hasShown }) => hasShown)) return [];
      if (!left) this.passedOver--;
      left ??= ownLineups();
      const due = left.splice(0, turn + 1 < starts ? turn + 1 - turnsTaken : left.length);
      turnsTaken = turn + 1;
      return due.flatMap((lineup) => lineup());
    });
  }
}

export const lookAlikesIn = memoised((lab: Lab) => new LookAlikes(lab));
