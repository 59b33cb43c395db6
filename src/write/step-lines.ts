/** Steps as lines, and how the lines of one version of an operation become those of another. */
import { diffArrays } from "diff";
import type { Dialect } from "../model/sql.js";
import { type Step, type Steps, statementOf } from "../model/steps.js";
import type { Versions } from "./changes.js";
import { printStepLine } from "./steps.js";
import { wrapSql } from "./wrap-sql.js";

export interface Line {
  readonly depth: number;
  readonly text: string;
  /** Absent for `else:`, `catch:` and the `pass` of an empty block. */
  readonly step?: Step;
}

export function linesOf(steps: Steps, dialect: Dialect, depth = 0): Line[] {
  const block = (body: Steps): Line[] =>
    body.length ? linesOf(body, dialect, depth + 1) : [{ depth: depth + 1, text: "pass" }];
  const clause = (text: string, body: Steps): Line[] => [{ depth, text }, ...block(body)];
  return steps.flatMap((step) => [
    { depth, text: printStepLine(step, dialect), step },
    ...("body" in step ? block(step.body) : []),
    ...(step.kind === "if" && step.otherwise.length ? clause("else:", step.otherwise) : []),
    ...(step.kind === "try" ? step.handlers : []).flatMap(({ refusedOnly, body }) =>
      clause(refusedOnly ? "catch refused:" : "catch:", body),
    ),
  ]);
}

/** A line of SQL broken to fit; any other line as it is. */
export function wrapped({ text, step }: Line, width: number): string[] {
  if (!step || !statementOf(step)) return [text];
  const [, code = text, mark = ""] = /^(.*)( -- including deleted)$/.exec(text) ?? [];
  const parts = wrapSql(code, Math.max(40, width), step.kind === "forRows" ? "    " : "  ");
  return parts.with(-1, `${parts.at(-1)}${mark}`);
}

/** Equal for a line and a reworded version of it. */
function shapeOf({ text, step }: Line): string {
  const statement = step && statementOf(step);
  if (!statement) return step?.kind ?? text.slice(0, 4);
  return `${step.kind} ${statement.kind} ${statement.kind === "select" ? statement.from[0]?.from : statement.table}`;
}

function matched<T extends Line>(before: readonly T[], after: readonly T[], keyOf: (line: T) => string): Versions<T>[] {
  let [old, now] = [0, 0];
  return diffArrays(before.map(keyOf), after.map(keyOf)).flatMap(({ value, added, removed }) =>
    value.map(() => ({ before: added ? undefined : before[old++], after: removed ? undefined : after[now++] })),
  );
}

/** Every line of both versions in order: kept, reworded, removed or added. */
export function alignLines<T extends Line>(before: readonly T[], after: readonly T[]): Versions<T>[] {
  const aligned: Versions<T>[] = [];
  let run: Versions<T>[] = [];
  const flush = (): void => {
    const side = (which: keyof Versions<T>): T[] => run.flatMap((pair) => pair[which] ?? []);
    aligned.push(...matched(side("before"), side("after"), shapeOf));
    run = [];
  };
  // SQL anchors the match: `require rows = 1` or COMMIT reads the same wherever it stands.
  const anchorOf = (line: T): string => (line.step && statementOf(line.step) ? shapeOf(line) : line.text);
  for (const pair of matched(before, after, anchorOf)) {
    if (pair.before && pair.after) {
      flush();
      aligned.push(pair);
    } else run.push(pair);
  }
  flush();
  return aligned;
}
