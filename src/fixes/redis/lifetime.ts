import { stepsOn } from "../../analysis/access/of-resources.js";
import { stepsOf } from "../../analysis/access/of-tables.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import type { Design, Operation, Resource } from "../../model/design.js";
import { lifetimeSteps } from "../../model/lifetimes.js";
import { hasOption, keysOf } from "../../model/redis/arguments.js";
import type { RedisCommand } from "../../model/redis/commands.js";
import { familiesIn } from "../../model/redis/families.js";
import { partsOfCommand, redisStep } from "../../model/redis/meaning.js";
import { replaceSteps, resourceOf, type Step, type Steps } from "../../model/steps.js";
import { literal } from "../../sql/build.js";
import { changed, contains, replacing } from "../editing/flow.js";
import { offer, type Proposal, type Technique } from "../technique.js";

/** Redis has no lifetime for a pattern of keys: each command that can make a key has to give it one. */

const SECONDS = 3600;

function commandAt(design: Design, { span }: Step, command: RedisCommand): Step {
  return redisStep(command, span, familiesIn(design.resources));
}

function expiring(design: Design, operation: Operation, { name }: Resource): Steps {
  const makes = (part: Step): boolean => (part.kind === "set" || part.kind === "add") && resourceOf(part) === name;
  return replaceSteps(operation.steps, (step) => {
    const { redis, span } = step;
    const key = redis && partsOfCommand(step).some(makes) ? keysOf(redis).at(-1) : undefined;
    if (!redis || !key) return undefined;
    if (redis.name === "SET")
      return [commandAt(design, step, { ...redis, args: [...redis.args, literal("EX"), literal(SECONDS)] })];
    const body = [step, commandAt(design, step, { name: "EXPIRE", args: [key, literal(SECONDS)] })];
    const before = stepsOf(operation).slice(0, stepsOf(operation).indexOf(step));
    const isQueued =
      before.findLast((other) => /^(?:MULTI|EXEC)$/.test(other.redis?.name ?? ""))?.redis?.name === "MULTI";
    return isQueued || before.some((outer) => outer.kind === "atomic" && contains(outer, step))
      ? body
      : [{ kind: "atomic", body, span }];
  });
}

function keepingLifetime(design: Design, operation: Operation, step: Step): Proposal[] {
  const { redis } = step;
  if (
    redis?.name !== "SET" ||
    hasOption(redis, "KEEPTTL") ||
    hasOption(redis, "NX") ||
    step.kind !== "set" ||
    step.lifetime
  )
    return [];
  const args = [...redis.args, ...(hasOption(redis, "XX") ? [] : [literal("XX")]), literal("KEEPTTL")];
  const steps = replacing(operation.steps, step, commandAt(design, step, { ...redis, args }));
  return offer(
    "Keep the key's lifetime, with XX KEEPTTL",
    "A key that has expired is not made again. It needs Redis 6.",
    [{ ...operation, steps }],
  );
}

export const redisLifetime: Technique = ({ site: { resource, operation, step } }, design) => {
  if (!resource?.redis) return [];
  if (lifetimeSteps(design, resource.name).length > 0) {
    const isMadeElsewhere = stepsOn(design, resource.name).some(
      (use) => use.operation !== operation && use.step.kind === "set",
    );
    return operation && step && isMadeElsewhere ? keepingLifetime(design, operation, step) : [];
  }
  if (!resource.ephemeral && !rolesOf(design).isCopy(resource)) return [];
  return offer(
    `Give each key of ${resource.name} a lifetime as it is written`,
    "Its size still follows the traffic, and a key that is still wanted may be gone. Choose the time from how it is used.",
    changed(design.operations, (each) => expiring(design, each, resource)),
  );
};
