/** What the name and the methods of a class or a function suggest of its life. */
import { isHandler } from "../facts/callbacks.js";
import type { CodeRoutine, Declared, Owner } from "../facts/program.js";
import { everyNode, NONE } from "../nodes.js";
import { Vocabulary } from "../words.js";

export const BRIEF = new Vocabulary(
  `request response reply builder parser lexer tokenizer visitor walker context ctx conn connection socket session stream
  iterator result transaction tx batch writer reader encoder decoder formatter renderer converter translator accumulator
  aggregator query message event job task run turn call room snapshot report options params node element dialog form view config update`,
);
export const LASTING = new Vocabulary(
  "manager service server store cache registry handler hub pool tracker limiter monitor plugin hook middleware provider bot gateway broker dispatcher scheduler controller app engine router collector watcher notifier worker daemon",
);
const OPENS = new Vocabulary("start connect listen");
const CLOSES = new Vocabulary("stop disconnect shutdown");
const SERVES = new Vocabulary("handle serve");

/** `Services` is a list of them, and none itself. */
export function isNamedToLast({ name }: Owner): boolean {
  return LASTING.ends(name.replace(/(Impl|Base|Mixin)$/, "")) && !name.endsWith("s");
}

/** It is started and stopped, or takes requests, and is not named as something brief. */
export function isService(owner: Owner): boolean {
  const has = (words: Vocabulary): boolean => [...owner.methods.keys()].some((name) => words.starts(name));
  return isNamedToLast(owner) || (!BRIEF.ends(owner.name) && ((has(OPENS) && has(CLOSES)) || has(SERVES)));
}

/** It returns a handler of requests, or a decorator. */
export function makesMiddleware({ func, result, unit }: CodeRoutine): boolean {
  const returnsCode = (routine: Declared | undefined): boolean =>
    routine?.kind === "routine" &&
    !!routine.result?.values?.some(({ node }) => unit.symbols.get(node)?.kind === "routine");
  let found = false;
  everyNode(result?.values?.length ? (func?.body ?? NONE) : NONE, (node) => {
    found ||=
      node.kind === "function" &&
      (isHandler(node) || (!unit.language.blockScoped && returnsCode(unit.symbols.get(node))));
    return !found;
  });
  return found;
}
