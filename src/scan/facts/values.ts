import type { CallNode, CodeNode, IndexNode, MemberNode, OperationNode } from "../code.js";
import { NONE } from "../nodes.js";
import type { Members } from "./members.js";
import type { Imported, Modules } from "./modules.js";
import type { StaticValue } from "./program.js";
import { inherited, type Type, type Unit, type Variable } from "./program.js";
import { isCollection, itemOf, type Types } from "./types.js";

const NOTHING: StaticValue = { places: NONE };
export const NUMBER: Type = { name: "number", shape: "counter", args: NONE };
const TEXT: Type = { name: "string", args: NONE };
/** How many variables deep a type is followed. */
const MOST_STEPS = 40;

export class Evaluator {
  private readonly typesOfVariables = new Map<Variable, Type | undefined>();
  private readonly ofVariables = new Map<Variable, StaticValue>();
  private readonly known = new Map<CodeNode, StaticValue>();
  private steps = 0;

  constructor(
    private readonly modules: Modules,
    readonly types: Types,
    private readonly members: Members,
  ) {}

  /** Frees what was kept for the file that is done. */
  forget(): void {
    this.known.clear();
    this.ofVariables.clear();
  }

  of(node: CodeNode, unit: Unit): StaticValue {
    if (node.kind === "name" || node.kind === "literal") return this.work(node, unit);
    const value = this.known.get(node) ?? this.work(node, unit);
    this.known.set(node, value);
    return value;
  }

  private work(node: CodeNode, unit: Unit): StaticValue {
    switch (node.kind) {
      case "name":
        return (
          this.above(node, unit, "constructor") ??
          this.declared(unit.symbols.get(node) ?? this.modules.lookUp(unit, node.name))
        );
      case "function":
      case "class":
        return this.declared(unit.symbols.get(node));
      case "member":
        return this.member(node, unit);
      case "index":
        return this.entry(this.of(node.of, unit), node, unit);
      case "call":
        return this.call(node, unit);
      case "make": {
        const record = unit.symbols.get(node);
        const type = this.types.of(node.type, unit);
        return { type: record?.kind === "owner" ? { ...type, owner: record } : type, places: NONE };
      }
      case "cast":
        return { ...this.of(node.value, unit), type: this.types.of(node.type, unit) };
      case "assign": {
        const held = this.of(node.target, unit);
        return held.type || !node.value ? held : { ...held, type: this.of(node.value, unit).type };
      }
      // Only `a ??= b` has a branch inside an expression.
      case "branch":
        return node.yes[0] ? { type: this.of(node.yes[0], unit).type, places: NONE } : NOTHING;
      case "literal":
        return { type: { number: NUMBER, text: TEXT }[node.type as string], places: NONE };
      case "operation":
        return this.operation(node, unit);
      default:
        return NOTHING;
    }
  }

  typeOf(variable: Variable): Type | undefined {
    if (this.typesOfVariables.has(variable) || this.steps > MOST_STEPS) return this.typesOfVariables.get(variable);
    this.typesOfVariables.set(variable, undefined);
    this.steps++;
    try {
      const type = this.infer(variable);
      this.typesOfVariables.set(variable, type);
      return type;
    } finally {
      this.steps--;
    }
  }

  /** What is made says more than what is declared: a weak map may be declared as a map, an object as its interface. */
  private infer(variable: Variable): Type | undefined {
    const { routine, declaredType, unit, iterates } = variable;
    if (routine?.self === variable) return routine.owner && this.types.instance(routine.owner);
    const declared = declaredType && this.types.of(declaredType, unit);
    const isVague = !declared?.name || declared.owner?.declared?.isInterface || isCollection(declared.shape);
    if (!isVague) return declared;
    if (iterates) {
      const over = this.of(iterates.node, iterates.unit).type;
      return (declared?.name ? declared : undefined) ?? (iterates.gives === "items" ? itemOf(over) : undefined);
    }
    const made = (variable.values ?? NONE).slice(0, 4).flatMap(({ node, unit }) => this.of(node, unit).type ?? []);
    const first = made.find(({ owner, shape }) => owner || shape) ?? made[0];
    if (!declared?.name) return first;
    const isOnly = made.length === 1 && variable.role !== "parameter";
    if (declared.owner && !declared.shape) return first?.owner?.methods.size && isOnly ? first : declared;
    const isSelfBounding = first?.shape && !["map", "set", "list", "record"].includes(first.shape);
    if (isSelfBounding || first?.name === "defaultdict") return { ...first, args: declared.args };
    return first?.owner?.declared || first?.isForeign ? first : declared;
  }

  private variable(variable: Variable): StaticValue {
    const value: StaticValue = { type: this.typeOf(variable), places: [{ variable, depth: 0 }] };
    // While a type is being worked out, what depends on it is not yet settled.
    if (this.steps === 0) this.ofVariables.set(variable, value);
    return value;
  }

