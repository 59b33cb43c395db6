import type { CallNode, CodeNode, MemberNode } from "../code.js";
import { carriesRequest } from "../facts/callbacks.js";
import type { Facts } from "../facts/index.js";
import { type Expression, hostOf, type Type, type Unit, type Variable } from "../facts/program.js";
import { lastName, NONE, namesAlong, partsOf, spelled } from "../nodes.js";
import { Vocabulary, wordsOf } from "../words.js";
import { FIXED, isWider, type KeyOrigin, originOfName, SETTINGS, UNKNOWN, widest } from "./key-ranges.js";
import type { Phases } from "./phases.js";

const FRESH =
  /^(uuid\d?|v[47]|ulid|nanoid|cuid|NewString|token_(hex|urlsafe)|UnixNano|time_ns)$|^(generate|new)\w*(id|token|code|nonce|state)$|random/i;
const REWRITES = new Vocabulary(
  `key str string lower upper lowercase strip trim normalize normalise canonical clean sanitize format sprint join split
  slice substring replace encode hex hexdigest digest hash sum sha tuple int number itoa stringify dumps build make to`,
);
const COMPOSES = ["text", "+", "tuple"];
const MOST_STEPS = 100;
const MOST_CALLERS = 12;

function isEnumerated(type: Type | undefined): boolean {
  if (!type) return false;
  const { underlying, bases = NONE } = type.owner?.declared ?? {};
  if (/^(enum|Literal|bool|boolean|type|Type|reflect\.Type|function)$/.test(underlying?.name ?? type.name)) return true;
  return bases.some(({ name }) => name.endsWith("Enum")) || (!!underlying && originOfName(type.name).range === "few");
}

function makesFresh({ callee }: CallNode): boolean {
  const name = lastName(callee);
  const isOfLibrary = callee.kind === "member" && /^(uuid|ulid|xid|ksuid)$/.test(lastName(callee.of));
  return FRESH.test(name) || (isOfLibrary && /^(New|Make)/.test(name));
}

/** Follows a key back through variables, parameters and callers. */
export class KeyTracer {
  private readonly seen = new Map<Variable, KeyOrigin>();

  constructor(
    private readonly facts: Facts,
    private readonly phases: Phases,
  ) {}

  trace({ node, unit }: Expression): KeyOrigin {
    this.seen.clear();
    return this.of(node, unit);
  }

  private of(node: CodeNode, unit: Unit): KeyOrigin {
    if (node.kind === "literal" || node.kind === "function") return FIXED;
    const { type, places, owner, routines } = this.facts.values.of(node, unit);
    if (isEnumerated(type) || owner || (routines && !places.length && node.kind === "name")) return FIXED;
    const variable = places[0]?.depth === 0 && places[0].guess !== "among" ? places[0].variable : undefined;
    if (variable?.role === "module" || /^[A-Z][A-Z_\d]{2,}$/.test(node.kind === "name" ? node.name : ""))
      return this.lasting(variable);
    if (node.kind === "name") return variable ? this.variable(variable) : originOfName(node.name);
    if (node.kind === "member") return this.member(node, unit, variable);
    if (node.kind === "call") return this.call(node, unit);
    if (node.kind === "operation" && (node.operator === "test" || node.operator === "%")) return FIXED;
    if (node.kind === "operation" && node.operator === "outcome") return UNKNOWN;
    if (node.kind === "index" && node.key?.kind === "literal") {
      return this.qualified(originOfName(lastName(node.of), node.key.value), this.of(node.of, unit));
    }
    const parts = partsOf(node.kind === "index" ? { ...node, key: undefined } : node);
    // What starts empty is filled out of sight, as a channel or a request's body is.
    return parts.length ? widest(parts.map((part) => this.of(part, unit))) : UNKNOWN;
  }

  /** A variable of a module has one value, unless it counts or fills up. */
  private lasting(variable: Variable | undefined): KeyOrigin {
    const does = (deed: string): boolean => !!variable?.accesses?.some((access) => access.does === deed);
    if (does("count")) return { range: "endless", name: variable?.name, isFresh: true };
    if (does("grow")) return UNKNOWN;
    return FIXED;
  }

  /** What the code shows of a value counts for more than its name, and its name for more than nothing. */
  private qualified(named: KeyOrigin, source: KeyOrigin): KeyOrigin {
    // No program lists its sessions or its users, whatever the callers in sight give.
    if (source.range === "fixed" && named.isPassingId) return named;
    if (source.range === "fixed" || source.isFresh) return source;
    const isNameWeak =
      named.range === "unknown" ||
      (source.isPassing && !source.isAnswer && named.name === "name") ||
      (named.range === "many" &&
        source.range !== "unknown" &&
        !(source.range === "few" && /\.name$/i.test(source.name ?? ""))) ||
      (named.range === "endless" && source.range === "installed");
    return { ...(isNameWeak ? source : named), isFromRequest: source.isFromRequest, isAnswer: source.isAnswer };
  }

