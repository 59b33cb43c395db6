/** What a run that broke off has left behind, in a design's own words. */
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { type Difference, isSameHome, masked } from "../../explore/observed/differences.js";
import { columnsChanged, historyOf, isWriteOf } from "../../explore/observed/writes.js";
import type { Value } from "../../model/sql.js";
import { isTime } from "../../simulate/generated.js";
import { clauses, contrasted, factText, notable } from "./phrases.js";

type Unfinished = AnomalyOf<"unfinished">;
type Change = Difference & { kind: "changed" };

/** A difference is held against a run with no request, in which polls go on. Only the run's own writes tell what a value was. */
function valueAtFirst({ trial, trail }: Unfinished, { fact, column, expected }: Change): Value | undefined {
  const writes = historyOf(trail).writes.filter((write) => isWriteOf(trial.lab.design, fact, write));
  const first = writes.find((write) => columnsChanged(write).includes(column));
  if (!first) return undefined;
  return fact.kind === "row" && first.before ? masked(first.before[column] ?? null) : expected;
}

/** A row or an entry that was there at the start, and that only the run with no request has lost. */
function isMerelyKept({ trail }: Unfinished, { kind, fact }: Difference): boolean {
  const isData = fact.kind === "row" || fact.kind === "entry";
  return kind === "extra" && isData && !historyOf(trail).writes.some((write) => write.after && isSameHome(fact, write));
}

function changeText(anomaly: Unfinished, change: Change): string {
  const { fact, column, actual, expected } = change;
  const place = fact.kind === "row" ? `${fact.subject}.${column}` : factText(fact);
  const first = valueAtFirst(anomaly, change);
  return first === undefined || first === actual
    ? `${place} stays ${contrasted(actual, expected)} where it would have become ${contrasted(expected, actual)}`
    : `${place} has gone from ${contrasted(first, actual)} to ${contrasted(actual, first)}`;
}

function leftoverText(anomaly: Unfinished, difference: Difference): string {
  if (difference.kind === "changed") return changeText(anomaly, difference);
  const { kind, subject } = difference.fact;
  const isMissing = difference.kind === "missing";
  if (isMerelyKept(anomaly, difference)) return `${subject} keeps ${kind === "row" ? "a row" : "an entry"}`;
  if (kind === "row") return `${subject} has ${isMissing ? "lost a row" : "a new row"}`;
  if (kind === "entry") return `${subject} has ${isMissing ? "lost an entry" : "a new entry"}`;
  if (kind === "message") return `${subject} is published`;
  return `${subject} ${isMissing ? "is undone" : "has taken effect"}`;
}

/** As a clause. Times, and what the run never changed, are told only where there is nothing else. */
export function leftovers(anomaly: Unfinished, most?: number): string {
  const all = notable(anomaly.leftBehind);
  const isSlight = (each: Difference): boolean =>
    each.kind === "changed"
      ? [each.actual, each.expected].some(isTime) || valueAtFirst(anomaly, each) === undefined
      : isMerelyKept(anomaly, each);
  const telling = all.filter((each) => !isSlight(each));
  return clauses((telling.length > 0 ? telling : all).slice(0, most).map((each) => leftoverText(anomaly, each)));
}

/** A clause on the rows and entries that the whole work removes and this run has not, if there are any. */
export function unremoved({ trial, differences, expected, trail }: Unfinished): string[] {
  const { design } = trial.lab;
  const removals = (expected ? historyOf(expected).writes : []).filter(({ after }) => !after);
  const added = historyOf(trail).writes.filter(({ before }) => !before);
  const kept = differences.filter(
    ({ kind, fact }) =>
      kind === "extra" &&
      removals.some((write) => isWriteOf(design, fact, write)) &&
      !added.some((write) => isSameHome(fact, write)),
  );
  const texts = kept.map(({ fact }) => `${fact.subject} keeps ${fact.kind === "row" ? "a row" : "an entry"}`);
  return texts.length > 0 ? [`${clauses(texts)} that should be gone`] : [];
}
