import { stepsOf } from "../../analysis/access/of-tables.js";
import { isMadeAfresh } from "../../analysis/steps.js";
import type { Step, Steps } from "../../model/steps.js";
import { bare, UUID } from "../../sql/build.js";
import { contains, replacing, usesVariable } from "../editing/flow.js";
import { keyingCalls, keyOfCall, unkeyedCalls } from "../editing/idempotency.js";
import { offer, type Technique } from "../technique.js";

/** One key for all the tries of a `retry`, made before the first. It asks nothing of the client. */
export const keyBeforeRetry: Technique = ({ site: { operation, step } }, design) => {
  const all = operation ? stepsOf(operation) : [];
  const retry = step && all.find((outer) => outer.kind === "retry" && contains(outer, step));
  if (!operation || retry?.kind !== "retry" || operation.trigger.kind !== "request" || operation.clientRetries)
    return [];
  const within = { ...operation, steps: retry.body };
  const calls = unkeyedCalls(design, within).filter(({ key }) => !key || isMadeAfresh(within, key));
  if (calls.length === 0) return [];
  const name = usesVariable(operation.steps, "call_key") ? "retry_key" : "call_key";
  const body = keyingCalls(design, within, (call) => keyOfCall(design, within, call, [bare(name)]), calls);
  const making: Step = { kind: "let", name, value: UUID, span: retry.span };
  const steps: Steps = replacing(operation.steps, retry, making, { ...retry, body });
  return offer(
    "Make one idempotency key before the first try, and send it with each",
    "The receiver must honour keys. A client that sends the whole request again needs a key of its own.",
    [{ ...operation, steps }],
  );
};
