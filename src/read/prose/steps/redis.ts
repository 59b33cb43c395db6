/** The commands of Redis that a step quotes. What the words after them ask is about their answers. */
import { argumentsAs, hasOption, isKeyRole, keysOf, rolesIn } from "../../../model/redis/arguments.js";
import { type RedisCommand, specOf } from "../../../model/redis/commands.js";
import { familiesOf } from "../../../model/redis/families.js";
import { holesIn, keyWith, partsOfKey } from "../../../model/redis/keys.js";
import { redisAction } from "../../../model/redis/meaning.js";
import type { Expr } from "../../../model/sql.js";
import {
  allSteps,
  mapBlocks,
  replaceSteps,
  type Step,
  type Steps,
  sqlOfStep,
  statementOf,
} from "../../../model/steps.js";
import { bare, binary, literal, not } from "../../../sql/build.js";
import { mapExpr, variablesIn } from "../../../sql/walk.js";
import type { Quoted } from "../../redis/quoted.js";
import { saysOne } from "../language/phrases.js";
import type { FlowBuilder } from "./builder.js";
import { copiedValue, entryIn } from "./resources.js";

const NOT_LOCAL = ["call", "publish", "lock", "unlock", "begin", "commit", "rollback", "try", "unread"];

function variableFor(builder: FlowBuilder, expr: Expr): Expr {
  if (expr.kind !== "variable") return expr;
  const bound = builder.boundAs(expr.name);
  return bound ? bare(bound) : builder.parameter(expr.name);
}

/** A key that copies a row is that row's, as it is where words name it. */
function withRowKey(builder: FlowBuilder, command: RedisCommand, text: string): RedisCommand {
  const [family] = familiesOf([command]);
  const [key] = keysOf(command);
  const entry = family?.type === "string" && family.shape.length > 1 ? entryIn(builder, text) : undefined;
  if (!entry || !family || !key || entry.place.key.length !== holesIn(family) || keysOf(command).length > 1)
    return command;
  const own = partsOfKey(family, key);
  const parts = entry.table ? entry.place.key : own;
  const isFill = specOf(command).does === "set" && !hasOption(command, "NX");
  const copy = isFill ? copiedValue(builder, entry) : undefined;
  const { names } = rolesIn(command);
  const args = command.args.map((arg, at) =>
    isKeyRole(names[at]) ? keyWith(family, parts) : (names[at] === "value" && copy) || arg,
  );
  return { ...command, args };
}

/** When the answer says yes: something is there, or was done. */
function affirmed(command: RedisCommand, answer: Expr): Expr {
  const isNilOrValue = specOf(command).answers === "value" || /^(?:SET|EXEC|SPOP|B?ZPOP\w+)$/.test(command.name);
  return isNilOrValue ? { kind: "isNull", operand: answer, negated: true } : binary(answer, ">", literal(0));
}

function follow(builder: FlowBuilder, command: RedisCommand, answer: Expr): void {
  const yes = affirmed(command, answer);
  const isClaim = specOf(command).does === "claim" || hasOption(command, "NX");
  // Words that take a lock mean to stop without it, unless a branch says what follows.
  const asked = builder.guard(isClaim && command.name !== "SADD" ? { kind: "require", condition: yes } : undefined);
  const tests = { answer: asked(answer), worked: asked(yes), found: asked(isClaim ? not(yes) : yes) };
  Object.assign(builder.latest, { question: undefined, attempted: builder.at.prose, value: answer, ...tests });
  const release = { name: "DEL", args: keysOf(command).slice(0, 1) };
  if (isClaim && specOf(command).type === "string") builder.release = redisAction(release, builder.at.span);
}

export function emitCommand(builder: FlowBuilder, { command: written, key, name }: Quoted): Step {
  const args = written.args.map((arg) => mapExpr(arg, (part) => variableFor(builder, part)));
  const command = withRowKey(builder, { ...written, args }, key);
  const { does } = specOf(command);
  const isQuiet = does === "expire" || (does === "nothing" && command.name !== "EXEC") || command.name === "WATCH";
  const isPlainWrite = does === "set" && !hasOption(command, "NX") && !hasOption(command, "XX");
  if (name === undefined && (isQuiet || isPlainWrite)) return builder.emit(redisAction(command, builder.at.span));
  const [field] = argumentsAs(command, "field");
  const noun = field?.kind === "literal" ? String(field.value) : familiesOf([command])[0]?.name;
  const isValue = specOf(command).answers === "value" && /^[a-z]\w*$/i.test(noun ?? "") && !builder.table(noun ?? "");
  const result = builder.bind(name ?? (isValue && noun ? noun : "reply"));
  const step = builder.emit(redisAction({ ...command, result }, builder.at.span));
  follow(builder, command, bare(result));
  return step;
}

/** From the first to the last of each row of commands that the text calls one, with the tests between them. */
function withScripts(steps: Steps, isOne: (step: Step) => boolean): Steps {
  const fits = (outer: Step): boolean =>
    allSteps([outer]).every((step) =>
      step.redis ? isOne(step) : !statementOf(step) && !NOT_LOCAL.includes(step.kind),
    );
  const hasCommand = (outer: Step): boolean => allSteps([outer]).some(({ redis }) => redis);
  const from = steps.findIndex((step) => hasCommand(step) && fits(step));
  const first = steps[from];
  const within = (step: Step): Step => (step.redis ? step : mapBlocks(step, (block) => withScripts(block, isOne)));
  if (!first) return steps.map(within);
  const edge = steps.findIndex((step, at) => at > from && !fits(step));
  const to = steps.slice(0, edge < 0 ? undefined : edge).findLastIndex(hasCommand) + 1;
  const body = steps.slice(from, to);
  const isSeveral = allSteps(body).filter(({ redis }) => redis).length > 1;
  const script: Steps = isSeveral ? [{ kind: "atomic", body, span: first.span, prose: first.prose }] : body;
  return [...steps.slice(0, from).map(within), ...script, ...withScripts(steps.slice(to), isOne)];
}

/** Once the whole flow is read: an answer that nothing asked about has no name, and scripts are put together. */
export function finishCommands({ flow, scripted }: FlowBuilder, steps: Steps): Steps {
  const all = allSteps(steps);
  if (!all.some(({ redis }) => redis)) return steps;
  const used = all.flatMap((step) => sqlOfStep(step).flatMap(variablesIn));
  const named = replaceSteps(steps, ({ redis, span, prose }) => {
    const isUnheard = redis?.result !== undefined && !used.includes(redis.result);
    return isUnheard ? [{ ...redisAction({ name: redis.name, args: redis.args }, span), span, prose }] : undefined;
  });
  const isSaidOne = ({ span, prose = "" }: Step): boolean => scripted.has(span) || saysOne(prose);
  const isAllOne = !all.some(isSaidOne) && [flow.name, ...flow.remarks.map(({ text }) => text)].some(saysOne);
  const isOne = (step: Step): boolean => step.redis?.name !== "WATCH" && (isAllOne || isSaidOne(step));
  return all.some(({ redis }) => /^(?:MULTI|EXEC)$/.test(redis?.name ?? "")) ? named : withScripts(named, isOne);
}
