import { ordersWrites } from "../../analysis/roles/version.js";
import { assignedTo, hasColumns } from "../../analysis/statements.js";
import { type Design, named } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { replaceSteps, type Step, type StepOf } from "../../model/steps.js";
import { bare, binary, column } from "../../sql/build.js";
import { isNull } from "../../sql/compose.js";
import { guarded } from "../editing/conditions.js";
import { changed, isSql, type SqlStep } from "../editing/flow.js";
import { onlyIfWritten } from "../editing/row-checks.js";
import { guardedUpsert, isUpsert } from "../editing/upsert.js";
import type { Site } from "../flaw.js";
import { offer, type Technique } from "../technique.js";

type Order = "<" | "<=";

function isOlder(present: Expr, order: Order, proposed: Expr, canBeNull: boolean): Expr {
  const older = binary(present, order, proposed);
  return canBeNull ? binary(isNull(present), "or", older) : older;
}

function guardedRow(design: Design, step: SqlStep<"update"> | SqlStep<"insert">, order: Order): Step | undefined {
  const { table } = step.statement;
  const entity = named(design.entities, table);
  const written = entity?.columns.filter(({ name }) => ordersWrites(entity, name) && assignedTo(step.statement, name));
  // What the design declares comes before what a name suggests.
  const version = written?.find(({ name }) => entity?.monotonic.includes(name)) ?? written?.[0];
  const value = version && assignedTo(step.statement, version.name);
  if (!value || value.kind === "call") return undefined;
  if (isSql(step, "update"))
    return hasColumns(value)
      ? undefined
      : guarded(step, [isOlder(column(version.name), order, value, !version.notNull)]);
  const guard = isOlder(column(version.name), order, value, !version.notNull);
  return isUpsert(step) ? guardedUpsert(step, guard, design.database) : undefined;
}

function guardedEntry(step: StepOf<"set">, { resource }: Site, order: Order): Step | undefined {
  if (!resource?.monotonic || step.place.resource !== resource.name) return undefined;
  const { span, place } = step;
  const name = "present";
  const condition = isOlder(bare(name), order, step.value, resource.initial === null);
  return {
    kind: "atomic",
    body: [
      { kind: "get", name, place, span },
      { kind: "if", condition, body: [step], otherwise: [], span },
    ],
    span,
  };
}

export const versionGuard: Technique = ({ site }, design) =>
  (["<", "<="] as const).flatMap((order) => {
    const operations = changed(site.operation ? [site.operation] : [], ({ steps }) => {
      const writes: Step[] = [];
      const dropping = replaceSteps(steps, (step) => {
        const isRowWrite = isSql(step, "update") || isSql(step, "insert");
        const safe = isRowWrite
          ? guardedRow(design, step, order)
          : step.kind === "set" && guardedEntry(step, site, order);
        if (safe && isRowWrite) writes.push(safe);
        return safe ? [safe] : undefined;
      });
      return writes.reduce((at, write) => onlyIfWritten(design, at, write), dropping);
    });
    const title = `Write only what is ${order === "<" ? "newer" : "no older"} than the stored version`;
    const tradeOff = "What is older than the stored value is dropped without a word.";
    return offer(title, tradeOff, operations);
  });
