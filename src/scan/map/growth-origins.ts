import type { CodeNode } from "../code.js";
import type { Facts } from "../facts/index.js";
import {
  type CodeSite,
  type Expression,
  framesOf,
  namedAround,
  type Variable,
  type VariableAccess,
} from "../facts/program.js";
import type { Shape } from "../languages/language.js";
import { contains, lastName } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { configuredKeysOf, isVetted } from "./allow-lists.js";
import { testsOf } from "./conditions.js";
import { isFromOutside, type KeyOrigin, whatIsNamed } from "./keys/ranges.js";
import { traceKey } from "./keys/tracer.js";
import { isHandshake } from "./partial-removals.js";
import { EVENT, PERIODIC, type Phases, REQUEST } from "./phases.js";
import { isStamped, PER_CALLER, valuesOf } from "./signs.js";

interface Grown {
  readonly variable: Variable;
  readonly shape: Shape;
  readonly isByIdentity: boolean;
}

const REGISTRIES = new Vocabulary("registry registered allowed allowlist whitelist logged warned");
const REGISTERS = new Vocabulary(
  "register define declare install mount use with init setup configure provide extend decorator",
);
const COMPILES = new Vocabulary("compile compiled");
const LIMITERS = new Vocabulary("limiter ratelimit throttle throttler rate");
const BEGINS = new Vocabulary("start initialize initialise load ensure");
const ATTACHES = new Vocabulary("add on subscribe attach set before after");
const RECORDS = new Vocabulary(
  "record log track observe append push capture collect emit enqueue queue handle process receive write report audit",
);
const LOGS = new Vocabulary(
  "history log event record detail sample message result error metric entry entries item request response trace span time timestamp latency latencies duration task job alert notification transaction order point call connection session client",
);
const CALLBACKS = new Vocabulary(
  "listener handler hook callback middleware plugin observer subscriber route interceptor option fn cb closer disposable",
);

/** Its name says nothing of what it is. */
function isAnyKey(node: CodeNode | undefined): boolean {
  return /^(k|\w*key)?$/i.test(lastName(node));
}

/** Its file looks the same key up in the configuration. */
function isConfigured({ node, unit }: Expression, { range, source }: KeyOrigin): boolean {
  return (
    (range === "unknown" || range === "installed") && source !== "request" && configuredKeysOf(unit).has(lastName(node))
  );
}

/** A loop through the list comes first, and returns where an item equals what is given. */
function followsSearch({ routine, line }: CodeSite, { name }: Variable): boolean {
  const isMatch = (node: CodeNode): boolean =>
    node.kind === "branch" &&
    contains(node.test, (part) => part.kind === "operation" && part.operator === "==") &&
    node.yes.some((last) => last.kind === "exit" && last.how === "return");
  return !!routine.func?.body.some(
    (node) =>
      node.kind === "loop" &&
      node.line < line &&
      !!node.over &&
      contains(node.over, (part) => lastName(part) === name) &&
      node.body.some(isMatch),
  );
}

/** Tells how far one place can make a collection grow. */
export class Origins {
  constructor(
    private readonly facts: Facts,
    private readonly phases: Phases,
  ) {}

  of(access: VariableAccess, grown: Grown, depth: number): KeyOrigin {
    const { variable, shape } = grown;
    const key = depth ? access.innerKey : access.key;
    const { site, value } = access;
    const named = namedAround(site.routine).name;
    if (/(Config|Options|Settings)$/.test(variable.owner?.name ?? "")) return { range: "few" };
    // A listener that a request leaves behind is a new function each time.
    if (this.isMadeByRequest(shape === "set" ? key?.node : value, site) && (!key || shape !== "map"))
      return { range: "endless", source: "fresh" };
    // An index into a list overwrites.
    if (key && shape === "list" && !depth) return { range: "fixed" };
    if (!key) return shape === "list" || depth ? this.ofItems(access, variable, named) : { range: "few" };
    return isVetted(key, site) ? { range: "fixed" } : this.ofKey(key, access, grown, named, depth);
  }

  private trace(key: Expression, { isStatic, owner }: Variable): KeyOrigin {
    return traceKey(key, { facts: this.facts, phases: this.phases, home: isStatic ? undefined : owner });
  }

