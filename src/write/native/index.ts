import { uniqueBy } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { ENGINES, engineOf } from "../../model/engines/index.js";
import type { Dialect } from "../../model/sql.js";
import { allSteps, type Step, type Steps, statementOf } from "../../model/steps.js";
import { engineOfStep, leadingTable } from "../../sql/stores.js";
import type { ChangeOf } from "../changes.js";
import { printStepLine } from "../steps.js";
import { dynamodb } from "./dynamodb.js";
import { mongodb } from "./mongodb.js";
import type { Native, SchemaChange } from "./native.js";
import { sqlite } from "./sqlite.js";

const NATIVE: Readonly<Partial<Record<Dialect, Native>>> = { sqlite, dynamodb, mongodb };

export function nativeSchema(design: Design, change: SchemaChange): string[] | undefined {
  return NATIVE[engineOf(design, change.entity)]?.schema(change, design);
}

function isInTransaction(steps: readonly Step[], at: number): boolean {
  return steps.slice(0, at).findLast(({ kind }) => kind === "begin" || kind === "commit")?.kind === "begin";
}

/** The new steps of an edited design's operation, as the requests that their engines take. */
export function nativeRequests(edited: Design, { before, after }: ChangeOf<"steps">): string[] {
  const textsOf = (steps: Steps): string[] => allSteps(steps).map((step) => printStepLine(step, edited.database));
  const [old, texts, steps] = [textsOf(before.steps), textsOf(after.steps), allSteps(after.steps)];
  const requests = steps.flatMap((step, at) => {
    const statement = statementOf(step);
    if ((!statement && step.kind !== "begin") || old.includes(texts[at] ?? "")) return [];
    const engine = engineOfStep(edited, after.steps, step);
    const entity = statement && named(edited.entities, leadingTable(statement) ?? "");
    const native = NATIVE[engine];
    const lines = statement
      ? entity && native?.request?.(statement, entity, isInTransaction(steps, at))
      : native?.transaction && [`BEGIN to COMMIT is ${native.transaction}`];
    return lines ? [{ engine, lines }] : [];
  });
  return uniqueBy(requests, ({ lines }) => lines.join()).flatMap(({ engine, lines }, at, all) => [
    ...(all[at - 1]?.engine === engine ? [] : [`-- in ${ENGINES[engine].title}:`]),
    ...lines.map((line, index) => `-- ${index > 0 ? "  " : ""}${line}`),
  ]);
}
