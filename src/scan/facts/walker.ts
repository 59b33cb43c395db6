import type { CodeNode, FunctionNode } from "../code.js";
import { NONE, partsOf } from "../nodes.js";
import { feed, refer } from "./accesses.js";
import type { CodeRoutine, CodeSite, Edge, Enclosure, StaticValue, Unit, Variable, VariablePath } from "./program.js";
import type { Evaluator } from "./values.js";

function leaves(body: readonly CodeNode[]): boolean {
  return body.at(-1)?.kind === "exit";
}

/** Where a walk through a file stands, and the steps that statements and calls share. */
export abstract class Walker {
  readonly unit: Unit;
  frame?: Enclosure;
  /** The variables that the expressions under way have read. */
  readonly read: Variable[] = [];
  /** The function that a `return` leaves, which is not `routine` inside a callback that runs at once. */
  protected returning: CodeRoutine;

  constructor(
    readonly values: Evaluator,
    private routine: CodeRoutine,
  ) {
    this.unit = routine.unit;
    this.returning = routine;
  }

  site(line: number): CodeSite {
    return { routine: this.routine, line, frame: this.frame };
  }

  valueOf(node: CodeNode): StaticValue {
    return this.values.of(node, this.unit);
  }

  statements(body: readonly CodeNode[], frame = this.frame): void {
    const [outer, mark] = [this.frame, this.read.length];
    this.frame = frame;
    for (const node of body) {
      this.visit(node);
      if (node.kind === "branch" && leaves(node.yes) !== leaves(node.no)) {
        this.frame = { kind: "branch", node, side: leaves(node.yes) ? "no" : "yes", isPast: true, outer: this.frame };
      }
    }
    this.frame = outer;
    if (body.length > 1) this.read.length = mark;
  }

  /** The variables that an expression reads. */
  inputsOf(node: CodeNode | undefined): Variable[] {
    const mark = this.read.length;
    if (node) this.visit(node);
    return this.read.splice(mark);
  }

  link(callee: CodeRoutine, how: Edge["how"], line: number, more: Pick<Edge, "call" | "isGuess"> = {}): void {
    const edge: Edge = { site: this.site(line), callee, how, ...more };
    this.routine.calls.push(edge);
    callee.callers.push(edge);
  }

  /** `how` is absent for a declaration. A function that is called at once is walked as part of its host. */
  function(func: FunctionNode, how?: Edge["how"], frame: Enclosure = { kind: "callback", outer: this.frame }): void {
    const routine = this.unit.symbols.get(func);
    if (routine?.kind !== "routine") return;
    const [host, returning] = [this.routine, this.returning];
    if (how === "call") routine.host = host;
    else if (how) this.link(routine, how, func.line);
    const outer = this.frame;
    [this.routine, this.returning, this.frame] =
      how === "call" ? [host, routine, frame] : [routine, routine, undefined];
    const mark = this.read.length;
    this.statements(func.body);
    this.read.length = mark;
    [this.routine, this.returning, this.frame] = [host, returning, outer];
    if (how === "call" && routine.result) this.read.push(routine.result);
  }

  /** Notes that a place is given a value. */
  put(target: VariablePath, value: StaticValue, inputs: readonly Variable[]): void {
    if (target.guess === "among") return;
    feed(target.variable, inputs);
    if (target.depth === 0) refer(target.variable, value, target.via);
    value.type?.owner?.keepers.push(target);
  }

  /** What a loop goes through, also behind `values()`, `sorted(...)` or a copy. */
  collectionOf(node: CodeNode): readonly VariablePath[] {
    if (node.kind === "make")
      return node.entries.flatMap(({ name, value }) => (name === "..." ? this.collectionOf(value) : NONE));
    if (node.kind === "index" && !node.key) return this.collectionOf(node.of);
    const { places } = this.valueOf(node);
    if (node.kind !== "call" || places.length) return places;
    const isMethod = node.callee.kind === "member" && this.unit.language.effects.has(node.callee.name);
    const inner = isMethod ? partsOf(node.callee)[0] : node.args[0];
    return inner ? this.collectionOf(inner) : NONE;
  }

  /** Ties a loop's variable to what it goes through. */
  iterate(variable: Variable, over: readonly VariablePath[], inputs: readonly Variable[]): void {
    feed(variable, inputs);
    const entries = over.map((place) => ({ ...place, depth: place.depth + 1 }));
    if (variable.iterates?.gives === "items") refer(variable, { places: entries, type: this.values.typeOf(variable) });
  }

  /** `cache` in `for cache in (users, groups)` stands for each of them. */
  standForEach(variable: Variable, over: CodeNode): void {
    const named = this.unit.symbols.get(over);
    const [only, second] = named?.kind === "variable" ? (named.values ?? NONE) : NONE;
    const list = only && !second && only.unit === this.unit ? only.node : over;
    const isListed = list.kind === "make" || (list.kind === "operation" && list.operator === "tuple");
    for (const part of isListed ? partsOf(list) : NONE) refer(variable, this.valueOf(part));
  }

  abstract visit(node: CodeNode): void;
}