  private isMadeByRequest(node: CodeNode | undefined, site: CodeSite): boolean {
    const code = node && site.routine.unit.symbols.get(node);
    const isOnce = framesOf(site).some((frame) => frame.kind === "branch");
    return code?.kind === "routine" && !!code.parent?.func && !isOnce && this.phases.isForEachRequest(site);
  }

  private ofKey(
    key: Expression,
    { value, site }: VariableAccess,
    { variable, isByIdentity }: Grown,
    named: string,
    depth: number,
  ): KeyOrigin {
    const traced = this.trace(key, variable);
    const local = isByIdentity && !depth ? key.unit.symbols.get(key.node) : undefined;
    const isNew =
      local?.kind === "variable" &&
      local.role === "local" &&
      local.values?.some(({ node }) => node.kind === "make" || (node.kind === "call" && node.makes));
    if (isNew) return { range: "endless", name: local.name, source: "fresh" };
    const isCode = value?.kind === "function" || CALLBACKS.ends(lastName(value));
    if (!depth && traced.range !== "fixed" && isHandshake(variable.name))
      return { ...traced, range: "endless", name: variable.name, isPassing: true };
    // A limit or a lock is kept for each caller or each thing, whatever its key is called.
    const isForEach = PER_CALLER.isIn(variable.name) || LIMITERS.isIn(variable.owner?.name ?? named);
    if (traced.range === "unknown" && isForEach && isAnyKey(key.node)) return { ...traced, range: "many" };
    if (
      (REGISTERS.starts(named) || REGISTRIES.isIn(variable.name) || isCode) &&
      traced.range !== "endless" &&
      traced.source !== "request"
    )
      return { range: "few" };
    if (isConfigured(key, traced)) return { range: "few" };
    if (traced.range !== "unknown") return traced;
    // Patterns and expressions are the program's or its operator's.
    const isCompiled = valuesOf(value, site).some((node) => contains(node, (part) => COMPILES.isIn(lastName(part))));
    if (traced.source !== "request" && isCompiled) return { range: "few" };
    const ofType = whatIsNamed(this.facts.values.of(key.node, key.unit).type?.name ?? "");
    if (ofType.range !== "unknown") return { ...traced, ...ofType };
    // `locksBySession` and `sessionLocks` say what their keys are.
    const words = /by(.*)/i.exec(variable.name)?.[1] ?? variable.name.replace(/(_[a-z]+|[A-Z][a-z]+)$/, "");
    const implied = whatIsNamed(words);
    return implied.range === "endless" ? { ...traced, range: "many" } : traced;
  }

  /** A list has no keys: it grows as often as the code runs. */
  private ofItems({ site, value, guess }: VariableAccess, variable: Variable, named: string): KeyOrigin {
    const isCode =
      value?.kind === "function" ||
      CALLBACKS.ends(lastName(value)) ||
      CALLBACKS.ends(variable.name) ||
      ATTACHES.starts(variable.name);
    if (isCode || REGISTERS.starts(named) || BEGINS.starts(named)) return { range: "few" };
    const isDistinct = testsOf(site).some((test) =>
      contains(test, (node) => node.kind !== "literal" && lastName(node) === variable.name),
    );
    if (value && (isDistinct || followsSearch(site, variable))) {
      const traced = this.trace({ node: value, unit: site.routine.unit }, variable);
      // A search compares some fields of an item, so a name among its parts does not show that there are ever new ones.
      return isDistinct || isFromOutside(traced) ? traced : { range: "unknown" };
    }
    const phase = this.phases.at(site);
    // An item has no key that could bear a guess out.
    if (guess && !variable.name.match(/[A-Z_]/)) return { range: "unknown" };
    if (this.phases.isForEachRequest(site)) return { range: "endless", source: "request" };
    if (site.frame?.kind === "loop" && site.frame.endless) return { range: "endless" };
    const callers = site.routine.callers.map((edge) => edge.site.routine.name);
    const isRepeated =
      callers.some((name) => RECORDS.isIn(name)) || (phase & (PERIODIC | EVENT) && !ATTACHES.starts(named));
    const isHook = /^_?on[_A-Z]/.test(named);
    const isLog = LOGS.ends(variable.name);
    if (
      isStamped(value, site) ||
      RECORDS.isIn(named) ||
      (isLog && (isRepeated || isHook || phase & REQUEST || /history|log|alert|sample|latenc/i.test(variable.name)))
    )
      return { range: "endless" };
    return { range: "unknown" };
  }
}