  private declared(found: Imported | undefined): StaticValue {
    switch (found?.kind) {
      case "variable":
        return this.ofVariables.get(found) ?? this.variable(found);
      case "routine":
        return { routines: [found], places: NONE };
      case "owner":
        return { owner: found, places: NONE };
      case "module":
        return { module: found.units, places: NONE };
      default:
        return NOTHING;
    }
  }

  /** For `super`, the method of the bases. */
  private above(node: CodeNode, unit: Unit, name: string): StaticValue | undefined {
    const self = node.kind === "name" && node.name === "super" ? unit.symbols.get(node) : undefined;
    if (self?.kind !== "variable") return undefined;
    const bases = self.routine?.owner?.bases ?? NONE;
    const routines = bases.flatMap((base) => inherited(base, ({ methods }) => methods.get(name)) ?? []);
    return routines.length ? { routines, places: NONE } : NOTHING;
  }

  private member(node: MemberNode, unit: Unit): StaticValue {
    const above = this.above(node.of.kind === "call" ? node.of.callee : node.of, unit, node.name);
    if (above) return above;
    const of = this.of(node.of, unit);
    if (of.module) return this.declared(this.modules.memberOf(of.module, node.name) ?? { kind: "module", units: NONE });
    const owner = of.owner ?? of.type?.owner;
    const field = owner && inherited(owner, ({ fields }) => fields.get(node.name));
    if (field) return { ...this.declared(field), places: this.members.withTwins(field) };
    const routines = owner && this.members.methodsOf(owner, node.name);
    if (routines?.length) return { routines, places: NONE };
    if (of.type?.shape && !(of.type.shape === "record" && !owner)) return NOTHING;
    if (of.type?.isForeign && unit.language.folderScoped) return NOTHING;
    const guessed = this.members.guess(node, unit, !!of.type?.isForeign);
    const [only] = guessed.places;
    return only?.guess === "only" ? { ...guessed, type: this.typeOf(only.variable) } : guessed;
  }

  private entry(of: StaticValue, { key }: Pick<IndexNode, "key">, unit: Unit): StaticValue {
    if (!key) return { type: of.type, places: NONE };
    const places = of.places.map((place) => ({
      ...place,
      depth: place.depth + 1,
      key: place.key ?? { node: key, unit },
    }));
    return { type: itemOf(of.type), places };
  }

  private call(node: CallNode, unit: Unit): StaticValue {
    const callee = this.of(node.callee, unit);
    if (callee.owner) return { type: this.types.instance(callee.owner), places: NONE };
    if (node.makes) return { type: this.types.of(node.makes, unit), places: NONE };
    const results = callee.routines?.flatMap(({ result }) => result ?? []) ?? NONE;
    const [first] = results;
    if (first && (!callee.isGuess || results.length === 1)) {
      const guess = callee.isGuess ? "only" : undefined;
      return { type: this.typeOf(first), places: results.map((variable) => ({ variable, depth: 0, guess })) };
    }
    if (node.callee.kind === "name") return this.made(node.callee.name, undefined, unit);
    if (node.callee.kind !== "member") return NOTHING;
    const { of, name } = node.callee;
    if (callee.module && of.kind === "name") return this.made(name, of.name, unit);
    const effect = unit.language.effects.get(name);
    if (effect === "get" || effect === "ensure" || effect === "drop") {
      return this.entry(this.of(of, unit), { key: node.args[0] }, unit);
    }
    return effect === "values" ? { type: this.of(of, unit).type, places: NONE } : NOTHING;
  }

  /** A call from outside the code may make a collection, or an object of a foreign class. */
  private made(name: string, from: string | undefined, unit: Unit): StaticValue {
    const type = this.types.of({ name, from, args: NONE }, unit);
    const isClass = /^[A-Z]/.test(name) && !unit.language.folderScoped;
    return type.shape || isClass ? { type, places: NONE } : NOTHING;
  }

  /** A result after the first has its declared type, where that is one of the program's own. */
  private laterResult(call: CallNode, at: number, unit: Unit): StaticValue {
    const { routines: [callee] = NONE, isGuess } = this.of(call.callee, unit);
    const declared = isGuess ? undefined : callee?.func?.laterResults?.[at];
    const type = callee && declared && this.types.of(declared, callee.unit);
    return type?.owner ? { type, places: NONE } : NOTHING;
  }

  private operation({ operator, parts, resultOf }: OperationNode, unit: Unit): StaticValue {
    if (resultOf) return this.laterResult(resultOf.call, resultOf.at, unit);
    if (operator === "text") return { type: TEXT, places: NONE };
    if (operator === "append") return { type: parts[0] && this.of(parts[0], unit).type, places: NONE };
    if (operator !== "either") return NOTHING;
    const options = parts.map((part) => this.of(part, unit));
    return {
      type: options.find(({ type }) => type)?.type,
      places: options.flatMap(({ places }) => places),
      routines: options.find(({ routines }) => routines)?.routines,
    };
  }
}
