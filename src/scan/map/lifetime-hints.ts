/** What the name and the methods of a class or a function suggest of its life. */
import type { CodeNode } from "../code.js";
import { isEmpty } from "../facts/accesses.js";
import { isHandler, waits } from "../facts/callbacks.js";
import type { CodeRoutine, Declared, Owner } from "../facts/program.js";
import { type CodeSite, type Edge, type Expression, framesOf, inherited, type Variable } from "../facts/program.js";
import { contains, everyNode, lastName, NONE } from "../nodes.js";
import { Vocabulary, wordsOf } from "../words.js";
import { isStartName } from "./phases.js";
import { calleesOf } from "./reach.js";

export const BRIEF = new Vocabulary(
  `request response reply builder parser lexer tokenizer visitor walker context ctx conn connection socket session stream
  iterator result transaction tx batch writer reader encoder decoder formatter renderer converter translator accumulator
  aggregator query message event job task run turn call room snapshot report options params node element dialog form view config update`,
);
export const LASTING = new Vocabulary(
  "manager service server store cache registry handler hub pool tracker limiter monitor plugin hook middleware provider bot gateway broker dispatcher scheduler controller app engine router watcher notifier worker daemon proxy bridge relay orchestrator supervisor reconciler informer consumer",
);
const OF_MANY = new Vocabulary("manager service server store registry hub pool proxy gateway broker scheduler");
const OF_ONE = /^(ws|websocket|req|request|(session|request|run|task|job|call|turn|connection|conversation) id)$/;
const OPENS = new Vocabulary("start connect listen");
const CLOSES = new Vocabulary("stop disconnect shutdown");
const SERVES = new Vocabulary("handle serve");

/** `Services` is a list of them, and none itself. */
export function isNamedToLast({ name }: Owner): boolean {
  return LASTING.ends(name.replace(/(Impl|Base|Mixin)$/, "")) && !name.endsWith("s");
}

function hasMethod({ methods }: Owner, words: Vocabulary): boolean {
  return [...methods.keys()].some((name) => words.starts(name));
}

export function isStartedAndStopped(owner: Owner): boolean {
  return hasMethod(owner, OPENS) && hasMethod(owner, CLOSES);
}

export function isShownToLast(owner: Owner): boolean {
  return isNamedToLast(owner) || isStartedAndStopped(owner);
}

/** What its constructor is given ties it to one connection, request or run. */
export function isMadeForOne(owner: Owner): boolean {
  const made = inherited(owner, ({ methods }) => [...methods.values()].find(({ func }) => func?.isConstructor));
  return !!made?.parameters.some(({ name }) => OF_ONE.test(wordsOf(name).join(" ")));
}

/** It is started and stopped, or takes requests, and is not named as something brief. */
export function isService(owner: Owner): boolean {
  return isNamedToLast(owner) || (!BRIEF.ends(owner.name) && (isStartedAndStopped(owner) || hasMethod(owner, SERVES)));
}

/** A `SessionManager` outlasts its sessions, where a `SessionHandler` may be made for each. */
export function servesMany(owner: Owner): boolean {
  if (BRIEF.isIn(owner.name)) return OF_MANY.ends(owner.name);
  return isShownToLast(owner);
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

/** Its body is a loop that goes on until it is stopped. */
export function loopsForEver({ func }: CodeRoutine): boolean {
  // A loop that ends with an answer only tries again.
  const answers = (node: CodeNode): boolean =>
    node.kind === "exit" &&
    node.how === "return" &&
    node.values.some((value) => !isEmpty(value) && !/^err$/i.test(lastName(value)));
  const serves = (node: CodeNode): boolean =>
    node.kind === "loop" && node.endless && waits(node) && !contains(node, answers);
  return !!func?.body.some((statement) => contains(statement, serves));
}

/** A host that is out of sight calls it: it is its module's default, or returns a table of functions. */
export function makesPlugin({ name, result, callers, unit, parent }: CodeRoutine): boolean {
  const isTable = ({ node }: Expression): boolean => {
    const made = unit.symbols.get(node);
    return made?.kind === "owner" && made.methods.size > 0;
  };
  const isForHost = !!name && !parent?.func && callers.every(({ how }) => how !== "call");
  return isForHost && (name === "default" || !!result?.values?.some(isTable));
}

/** It is only ever given what its maker was given. */
export function borrows({ values = [] }: Variable): boolean {
  const isGiven = ({ node, unit }: Expression): boolean => {
    const named = unit.symbols.get(node);
    return node.kind === "member" || (named?.kind === "variable" && named.role === "parameter");
  };
  return values.length > 0 && values.every(isGiven);
}

/** The function that makes it also closes it, on its way out. */
export function isClosedBy({ routine }: CodeSite, owner: Owner): boolean {
  const isOnWayOut = ({ callee, site }: Edge): boolean =>
    framesOf(site).some((frame) => frame.kind === "attempt" && frame.part === "always") &&
    [...calleesOf(callee, 1)].some((each) => each.owner === owner);
  return !isStartName(routine) && routine.calls.some(isOnWayOut);
}

/** A function that works with one of these puts a new one in its place, as part of that work. */
export function isRenewedBy({ routine }: CodeSite, owner: Owner): boolean {
  const isUse = ({ callee, isGuess }: Edge): boolean =>
    callee.owner === owner && !isGuess && !callee.func?.isConstructor;
  return !isStartName(routine) && !isService(owner) && routine.calls.some(isUse);
}
