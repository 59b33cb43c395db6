import { stepsOf } from "../../analysis/access/of-tables.js";
import { type Design, named } from "../../model/design.js";
import { applyEdit, type Edit } from "../../model/edit.js";
import { argumentsAs, hasOption, rolesIn } from "../../model/redis/arguments.js";
import type { RedisCommand } from "../../model/redis/commands.js";
import { familiesIn } from "../../model/redis/families.js";
import { holesIn, type KeyFamily, keyWith, resourcesOfFamily } from "../../model/redis/keys.js";
import { redisStep } from "../../model/redis/meaning.js";
import type { Expr } from "../../model/sql.js";
import { mapBlocks, resourceOf, type Step, type Steps } from "../../model/steps.js";
import { mapStep } from "../../read/complete/steps/map-step.js";
import { transactionFaults } from "../../read/redis/transactions.js";
import { bare, compact, literal } from "../../sql/build.js";
import { mapExpr } from "../../sql/walk.js";
import { usesRows, usesVariable } from "../editing/flow.js";

/** Techniques edit plain steps. Where those are about keys of Redis, the edit is said again in its commands. */

const TAKEN = "taken";
/** The commands that a plain step says all of. */
const PLAIN = /^(?:GET|SET|SETEX|DEL|INCR|INCRBY|DECR|DECRBY|HGET|HSET|HINCRBY|EXPIRE)$/;

function lifetimeArguments(lifetime: number | undefined): Expr[] {
  if (lifetime === undefined) return [];
  return lifetime % 1000 === 0 ? [literal("EX"), literal(lifetime / 1000)] : [literal("PX"), literal(lifetime)];
}

function adding(amount: Expr): [string, ...Expr[]] {
  const isNegative = amount.kind === "literal" && Number(amount.value) < 0;
  const taken = isNegative ? literal(-Number(amount.value)) : amount.kind === "unary" && amount.operand;
  const [name, by] = taken ? ["DECR", taken] : ["INCR", amount];
  return by.kind === "literal" && by.value === 1 ? [name] : [`${name}BY`, by];
}

function wordsForString(step: Step): [string, ...Expr[]] {
  if (step.kind === "set")
    return ["SET", step.value, ...(step.ifAbsent ? [literal("NX")] : []), ...lifetimeArguments(step.lifetime)];
  return step.kind === "add" ? adding(step.value) : [step.kind === "get" ? "GET" : "DEL"];
}

/** The command's name, and the arguments after its key. */
function wordsFor(step: Step, { type }: KeyFamily, member: Expr | undefined): [string, ...Expr[]] | undefined {
  if (step.kind === "expire") return ["PEXPIRE", literal(step.lifetime)];
  if (type === "string") return wordsForString(step);
  if (!member || type === "list") return step.kind === "remove" && !member ? ["DEL"] : undefined;
  if (step.kind === "remove") return [{ hash: "HDEL", set: "SREM", "sorted set": "ZREM" }[type], member];
  if (type === "set") return undefined;
  if (step.kind === "get") return [type === "hash" ? "HGET" : "ZSCORE", member];
  if (step.kind === "add") return type === "hash" ? ["HINCRBY", member, step.value] : ["ZINCRBY", step.value, member];
  const isField = step.kind === "set" && type === "hash" && step.lifetime === undefined;
  return isField ? [step.ifAbsent ? "HSETNX" : "HSET", member, step.value] : undefined;
}

function commandFor(step: Step, family: KeyFamily): RedisCommand | undefined {
  if (!("place" in step) || step.kind === "lock" || step.kind === "unlock") return undefined;
  const { resource, key } = step.place;
  const field = family.fields?.[resourcesOfFamily(family).indexOf(resource)];
  const member = field === undefined ? key[holesIn(family)] : literal(field);
  const [name, ...args] = (key.length >= holesIn(family) && wordsFor(step, family, member)) || [];
  const result = step.kind === "get" ? step.name : (step.kind === "add" && step.result) || undefined;
  return name === undefined ? undefined : compact({ name, args: [keyWith(family, key), ...args], result });
}