  private member(node: MemberNode, unit: Unit, field: Variable | undefined): KeyOrigin {
    if (field?.accesses?.some(({ does, depth }) => does === "count" && !depth))
      return { range: "endless", name: node.name, isFresh: true };
    const whole = namesAlong(node.of).some((each) => SETTINGS.isIn(each)) ? FIXED : this.of(node.of, unit);
    const isSent = whole.isFromRequest && !whole.isAnswer;
    if (/^(client|remote|peer)$/.test(lastName(node.of)) && node.name === "host")
      return { ...whole, range: "endless", name: "the client's address", isPassing: true };
    if (isSent && /^path(name)?$/i.test(node.name))
      return { ...whole, range: "endless", name: "the URL", isPassing: true };
    const bare = originOfName(node.name);
    if (whole.isFresh && node.of.kind === "call" && bare === UNKNOWN) return whole;
    // `id` alone says less than `session.id` or `plugin.id`.
    const named =
      [lastName(node.of), this.facts.values.of(node.of, unit).type?.name ?? ""]
        .map((each) => originOfName(each, node.name))
        .find(
          ({ range }) =>
            range !== bare.range &&
            (wordsOf(node.name).length > 1
              ? range === "installed"
              : bare.range !== "unknown" || node.name.toLowerCase() === "name"),
        ) ?? bare;
    if (whole.range === "fixed" && !bare.isPassingId) return whole;
    return { ...named, name: named.name && spelled(node), isFromRequest: isSent };
  }

  private call(node: CallNode, unit: Unit): KeyOrigin {
    const name = lastName(node);
    if (makesFresh(node)) return { range: "endless", name, isFresh: true };
    if (namesAlong(node.callee).some((each) => SETTINGS.isIn(each))) return FIXED;
    const receiver = node.callee.kind === "member" ? this.facts.values.of(node.callee.of, unit) : undefined;
    const isOwn =
      !receiver || receiver.module || receiver.places.some(({ variable }) => variable.routine?.self === variable);
    const on = node.callee.kind === "member" && !isOwn ? [node.callee.of] : NONE;
    const inputs = [...on, ...node.args, ...node.named.map(({ value }) => value)].map((part) => this.of(part, unit));
    const source = inputs.some(({ range }) => range !== "fixed") ? widest(inputs) : UNKNOWN;
    const { routines = NONE, isGuess } = this.facts.values.of(node.callee, unit);
    const result = routines.length === 1 && !isGuess ? routines[0]?.result : undefined;
    // A function that builds a key says best what goes into it.
    const built =
      result && !this.seen.has(result) && this.seen.set(result, UNKNOWN)
        ? (result.values ?? NONE).map((each) => this.of(each.node, each.unit))
        : NONE;
    if (isWider(widest(built).range, "unknown"))
      return { ...widest(built), isFromRequest: source.isFromRequest, isAnswer: true };
    if (built.length > 0 && result?.values?.every((each) => each.node.kind === "literal")) return FIXED;
    const first = node.args.find((arg) => arg.kind === "literal" && arg.type === "text");
    // `header.get("x-user")` is named by its argument.
    const asked = first?.kind === "literal" && /^get|param|header|query|value/i.test(name) ? first.value : "";
    const named = originOfName(node.args.length ? "" : lastName(on[0]), name, asked);
    const isPure =
      inputs.length > 0 && inputs.every(({ range }) => range === "fixed") && !isWider(named.range, "unknown");
    const isAnswer = source.isAnswer || inputs.slice(on.length).some(({ isFromRequest }) => isFromRequest);
    // What some function gives for a session is not as many as the sessions, unless it only rewrites what it is given.
    if (
      named === UNKNOWN &&
      !source.isFromRequest &&
      !source.isFresh &&
      isWider(source.range, "unknown") &&
      !REWRITES.isIn(name)
    )
      return UNKNOWN;
    const shown = named === UNKNOWN ? named : { ...named, name: spelled(node) };
    return isPure
      ? widest(inputs)
      : this.qualified(shown, { ...source, isAnswer, isFresh: source.isFresh && named === UNKNOWN });
  }

