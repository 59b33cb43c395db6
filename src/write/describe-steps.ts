/** The part of an edited operation that a report shows: all that its reader has to change or to weigh. */
import { unique } from "../model/collections.js";
import { statementOf } from "../model/steps.js";
import type { Spelling } from "../sql/stores.js";
import { variablesIn } from "../sql/walk.js";
import { writesRows } from "../sql/writes.js";
import { alignLines } from "./align.js";
import type { ChangeOf, Versions } from "./changes.js";
import { laidOut, linesOf, type StepLine } from "./steps.js";

export const WIDTH = 76;
/** A longer run of unchanged steps is cut down to its ends. */
const LONGEST_KEPT = 4;
/** What makes a transaction long. */
const SLOW = ["call", "publish", "forRows", "forEntries", "forItems", "forBatch", "while"];
/** Left in place, these do no harm. */
const IDLE = ["require", "let", "get", "pass", "if"];

export function shown(line: StepLine): string[] {
  return laidOut(line, WIDTH);
}

function kindOf(line: StepLine | undefined): string {
  return line?.step?.kind ?? "";
}

function isWrite({ step }: StepLine): boolean {
  return step !== undefined && writesRows(step);
}

/** A `catch` or an `else` means nothing without the step that it belongs to, nor a block's first line without its body. */
function withContext(lines: readonly StepLine[], changed: readonly number[]): number[] {
  const around = changed.flatMap((at) => {
    const { depth = 0, step } = lines[at] ?? {};
    const opener = step ? at : lines.findLastIndex((line, index) => index < at && line.depth === depth && line.step);
    const next = lines.findIndex((line, index) => index > at && line.depth <= depth);
    return [opener, at, (next < 0 ? lines.length : next) - 1];
  });
  return unique(around).sort((a, b) => a - b);
}

/** A condition on a write is only half of a fix without the check of its row count. */
function rowChecks(lines: readonly StepLine[], edited: readonly number[]): number[] {
  return edited.flatMap((at) => {
    const [write, check] = [lines[at], lines[at + 1]?.step];
    const isCheck = check && "condition" in check && variablesIn(check.condition).includes("rows");
    return write && isWrite(write) && isCheck ? [at + 1] : [];
  });
}

/** Both ends of each transaction whose extent changes, and whatever is slow between them. */
function redrawnTransactions(pairs: readonly Versions<StepLine>[]): number[] {
  const isRedrawn = ({ before, after }: Versions<StepLine>): boolean =>
    !(before && after) && ["begin", "commit"].includes(kindOf(before ?? after));
  const present = pairs.filter(({ after }) => after);
  return pairs.flatMap(({ after: begin }, at) => {
    if (!begin || kindOf(begin) !== "begin") return [];
    const end = pairs.findIndex(
      ({ after }, index) => index > at && kindOf(after) === "commit" && (after?.depth ?? 0) <= begin.depth,
    );
    const held = pairs.slice(at, end < 0 ? undefined : end + 1);
    const marks = held.filter(({ after }) => [...SLOW, "begin", "commit"].includes(kindOf(after)));
    // A call that was moved out of it stands next to it.
    const beside = [pairs[at - 1], end < 0 ? undefined : pairs[end + 1]].filter((pair) => pair !== undefined);
    marks.push(...beside.filter(({ after }) => ["call", "publish"].includes(kindOf(after))));
    return held.some(isRedrawn) ? marks.map((pair) => present.indexOf(pair)) : [];
  });
}

function removal({ text }: StepLine): string {
  return `-- remove: ${text}`;
}

/** The steps that go and must not stay, unless they only move. */
function harmfulLeftovers(pairs: readonly Versions<StepLine>[]): StepLine[] {
  const added = pairs.flatMap(({ before, after }) => (after && !before ? [after.text] : []));
  return pairs
    .flatMap(({ before, after }) => (before && !after ? [before] : []))
    .filter((line) => !added.includes(line.text) && ![...IDLE, "begin", "commit"].includes(kindOf(line)))
    .filter((line) =>
      line.step && statementOf(line.step) ? isWrite(line) : line.step || line.text.startsWith("catch"),
    );
}

/** The new steps from the first change to the last, after the step that the first one follows where that helps. */
export function stepLines({ before, after }: ChangeOf<"steps">, dialect: Spelling): string[] {
  const pairs = alignLines(linesOf(before.steps, dialect), linesOf(after.steps, dialect));
  const isKept = (pair: Versions<StepLine> | undefined): boolean =>
    pair?.before?.text === pair?.after?.text && pair?.before?.depth === pair?.after?.depth;
  const present = pairs.filter((pair) => pair.after);
  const now = present.flatMap((pair) => pair.after ?? []);
  const edited = present.flatMap((pair, index) => (isKept(pair) ? [] : [index]));
  const changed = withContext(now, [...edited, ...rowChecks(now, edited), ...redrawnTransactions(pairs)]);
  const removed = pairs.flatMap((pair) => (pair.before && !pair.after ? [pair.before] : []));
  const [first, last] = [changed[0], changed.at(-1) ?? 0];
  if (first === undefined) return removed.length ? removed.map(removal) : now.flatMap(shown);
  const opening = present[first];
  const needsLead = !opening?.before && !["begin", "try", "atomic"].includes(kindOf(opening?.after));
  const start = Math.max(0, needsLead ? first - 1 : first);
  const lines = now.slice(start, last + 1).flatMap((line, offset) => {
    const index = start + offset;
    const [from, to] = [changed.findLast((at) => at <= index) ?? index, changed.find((at) => at >= index) ?? index];
    if (to - from - 1 <= LONGEST_KEPT || index === from + 1 || index === to - 1) return shown(line);
    return index === from + 2 ? shown({ depth: line.depth, text: "..." }) : [];
  });
  const margin = Math.min(...lines.map((line) => line.length - line.trimStart().length));
  return [...lines.map((line) => line.slice(margin)), ...harmfulLeftovers(pairs).map(removal)];
}
