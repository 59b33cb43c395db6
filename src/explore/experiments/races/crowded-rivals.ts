/**
 * Where many operations share a table, their pairs grow with the square of their number. But each can see of a rival only
 * the steps on what they share, and those come in few kinds. So each operation meets one rival of each kind.
 */

import { memoised } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Lab } from "../../prepared-design.js";
import type { Lineup } from "../../round-robin.js";
import { sharedPartOf } from "../../shared-parts.js";
import { probe } from "../../start/paths/single-run.js";
import type { Trial } from "../trial.js";
import { lookAlikesIn } from "./similar-rivals.js";

const MOST_RIVALS = 24;

/** Whether an operation with so many rivals meets only one of each kind. */
export function areCrowd(rivals: number): boolean {
  return rivals > MOST_RIVALS;
}

/** The races of a pair that stands for others. */
interface StandIn {
  readonly starts: number;
  /** Those that have been raced so far. */
  readonly trials: readonly Trial[];
}

/** One operation's meeting with a kind of rival. */
interface Encounter {
  readonly own: string;
  /** Equal for operations that differ only in names. */
  readonly alike: string;
  /** Equal for those that one race stands for, if both do their work in it. */
  readonly kind: string;
}

/** For a race that stands only for pairs in which both operations are alike. */
function ofVerySamePair(encounters: readonly Encounter[]): Encounter[] {
  const both = (side: keyof Encounter): string => `${encounters.map((each) => each[side]).sort()}`;
  return [{ own: both("own"), alike: both("alike"), kind: both("alike") }];
}

class Crowd {
  /** The pairs for which others have stood. */
  passedOver = 0;
  private readonly standIns = new Map<string, StandIn>();
  private readonly raced = new Set<string>();

  constructor(private readonly lab: Lab) {}

  private encounterOf(operation: Operation, rival: Operation, ties?: readonly string[]): Encounter {
    const { lab } = this;
    const parts = ties
      ? JSON.stringify(ties)
      : sharedPartOf(lab, operation, rival) + sharedPartOf(lab, rival, operation);
    const own = `${operation.name} ${parts}`;
    // A race may yet reach one of its steps, and that of another operation cannot.
    const isAwaited = lab.reach.keyOf(operation) !== "";
    const alike = isAwaited ? own : `${lookAlikesIn(lab).shapeOf(operation).form} ${parts}`;
    return { own, alike, kind: ties ? parts : alike };
  }

  /** A race in which one of the two is turned away stands for no other kind of pair. */
  private isInEarnest({ world, operations, calls }: Trial): boolean {
    const { lab } = this;
    return operations
      .slice(0, 2)
      .every((each, seat) => !lab.acts(each) || probe(lab, world, each, calls[seat]?.params ?? {}, false).acts);
  }

  private leading(encounters: readonly Encounter[], lineups: readonly Lineup[]): Lineup[] {
    const trials: Trial[] = [];
    return lineups.map((lineup, turn) => () => {
      const own = lineup();
      trials.push(...own);
      if (turn > 0) return own;
      const isInEarnest = own.some((trial) => this.isInEarnest(trial));
      for (const { own, kind } of isInEarnest ? encounters : ofVerySamePair(encounters)) {
        this.raced.add(own);
        if (!this.standIns.has(kind)) this.standIns.set(kind, { starts: lineups.length, trials });
      }
      return own;
    });
  }

  /** Each turn comes after the same turn of those that stand in. Once they show something, each operation gets its own race. */
  private following(encounters: readonly Encounter[], ownLineups: () => Lineup[]): Lineup[] {
    const isDue = ({ own, kind }: Encounter): boolean =>
      !this.raced.has(own) && this.standIns.get(kind)?.trials.some(({ hasShown }) => hasShown) === true;
    const turns = Math.max(...encounters.map(({ kind }) => this.standIns.get(kind)?.starts ?? 0));
    let left: Lineup[] | undefined;
    this.passedOver++;
    return Array.from({ length: turns }, (_, turn) => () => {
      const isFirst = !left && encounters.some(isDue);
      if (isFirst) this.passedOver--;
      if (isFirst) left = this.leading(encounters, ownLineups());
      const count = isFirst ? turn + 1 : 1;
      return left?.splice(0, turn + 1 < turns ? count : left.length).flatMap((lineup) => lineup()) ?? [];
    });
  }

  /** `ties` are given for two that take turns. Any pair with the same ties stands for them. */
  lineupsOf(a: Operation, b: Operation, ownLineups: () => Lineup[], ties?: readonly string[]): Lineup[] {
    const encounters = [this.encounterOf(a, b, ties), this.encounterOf(b, a, ties)];
    if (ties?.length === 0 || encounters.every(({ own }) => this.raced.has(own))) {
      this.passedOver++;
      return [];
    }
    const stoodFor = [encounters, ofVerySamePair(encounters)].find((all) =>
      all.every(({ kind }) => this.standIns.has(kind)),
    );
    return stoodFor ? this.following(stoodFor, ownLineups) : this.leading(encounters, ownLineups());
  }
}

export const crowdIn = memoised((lab: Lab) => new Crowd(lab));
