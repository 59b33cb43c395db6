import type { Lifetime } from "../../model/scan.js";
import type { CodeSite, Owner, Variable } from "../facts/program.js";
import { isNamedToLast } from "./lifetime-hints.js";

export interface Life {
  readonly lifetime: Lifetime;
  /** No code that was read keeps it, so its lifetime rests on its name and its looks. */
  readonly isAssumed?: boolean;
  /** The collection that keeps its owner, where nothing removes the owner from that. */
  readonly keptIn?: Variable;
  /** Its owner looks like one that lasts, but only work in service makes one, and nothing is seen to keep it. */
  readonly isMadeInWork?: boolean;
  /** Where its owner is removed or replaced. */
  readonly endsAt?: CodeSite;
}

export const SCRATCH: Life = { lifetime: "scratch" };
export const PASSING: Life = { lifetime: "request" };
/** It is made in code that may run once or all the time. */
export const UNSURE: Life = { lifetime: "request", isAssumed: true };
export const ASSUMED: Life = { lifetime: "component", isAssumed: true };
const ORDER: readonly Lifetime[] = ["process", "component", "request", "scratch"];

export function isLasting({ lifetime }: Life): boolean {
  return lifetime === "process" || lifetime === "component";
}

/** An owner that is dropped somewhere is taken to be dropped, whoever else keeps it. */
export function longest(lives: readonly Life[]): Life | undefined {
  const rank = (life: Life): number => (life.endsAt ? -1 : ORDER.indexOf(life.lifetime) * 2 + Number(!!life.isAssumed));
  return lives.toSorted((a, b) => rank(a) - rank(b))[0];
}

/** What is also made in service is a passing kind of thing, unless it is named as one that lasts. */
export function agreed(lives: readonly Life[], owner: Owner): Life | undefined {
  const isStarted = isNamedToLast(owner) && lives.some((life) => isLasting(life) && !life.isAssumed);
  return (isStarted ? undefined : longest(lives.filter(({ lifetime }) => lifetime === "request"))) ?? longest(lives);
}
