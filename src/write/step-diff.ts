/** An edit of an operation as a change to its author's own steps. */
import type { Spelling } from "../sql/stores.js";
import { alignLines } from "./align.js";
import type { ChangeOf } from "./changes.js";
import { WIDTH } from "./describe-steps.js";
import { laidOut, linesOf, type StepLine } from "./steps.js";

/** A list of more names than this is cut, where it is the same before and after. */
const LONGEST_LIST = 4;
const LIST = new RegExp(
  String.raw`((?:[^\s,()]+(?: = [^\s,()]+)?, ){2})(?:[^\s,()]+(?: = [^\s,()]+)?, ){${LONGEST_LIST - 2},}`,
  "g",
);

interface Row {
  readonly sign: " " | "+" | "-";
  readonly line: StepLine;
}

/** "a, b, ..., z", for each long list that `isOld`. */
function withListsCut(line: StepLine, isOld: (list: string) => boolean): StepLine {
  return { ...line, text: line.text.replace(LIST, (list, start: string) => (isOld(list) ? `${start}..., ` : list)) };
}

function rowsOf({ before, after }: ChangeOf<"steps">, dialect: Spelling): Row[] {
  return alignLines(linesOf(before.steps, dialect), linesOf(after.steps, dialect)).flatMap(
    ({ before: old, after: now }) => {
      const isShared = (list: string): boolean =>
        old?.text.includes(list) === true && (!now || now.text.includes(list));
      const row = (sign: Row["sign"], line: StepLine | undefined): Row[] =>
        line ? [{ sign, line: withListsCut(line, isShared) }] : [];
      // A step that only moves into or out of a block is shown where it now stands.
      return old?.text === now?.text ? row(" ", now) : [...row("-", old), ...row("+", now)];
    },
  );
}

/** Within each run of changes, what goes comes before what replaces it. */
function removalsFirst(rows: readonly Row[]): Row[] {
  const runs: Row[][] = [];
  for (const row of rows) {
    const last = runs.at(-1);
    if (row.sign !== " " && last && last[0]?.sign !== " ") last.push(row);
    else runs.push([row]);
  }
  return runs.flatMap((run) => run.toSorted((a, b) => Number(b.sign === "-") - Number(a.sign === "-")));
}

/** The changes, a step on each side, the blocks that they stand in, and what is slow between them. */
function shownOf(rows: readonly Row[]): boolean[] {
  const isChanged = (at: number): boolean => (rows[at]?.sign ?? " ") !== " ";
  const [first, last] = [rows.findIndex((_, at) => isChanged(at)), rows.findLastIndex((_, at) => isChanged(at))];
  // A new script is shown with all that it takes in.
  const isTakenIn = (at: number): boolean => {
    const { depth = 0 } = rows[at]?.line ?? {};
    const opener = rows.findLastIndex(({ line, sign }, index) => index < at && sign !== "-" && line.depth < depth);
    return opener >= 0 && ((isChanged(opener) && rows[opener]?.line.step?.kind === "atomic") || isTakenIn(opener));
  };
  const near = rows.map(({ line }, at) => {
    const isSlow = first < at && at < last && ["call", "publish"].includes(line.step?.kind ?? "");
    return first < 0 || isSlow || isTakenIn(at) || [at - 1, at, at + 1].some(isChanged);
  });
  const opens = (at: number): boolean => {
    const end = rows.findIndex(({ line }, index) => index > at && line.depth <= (rows[at]?.line.depth ?? 0));
    return near.slice(at + 1, end < 0 ? undefined : end).includes(true);
  };
  const shown = near.map((isNear, at) => isNear || opens(at));
  // One step is no longer than the mark that would stand for it.
  return shown.map((isShown, at) => isShown || (shown[at - 1] === true && shown[at + 1] === true));
}

/** Each line starts with `+`, `-` or a space, as in a unified diff. */
export function stepDiff(change: ChangeOf<"steps">, dialect: Spelling): string[] {
  const rows = removalsFirst(rowsOf(change, dialect));
  const shown = shownOf(rows);
  return rows.flatMap(({ sign, line }, at) => {
    if (shown[at]) return laidOut(line, WIDTH - 5).map((text) => `${sign} ${text}`);
    return shown[at - 1] && shown.includes(true, at) ? [`  ${"  ".repeat(line.depth)}...`] : [];
  });
}
