import { stepsOf } from "../../analysis/access/of-tables.js";
import type { Design, Operation } from "../../model/design.js";
import type { RedisCommand } from "../../model/redis/commands.js";
import { familiesIn } from "../../model/redis/families.js";
import { redisStep } from "../../model/redis/meaning.js";
import { resourceOf, type Steps } from "../../model/steps.js";
import { call, literal, variable } from "../../sql/build.js";
import { changed, replacing, stepsBefore } from "../editing/flow.js";
import { racersOf } from "../flaw.js";
import { offer, type Technique } from "../technique.js";

function removalOf({ name, args: [key, start], result }: RedisCommand): RedisCommand | undefined {
  if (!key || result === undefined) return undefined;
  const items = variable(result);
  if (name === "LRANGE" && start?.kind === "literal" && start.value === 0)
    return { name: "LTRIM", args: [key, call("cardinality", items), literal(-1)] };
  if (name === "SMEMBERS") return { name: "SREM", args: [key, items] };
  return /^Z(?:REV)?RANGE/.test(name) ? { name: "ZREM", args: [key, items] } : undefined;
}

function removingOnlyThose(design: Design, operation: Operation, resource: string | undefined): Steps | undefined {
  const isOwn = (step: Steps[number]): boolean => resourceOf(step) === resource;
  const sweep = stepsOf(operation).find(
    (step) => isOwn(step) && /^(?:DEL|UNLINK|ZREMRANGEBYSCORE)$/.test(step.redis?.name ?? ""),
  );
  const read = sweep && stepsBefore(operation.steps, sweep).findLast(isOwn)?.redis;
  const removal = read && removalOf(read);
  if (!sweep || !removal) return undefined;
  const { span } = sweep;
  const condition = {
    kind: "binary",
    op: ">",
    left: call("cardinality", variable(read.result ?? "")),
    right: literal(0),
  } as const;
  const body = [redisStep(removal, span, familiesIn(design.resources))];
  return replacing(operation.steps, sweep, { kind: "if", condition, body, otherwise: [], span });
}

/** A flush that reads a collection and then deletes it takes along what came in between. */
export const removeWhatWasRead: Technique = ({ site }, design) =>
  offer(
    `Remove from ${site.resource?.name} only what was read`,
    "What came meanwhile waits for the next run.",
    changed(racersOf(site), (operation) => removingOnlyThose(design, operation, site.resource?.name)),
  );
