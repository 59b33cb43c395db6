import { stepsOf } from "../../analysis/access/of-tables.js";
import type { Design, Operation } from "../../model/design.js";
import { familiesIn } from "../../model/redis/families.js";
import { redisStep } from "../../model/redis/meaning.js";
import { resourceOf, type Step, type Steps } from "../../model/steps.js";
import { bare } from "../../sql/build.js";
import { changed, replacing, stepsBefore, TURNED_AWAY, usesVariable } from "../editing/flow.js";
import { racersOf } from "../flaw.js";
import { offer, type Technique } from "../technique.js";

/** A transaction that has a WATCH, and does not get its protection. */

function commandIn(operation: Operation, name: string): Step | undefined {
  return stepsOf(operation).find(({ redis }) => redis?.name === name);
}

function checkingExec(design: Design, operation: Operation): Steps | undefined {
  const exec = commandIn(operation, "EXEC");
  if (!exec || !commandIn(operation, "WATCH") || usesVariable(operation.steps, exec.redis?.result ?? ""))
    return undefined;
  const { span } = exec;
  const result = exec.redis?.result ?? "executed";
  const heard = redisStep({ name: "EXEC", args: [], result }, span, familiesIn(design.resources));
  const condition = { kind: "isNull", operand: bare(result), negated: true } as const;
  return replacing(operation.steps, exec, heard, { kind: "require", condition, span });
}

function watchingFirst(operation: Operation): Steps | undefined {
  const watch = commandIn(operation, "WATCH");
  const isRead = (step: Step): boolean => !!watch && step.kind === "get" && resourceOf(step) === resourceOf(watch);
  const read = watch && stepsBefore(operation.steps, watch).find(isRead);
  return watch && read && replacing(replacing(operation.steps, watch), read, watch, read);
}

export const mendWatch: Technique = ({ site }, design) => [
  ...offer(
    "WATCH before the read",
    "A change before the WATCH aborts nothing.",
    changed(racersOf(site), watchingFirst),
  ),
  ...offer(
    "Stop when EXEC is aborted",
    TURNED_AWAY,
    changed(racersOf(site), (operation) => checkingExec(design, operation)),
  ),
];