  private variable(variable: Variable): KeyOrigin {
    const known = this.seen.get(variable);
    if (known || this.seen.size > MOST_STEPS) return known ?? originOfName(variable.name);
    // What is made from itself is no wider for that.
    this.seen.set(variable, FIXED);
    const origin = this.follow(variable, originOfName(variable.name));
    this.seen.set(variable, origin);
    return origin;
  }

  private follow(variable: Variable, named: KeyOrigin): KeyOrigin {
    const { routine, iterates, values = NONE, role } = variable;
    if (routine?.self === variable) return UNKNOWN;
    if (iterates)
      return iterates.gives === "keys" && this.isWrittenOut(iterates)
        ? FIXED
        : this.qualified(named, this.items(iterates));
    const given = values.map(({ node, unit }) => this.of(node, unit));
    const grown = (variable.accesses ?? NONE).some(({ does }) => does === "grow" || does === "count");
    const source = given.length && !grown ? widest(given) : UNKNOWN;
    // A key that is put together has as many values as its widest part, whatever it is called.
    const isComposed =
      values.some(({ node }) => node.kind === "operation" && COMPOSES.includes(node.operator)) ||
      /key$/i.test(variable.name);
    if (role !== "parameter")
      return this.qualified(isComposed && isWider(source.range, "unknown") ? source : named, source);
    if (routine?.func && carriesRequest(routine.func, variable.name)) {
      return {
        ...(named.range === "few" ? named : { ...named, range: "endless", name: variable.name }),
        isFromRequest: true,
      };
    }
    const passed = widest([...given, ...this.arguments(variable)]);
    // Constants from an example in the same file say nothing of what other callers give.
    const isOpen =
      !routine?.func?.isPrivate && routine?.callers.every(({ site }) => site.routine.unit === routine.unit);
    return passed.range === "fixed" && isOpen && ["many", "installed"].includes(named.range)
      ? named
      : this.qualified(named, passed);
  }

  /** The name of a collection that is filled as the program runs tells of its values, and nothing of its keys. */
  private items({ node, unit }: Expression): KeyOrigin {
    // What a channel brings has nothing to do with where the channel is kept.
    if (this.facts.values.of(node, unit).type?.name === "channel") return UNKNOWN;
    const origin = this.of(node, unit);
    const whole = unit.symbols.get(node.kind === "call" && node.callee.kind === "member" ? node.callee.of : node);
    const isFilled =
      whole?.kind === "variable" && whole.role === "local" && whole.accesses?.some(({ does }) => does === "grow");
    return isFilled && origin.range === "few" ? UNKNOWN : origin;
  }

  /** A literal whose keys are all spelled out, or a variable that is only ever given such. */
  private isWrittenOut({ node, unit }: Expression, depth = 3): boolean {
    if (node.kind === "make")
      return node.entries.length > 0 && node.entries.every(({ name }) => name && name !== "...");
    if (node.kind === "call" && node.callee.kind === "member" && !node.args.length)
      return this.isWrittenOut({ node: node.callee.of, unit }, depth);
    const variable = unit.symbols.get(node);
    if (variable?.kind !== "variable" || !depth || variable.accesses?.some(({ does }) => does === "grow")) return false;
    const given = variable.role === "parameter" ? argumentsFor(variable) : (variable.values ?? NONE);
    return given.length > 0 && given.every((each) => each && this.isWrittenOut(each, depth - 1));
  }

  private arguments(parameter: Variable): KeyOrigin[] {
    const { routine } = parameter;
    const callers = routine && hostOf(routine) === routine ? routine.callers : NONE;
    if (!routine || callers.length === 0) return [UNKNOWN];
    return argumentsFor(parameter).map((given, at) => {
      const { call, isGuess, site } = callers[at] ?? {};
      if (!call || !site) return UNKNOWN;
      if (!given) return call.named.some(({ name }) => name === "...") || isGuess ? UNKNOWN : FIXED;
      // What start-up gives, it gives once.
      const origin = !isGuess && this.phases.isOnlyAtLaunch(site) ? FIXED : this.of(given.node, given.unit);
      return isGuess ? { ...origin, isFromRequest: false } : origin;
    });
  }
}

/** What the callers give for a parameter; undefined for one that does not show. */
function argumentsFor(parameter: Variable): (Expression | undefined)[] {
  const { routine, name } = parameter;
  const at = routine?.parameters.indexOf(parameter) ?? -1;
  return (routine?.callers ?? NONE).slice(0, MOST_CALLERS).map(({ call, site }) => {
    const node = call?.named.find((entry) => entry.name === name)?.value ?? call?.args[at];
    return node && { node, unit: site.routine.unit };
  });
}