function meaningOf(step: Step): string {
  const parts = Object.entries(step).filter(([name, value]) => name !== "redis" && value !== undefined);
  return JSON.stringify(parts.sort(), (name, value: unknown) =>
    ["span", "prose", "bare"].includes(name) ? undefined : value,
  );
}

/** A command whose plain fields a technique has changed. Another value is put in place, so its options stay. */
function changedCommand(
  step: Step,
  command: RedisCommand,
  families: KeyFamily[],
  family?: KeyFamily,
): RedisCommand | undefined {
  const at = rolesIn(command).names.indexOf("value");
  const patched = step.kind === "set" && at >= 0 ? { ...command, args: command.args.with(at, step.value) } : command;
  const lasting =
    step.kind === "set" && command.name === "SET"
      ? [...command.args, ...lifetimeArguments(step.lifetime)]
      : command.args;
  const forms = [command, patched, { ...command, args: lasting }].filter((one) => !rolesIn(one).fault);
  const same = forms.find((one) => meaningOf(redisStep(one, step.span, families)) === meaningOf(step));
  if (same) return same;
  const isSaid =
    PLAIN.test(command.name) && !["XX", "GET", "KEEPTTL", "NX"].some((option) => hasOption(command, option));
  const isFixed = argumentsAs(command, "seconds", "milliseconds", "time", "time-ms").every(
    ({ kind }) => kind === "literal",
  );
  return family && isSaid && isFixed ? commandFor(step, family) : undefined;
}

/** A command sets no `rows`, so the test of it goes by the answer. */
function byAnswer(check: Step, { name }: RedisCommand, answer: string): Step {
  const change = (expr: Expr): Expr => {
    if (expr.kind === "variable" && expr.name === "rows") return bare(answer);
    const isTest =
      name === "SET" && expr.kind === "binary" && expr.left.kind === "variable" && expr.left.name === answer;
    if (!isTest || expr.right.kind !== "literal") return expr;
    return { kind: "isNull", operand: expr.left, negated: (expr.op === "=") === (expr.right.value === 1) };
  };
  return mapStep(check, { expression: (expr) => mapExpr(expr, change), statement: (statement) => statement });
}

class Speller {
  /** Some step has no command. */
  isStuck = false;

  constructor(
    private readonly design: Design,
    private readonly written: ReadonlySet<Step>,
    private readonly answer: string,
  ) {}

  private commandOf(step: Step): RedisCommand | undefined {
    const { resources } = this.design;
    const family = named(resources, resourceOf(step) ?? "")?.redis;
    if (!step.redis) return family && commandFor(step, family);
    const command = changedCommand(step, step.redis, familiesIn(resources), family);
    this.isStuck ||= !command;
    return command;
  }

  block(steps: Steps): Steps {
    const result = [...steps];
    for (const [at, step] of result.entries()) {
      const found = this.written.has(step) ? undefined : this.commandOf(step);
      if (!found) {
        result[at] = step.redis ? step : mapBlocks(step, (block) => this.block(block));
        continue;
      }
      const next = result[at + 1];
      const isCounted = found !== step.redis && step.kind === "set" && step.ifAbsent && !found.result && usesRows(next);
      const command = isCounted ? { ...found, result: this.answer } : found;
      if (isCounted && next) result[at + 1] = byAnswer(next, command, this.answer);
      result[at] = redisStep(command, step.span, familiesIn(this.design.resources));
    }
    return result.every((step, at) => step === steps[at]) ? steps : result;
  }
}

/** Undefined where Redis has no way to say it. */
export function inRedisTerms(design: Design, edit: Edit): Edit | undefined {
  const edited = edit.operations ? applyEdit(design, edit) : undefined;
  if (!edited || familiesIn(edited.resources).length === 0) return edit;
  const written = new Set(design.operations.flatMap(stepsOf));
  const results = (edit.operations ?? []).map((operation) => {
    const speller = new Speller(edited, written, usesVariable(operation.steps, TAKEN) ? `${TAKEN}_now` : TAKEN);
    const steps = speller.block(operation.steps);
    return speller.isStuck || transactionFaults(steps).size > 0 ? undefined : { ...operation, steps };
  });
  return results.every((one) => one !== undefined) ? { ...edit, operations: results } : undefined;
}
