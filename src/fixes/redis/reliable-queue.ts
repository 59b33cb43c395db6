import { stepsOf } from "../../analysis/access/of-tables.js";
import { named, type Resource } from "../../model/design.js";
import { familiesIn } from "../../model/redis/families.js";
import { holesIn } from "../../model/redis/keys.js";
import { redisStep } from "../../model/redis/meaning.js";
import type { Expr } from "../../model/sql.js";
import { allSteps, type Step, type Steps } from "../../model/steps.js";
import { literal, variable } from "../../sql/build.js";
import { freshName, newOperation, snakeCase } from "../editing/declarations.js";
import { inBlockOf } from "../editing/flow.js";
import { interruptedOf } from "../flaw.js";
import type { Technique } from "../technique.js";

/** After the work: at the end of the `if` that holds it, or else of the block. */
function finishing(rest: Steps, done: Step): Steps {
  const [only] = rest;
  if (rest.length === 1 && only?.kind === "if" && only.otherwise.length === 0)
    return [{ ...only, body: finishing(only.body, done) }];
  return rest.toSpliced(rest.at(-1)?.kind === "end" ? -1 : rest.length, 0, done);
}

/** A job that is popped exists only in its worker. Moved to a second list, it outlives that worker. */
export const reliableQueue: Technique = ({ site }, design) => {
  const operation = interruptedOf(site);
  const pop = operation && stepsOf(operation).find((step) => /^B?[LR]POP$/.test(step.redis?.name ?? ""));
  const list = pop && "place" in pop ? named(design.resources, pop.place.resource) : undefined;
  const { name: command = "", args: [source, timeout] = [], result } = pop?.redis ?? {};
  const isBlocking = command.startsWith("B");
  if (!operation || !pop || !list?.redis || holesIn(list.redis) > 0 || !source || !result || (timeout && !isBlocking))
    return [];
  const name = freshName(`${snakeCase(list.name)}_taken`, design.resources, design.entities);
  const taken: Resource = { ...list, name, redis: { name, shape: [name], type: "list" } };
  const families = [...familiesIn(design.resources), ...familiesIn([taken])];
  const step = (word: string, args: Expr[], answer?: string): Step =>
    redisStep({ name: word, args, ...(answer && { result: answer }) }, pop.span, families);
  const end = literal(command.endsWith("LPOP") ? "LEFT" : "RIGHT");
  const ends = [end, literal("LEFT"), ...(timeout ? [timeout] : [])];
  const moving = step(isBlocking ? "BLMOVE" : "LMOVE", [source, literal(name), ...ends], result);
  const done = step("LREM", [literal(name), literal(1), variable(result)]);
  const steps = inBlockOf(operation.steps, pop, (block, at) => [
    ...block.slice(0, at),
    moving,
    ...finishing(block.slice(at + 1), done),
  ]);
  const giveBack = [step("LMOVE", [literal(name), source, literal("RIGHT"), end])];
  const sweeper = newOperation(design, `give back stalled ${list.name}`, { kind: "poll" }, giveBack, operation);
  const tradeOff =
    "A job can then run twice, so its work must be safe to repeat. Give back only what has waited longer than a job takes.";
  return allSteps(steps).includes(done)
    ? [
        {
          title: `Keep each job in ${name} until its work is done`,
          tradeOff,
          edit: { resources: [taken], operations: [{ ...operation, steps }, sweeper] },
        },
      ]
    : [];
};
