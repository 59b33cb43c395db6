/** The places where a value enters a program. */
import { memoised } from "../../../model/collections.js";
import type { CallNode, CodeNode } from "../../code.js";
import { waits } from "../../facts/callbacks.js";
import type { Facts } from "../../facts/index.js";
import type { Type, Unit, Variable } from "../../facts/program.js";
import { storageOf } from "../../facts/storage.js";
import { everyNode, lastName, NONE, namesAlong } from "../../nodes.js";
import { isClock } from "../signs.js";
import { type KeySource, SETTINGS, whatIsNamed } from "./ranges.js";

const FRESH =
  /^(uuid(v?\d)?|v[47]|ulid|nanoid|cuid|NewString|token_(hex|urlsafe)|UnixNano|time_ns)$|^(generate|new)\w*(id|token|code|nonce|state)$|random/i;

export function isEnumerated(type: Type | undefined): boolean {
  if (!type) return false;
  const { underlying, bases = NONE } = type.owner?.declared ?? {};
  if (/^(enum|Literal|bool|boolean|type|Type|reflect\.Type|function)$/.test(underlying?.name ?? type.name)) return true;
  return bases.some(({ name }) => name.endsWith("Enum")) || (!!underlying && whatIsNamed(type.name).range === "few");
}

/** For a call whose result does not follow from what it is given. */
export function sourceOfCall(call: CallNode, unit: Unit, { values }: Facts): KeySource | undefined {
  const [{ callee }, name] = [call, lastName(call)];
  const on = callee.kind === "member" ? callee.of : undefined;
  if (FRESH.test(name) || (/^(uuid|ulid|xid|ksuid)$/.test(lastName(on)) && /^(New|Make)/.test(name))) return "fresh";
  if (isClock(call)) return "clock";
  if (/^(getenv|LookupEnv)$/i.test(name) || namesAlong(callee).some((each) => SETTINGS.isIn(each)))
    return "configuration";
  return !/^loads?$/.test(name) && storageOf(call, on && values.of(on, unit).type, unit) ? "lookup" : undefined;
}

const waitingIn = memoised(({ body }: Unit): ReadonlySet<CodeNode> => {
  const found = new Set<CodeNode>();
  everyNode(body, (loop) => {
    if (loop.kind !== "loop" || !loop.endless) return true;
    if (loop.over) found.add(loop.over);
    everyNode(loop.body, (node) => {
      if (
        node.kind === "call" &&
        (node.isAwaited || /^read/i.test(lastName(node)) || (!node.args.length && waits(node)))
      )
        found.add(node);
      return true;
    });
    return true;
  });
  return found;
});

/** A loop that serves for ever waits here for the next thing to come. */
export function waitsInLoop(node: CodeNode, unit: Unit): boolean {
  return waitingIn(unit).has(node);
}

/** The call that fills a local which starts empty, as `Decode(&message)` does, without that argument. */
export function fillerOf(local: Variable): CallNode | undefined {
  const { unit, routine, values = NONE } = local;
  if (!unit.language.folderScoped || !values.every(({ node }) => node.kind === "make" && !node.entries.length))
    return undefined;
  let found: CallNode | undefined;
  everyNode(routine?.func?.body ?? NONE, (node) => {
    const last = node.kind === "call" ? node.args.at(-1) : undefined;
    if (
      node.kind === "call" &&
      last &&
      unit.symbols.get(last) === local &&
      !routine?.calls.some(({ call }) => call === node)
    )
      found ??= { ...node, args: node.args.slice(0, -1) };
    return !found;
  });
  return found;
}

export function argumentOf(call: CallNode, parameter: Variable): CodeNode | undefined {
  const named = call.named.find(({ name }) => name === parameter.name);
  return named?.value ?? call.args[parameter.routine?.parameters.indexOf(parameter) ?? -1];
}
