import { argumentsAs, hasOption } from "../../model/redis/arguments.js";
import { answersList, type RedisCommand } from "../../model/redis/commands.js";
import type { Expr } from "../../model/sql.js";
import { allSteps, type Step, type Steps, sqlOfStep } from "../../model/steps.js";
import { allExpressions, childrenOf } from "../../sql/walk.js";
import { spellingKey } from "../names.js";

/** How the steps take an answer that is a list: as one, or as if it were a single value. */

function isName(expr: Expr | undefined, name: string): boolean {
  return expr?.kind === "variable" && spellingKey(expr.name) === spellingKey(name);
}

function usesOf(steps: Steps, name: string): { isWalked: boolean; isCompared: boolean } {
  const all = allSteps(steps);
  const parents = all
    .flatMap((step) => sqlOfStep(step).flatMap(allExpressions))
    .filter((expr) => childrenOf(expr).some((child) => isName(child, name)));
  const walks = (expr: Expr): boolean =>
    expr.kind === "in" ? !isName(expr.operand, name) : expr.kind === "call" && expr.name === "cardinality";
  return {
    isWalked: parents.some(walks) || all.some((step) => step.kind === "forItems" && isName(step.value, name)),
    isCompared:
      parents.some((expr) => expr.kind !== "call" && !walks(expr)) ||
      all.some((step) => "condition" in step && isName(step.condition, name)),
  };
}

function givesOneAtMost(command: RedisCommand): boolean {
  const numbers = (...roles: string[]): unknown[] =>
    argumentsAs(command, ...roles).map((arg) => (arg.kind === "literal" ? arg.value : Number.NaN));
  const isByRank = command.name === "ZRANGE" && !hasOption(command, "BYSCORE");
  const [start, stop = Number.NaN] = isByRank ? numbers("min", "max") : numbers("start", "stop");
  return !hasOption(command, "WITHSCORES") && (numbers("count")[0] === 1 || start === stop);
}

/** A list of one at most, which no step runs over, is taken as its item. */
export function withAnswerAsUsed(command: RedisCommand, steps: Steps): RedisCommand {
  const { result } = command;
  const isSingle =
    result !== undefined && answersList(command) && givesOneAtMost(command) && !usesOf(steps, result).isWalked;
  return isSingle ? { ...command, isSingle } : command;
}

/** A longer list that is compared as one value would quietly never match. */
export function answerFault({ redis }: Step, steps: Steps): [message: string, mend: string] | undefined {
  const result = redis && answersList(redis) && !withAnswerAsUsed(redis, steps).isSingle ? redis.result : undefined;
  const isRebound = allSteps(steps).filter(
    (step) => step.redis?.result === result || ("name" in step && step.name === result),
  );
  const { isCompared = false, isWalked = false } = result === undefined ? {} : usesOf(steps, result);
  if (!isCompared || isWalked || isRebound.filter((step) => step.redis || step.kind === "let").length > 1)
    return undefined;
  return [
    `${redis?.name} answers with a list, and \`${result}\` is tested as one value`,
    `Write \`cardinality(${result})\` or \`for item in ${result}:\`, or read each value with a command of its own.`,
  ];
}
