/** How the lines of one version of an operation become those of another. */
import { diffArrays } from "diff";
import { statementOf } from "../model/steps.js";
import type { Versions } from "./changes.js";
import type { StepLine } from "./steps.js";

/** Equal for a line and a reworded version of it. */
function shapeOf({ text, step }: StepLine): string {
  const statement = step && statementOf(step);
  if (!statement) return step?.kind ?? text.slice(0, 4);
  return `${step.kind} ${statement.kind} ${statement.kind === "select" ? statement.from[0]?.from : statement.table}`;
}

function matched<T extends StepLine>(
  before: readonly T[],
  after: readonly T[],
  keyOf: (line: T) => string,
): Versions<T>[] {
  let [old, now] = [0, 0];
  return diffArrays(before.map(keyOf), after.map(keyOf)).flatMap(({ value, added, removed }) =>
    value.map(() => ({ before: added ? undefined : before[old++], after: removed ? undefined : after[now++] })),
  );
}

/** Every line of both versions in order: kept, reworded, removed or added. */
export function alignLines<T extends StepLine>(before: readonly T[], after: readonly T[]): Versions<T>[] {
  const aligned: Versions<T>[] = [];
  let run: Versions<T>[] = [];
  // A statement that both versions have is never a rewording of another one: at most it has moved.
  const old = new Set(before.map(({ text }) => text));
  const shared = new Set(after.map(({ text }) => text).filter((text) => old.has(text)));
  const isStatement = ({ step }: T): boolean => step !== undefined && statementOf(step) !== undefined;
  const likenessOf = (line: T): string => (isStatement(line) && shared.has(line.text) ? line.text : shapeOf(line));
  const flush = (): void => {
    const side = (which: keyof Versions<T>): T[] => run.flatMap((pair) => pair[which] ?? []);
    aligned.push(...matched(side("before"), side("after"), likenessOf));
    run = [];
  };
  // SQL anchors the match: `require rows = 1` or COMMIT reads the same wherever it stands.
  const anchorOf = (line: T): string => (isStatement(line) ? likenessOf(line) : line.text);
  for (const pair of matched(before, after, anchorOf)) {
    if (pair.before && pair.after) {
      flush();
      aligned.push(pair);
    } else run.push(pair);
  }
  flush();
  return aligned;
}

/** For each added line that stands for a removed one, as it was or reworded, that line. */
export function movesIn<T extends StepLine>(pairs: readonly Versions<T>[]): Map<T, T> {
  const removed = new Set(pairs.flatMap(({ before, after }) => (before && !after ? [before] : [])));
  const added = pairs.flatMap(({ before, after }) => (after && !before ? [after] : []));
  const moves = new Map<T, T>();
  for (const keyOf of [({ text }: T): string => text, shapeOf]) {
    for (const line of added.filter((each) => !moves.has(each))) {
      const origin = [...removed].find((each) => keyOf(each) === keyOf(line));
      if (origin && removed.delete(origin)) moves.set(line, origin);
    }
  }
  return moves;
}
