import { stepsOf } from "../../analysis/access/of-tables.js";
import { holdsIn } from "../../analysis/roles/holds.js";
import { pinsOf, tableOf } from "../../analysis/statements.js";
import { named, type Operation, type Resource } from "../../model/design.js";
import { replaceSteps, type Step, type Steps, statementOf } from "../../model/steps.js";
import { binary, column, literal, variable } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { andAll } from "../../sql/walk.js";
import { guarded } from "../editing/conditions.js";
import { counterColumn, freshName, snakeCase, storedResource, withColumn } from "../editing/declarations.js";
import { changed, checkingRows, contains, isSql, replacing } from "../editing/flow.js";
import { requireOneRow, sqlStep } from "../editing/steps.js";
import { racersOf } from "../flaw.js";
import type { Technique } from "../technique.js";

const FENCE = "fence";

/** The token is drawn with the lock. Drawn later, an old holder's could be above that of the one who has the lock now. */
function drawing(steps: Steps, takings: Steps, counter: string): Steps {
  return replaceSteps(steps, (step) => {
    const { span } = step;
    const draw: Step = { kind: "add", place: { resource: counter, key: [] }, value: literal(1), result: FENCE, span };
    if (!takings.some((taking) => contains(step, taking))) return undefined;
    if (step.kind === "atomic") return [{ ...step, body: [draw, ...step.body] }];
    if (step.kind === "set") return [{ kind: "atomic", body: [draw, step], span }];
    return step.kind === "lock" ? [step, draw] : undefined;
  });
}

/** The row is stamped with the token before it is read, and then written only while it has that stamp. */
function fenced(operation: Operation, table: string): Steps | undefined {
  const onTable = stepsOf(operation).filter((step) => {
    const statement = statementOf(step);
    return statement && tableOf(statement) === table;
  });
  const write = onTable.find((step) => isSql(step, "update"));
  const [first] = onTable;
  if (!write || !first) return undefined;
  const { span } = first;
  const token = variable(FENCE);
  const read = statementOf(first);
  const pins = [...pinsOf(write.statement)].filter(([name]) => read && pinsOf(read).has(name));
  const where = andAll([
    ...pins.map(([name, value]) => equals(column(name), value)),
    binary(column(FENCE), "<", token),
  ]);
  const stamping: Step[] = [
    sqlStep({ ...write.statement, set: [{ column: FENCE, value: token }], where, returning: [] }, span),
    requireOneRow(span),
  ];
  const checked = guarded(write, [equals(column(FENCE), token)]);
  const steps = checkingRows(replacing(operation.steps, write, checked), checked);
  const at = operation.steps.findIndex((step) => contains(step, first));
  return pins.length > 0
    ? steps.toSpliced(operation.steps[at - 1]?.kind === "begin" ? at - 1 : at, 0, ...stamping)
    : undefined;
}

/** For a lock that runs out while its holder still works: the store itself turns the old holder away. */
export const fencingToken: Technique = ({ site }, design) => {
  const { entity, fault, operation } = site;
  const isTaker = ({ takings }: ReturnType<typeof holdsIn>[number]): boolean =>
    takings.some((one) => one.operation === operation);
  const hold = fault?.kind === "expiry" ? holdsIn(design).find(isTaker) : undefined;
  if (!hold || !entity || named(entity.columns, FENCE)) return [];
  const lock = hold.resource;
  const name = freshName(`${snakeCase(lock.name)}_${FENCE}`, design.resources, design.entities);
  const counter: Resource = {
    ...storedResource(name, null, lock.span),
    roles: ["claim"],
    ...(lock.redis && { redis: { name, shape: [name], type: "string" } }),
  };
  const operations = changed(racersOf(site), (racer) => {
    const takings = hold.takings.filter((one) => one.operation === racer).map(({ step }) => step);
    const steps = takings.length > 0 ? fenced(racer, entity.name) : undefined;
    return steps && drawing(steps, takings, name);
  });
  const roles = [...(entity.roles ?? []), { column: FENCE, roles: ["claim" as const] }];
  const entities = [{ ...withColumn(entity, counterColumn(FENCE, entity.span)), roles }];
  const tradeOff = `A holder that has been overtaken is rejected. ${name} must never start again from zero, and the token guards only ${entity.name}.`;
  return operations.length > 0
    ? [
        {
          title: `Give each holder of ${lock.name} a fencing token`,
          tradeOff,
          edit: { resources: [counter], entities, operations },
        },
      ]
    : [];
};
