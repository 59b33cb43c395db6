import type { AssignNode, CallNode, ClassNode, CodeNode, FunctionNode, LoopNode, MakeNode, NameNode } from "../code.js";
import { contains, lastName, partsOf } from "../nodes.js";
import { isEmpty } from "./accesses.js";
import type { CodeProgram, CodeRoutine, Declared, Owner, Unit, Variable } from "./program.js";
import { bagOf, find, isObject, isStubOf, type NameScope, returnedBy, selfIn } from "./scopes.js";

/** Gives each name in a file its declaration. */
export class Declarer {
  readonly main: CodeRoutine;
  /** Bodies wait until the scope around them is whole, since they may use what is declared after them. */
  private readonly waiting: (() => void)[] = [];
  private readonly top: NameScope;

  constructor(
    private readonly program: CodeProgram,
    private readonly unit: Unit,
  ) {
    this.main = this.routine({ name: "" });
    this.top = { names: unit.names, routine: this.main };
  }

  /** Types come first, since a method may stand in another file than its type. */
  declareTypes(): void {
    for (const node of this.unit.body) if (node.kind === "class") this.class(node, this.top);
  }

  declareTopLevel(): void {
    for (const node of this.unit.body) if (node.kind !== "class") this.visit(node, this.top);
  }

  declareBodies(): void {
    for (const body of this.waiting) body();
    this.waiting.length = 0;
  }

  private routine(given: Pick<CodeRoutine, "name" | "func" | "owner" | "parent">): CodeRoutine {
    const made: CodeRoutine = {
      kind: "routine",
      unit: this.unit,
      parameters: [],
      calls: [],
      callers: [],
      stores: [],
      ...given,
    };
    this.program.routines.push(made);
    return made;
  }

  private owner(name: string, line: number, declared?: ClassNode): Owner {
    const lists = { bases: [], heirs: [], creations: [], keepers: [] };
    const made: Owner = {
      kind: "owner",
      name,
      unit: this.unit,
      line,
      declared,
      fields: new Map(),
      methods: new Map(),
      ...lists,
    };
    this.program.owners.push(made);
    return made;
  }

  private field(owner: Owner, name: string, line: number, isStatic?: boolean): Variable {
    const made: Variable = { kind: "variable", name, role: "field", unit: this.unit, line, owner, isStatic };
    owner.fields.set(name, made);
    this.program.variables.push(made);
    return made;
  }

  private variable(node: NameNode, scope: NameScope): Variable {
    const role = scope.routine === this.main ? "module" : "local";
    const made: Variable = {
      kind: "variable",
      name: node.name,
      role,
      unit: this.unit,
      line: node.line,
      routine: scope.routine,
    };
    scope.names.set(node.name, made);
    this.unit.symbols.set(node, made);
    this.program.variables.push(made);
    return made;
  }

  private note(variable: Variable, node: CodeNode | undefined): void {
    if (!node) return;
    variable.values ??= [];
    variable.values.push({ node, unit: this.unit });
    const made = this.unit.symbols.get(node);
    // A function that a factory returns runs long after it, and must not pass for it.
    const isReturned = made?.kind === "routine" && variable.role === "result";
    if (made && made.kind !== "variable" && !made.name && !isReturned) made.name = variable.name;
  }

  private inner(scope: NameScope): NameScope {
    return this.unit.language.blockScoped ? { names: new Map(), outer: scope, routine: scope.routine } : scope;
  }

  private all(nodes: readonly CodeNode[], scope: NameScope): void {
    for (const node of nodes) this.visit(node, scope);
  }

  private visit(node: CodeNode, scope: NameScope): void {
    if (node.kind === "name") this.use(node, scope);
    else if (node.kind === "assign") this.assign(node, scope);
    else if (node.kind === "function") this.function(node, scope);
    else if (node.kind === "class") this.class(node, scope);
    else if (node.kind === "loop") this.loop(node, scope);
    else if (node.kind === "call") this.call(node, scope);
    else if (node.kind === "make" && isObject(node)) this.record(node, scope);
    else if (node.kind === "block" || node.kind === "attempt") this.all(partsOf(node), this.inner(scope));
    else if (node.kind === "branch") {
      this.visit(node.test, scope);
      for (const side of [node.yes, node.no]) this.all(side, this.inner(scope));
    } else if (node.kind === "import") {
      if (node.as === "*") this.unit.wildcards.push(node);
      else this.unit.imports.set(node.as, node);
    } else this.all(partsOf(node), scope);
  }

  private use(node: NameNode, scope: NameScope): Declared | undefined {
    const found = node.name === "super" ? selfIn(scope) : find(scope, node.name);
    if (found) this.unit.symbols.set(node, found);
    return found;
  }

  private assign(node: AssignNode, scope: NameScope): void {
    const { target, value, operator } = node;
    if (value) this.visit(value, scope);
    const variable = target.kind === "name" ? this.named(node, target, scope) : this.ownField(node, scope);
    if (variable?.kind !== "variable") return;
    variable.declaredType ??= node.type;
    if (operator === "=") this.note(variable, value);
  }

  private named({ declares, operator }: AssignNode, target: NameNode, scope: NameScope): Declared | undefined {
    const isOuter = scope.routine.func?.outer?.includes(target.name);
    const isNew = this.unit.language.blockScoped ? declares : operator === "=" && !isOuter;
    if (isNew && scope.names.get(target.name)?.kind !== "variable") return this.variable(target, scope);
    return this.use(target, scope) ?? (isOuter ? this.variable(target, this.top) : undefined);
  }

  /** An assignment to a member of the object itself declares it, where the language needs no declaration. */
  private ownField({ target, value }: AssignNode, scope: NameScope): Variable | undefined {
    this.visit(target, scope);
    if (target.kind !== "member") return undefined;
    const bag = bagOf(target.of, this.unit);
    if (bag && value && contains(value, (part) => part.kind !== "literal" && isEmpty(part)))
      return this.field(this.owner(bag, target.line), target.name, target.line, true);
    const self = this.unit.symbols.get(target.of);
    const owner = self?.kind === "variable" && self.routine?.self === self ? self.routine.owner : undefined;
    if (!owner || owner.methods.has(target.name)) return undefined;
    const known = owner.fields.get(target.name);
    return known ?? (scope.routine.func?.self?.type ? undefined : this.field(owner, target.name, target.line));
  }

  private loop(node: LoopNode, scope: NameScope): void {
    const inner = this.inner(scope);
    if (node.over) this.visit(node.over, scope);
    for (const gives of ["keys", "items"] as const) {
      for (const name of node[gives])
        this.variable(name, inner).iterates = node.over && { node: node.over, unit: this.unit, gives };
    }
    this.all(node.test ? [node.test, ...node.body] : node.body, inner);
  }

  private call(node: CallNode, scope: NameScope): void {
    this.all(partsOf(node), scope);
    const [callback] = node.args;
    const routine = callback?.kind === "function" ? this.unit.symbols.get(callback) : undefined;
    if (routine?.kind !== "routine" || node.callee.kind !== "member") return;
    if (this.unit.language.effects.get(lastName(node)) !== "each") return;
    // A callback gets the key first where it is Go's, and the item first elsewhere.
    const order = this.unit.language.folderScoped ? (["keys", "items"] as const) : (["items", "keys"] as const);
    for (const [at, gives] of order.entries()) {
      const parameter = routine.parameters[at];
      if (parameter) parameter.iterates = { node: node.callee.of, unit: this.unit, gives };
    }
  }

  private function(func: FunctionNode, scope: NameScope, given?: Owner, name = func.name ?? ""): CodeRoutine {
    const receiver = func.self?.type === undefined ? undefined : find(scope, func.self.type);
    const owner = given ?? (receiver?.kind === "owner" ? receiver : undefined);
    const { unit } = this;
    const routine = this.routine({ name, func, owner, parent: scope.routine });
    const inner: NameScope = { names: new Map(), outer: scope, routine };
    const parameter = (name: string, line: number, declaredType?: Variable["declaredType"]): Variable => {
      const made: Variable = { kind: "variable", name, role: "parameter", unit, line, routine, declaredType };
      inner.names.set(name, made);
      return made;
    };
    if (func.self) routine.self = parameter(func.self.name, func.line);
    for (const each of func.parameters) routine.parameters.push(parameter(each.name, each.line, each.type));
    routine.result = {
      kind: "variable",
      name,
      role: "result",
      unit,
      line: func.line,
      routine,
      declaredType: func.result,
    };
    unit.symbols.set(func, routine);
    if (owner && (!owner.methods.has(name) || isStubOf(owner.methods.get(name), routine)))
      owner.methods.set(name, routine);
    if (func.declares && !isStubOf(routine, scope.names.get(name))) scope.names.set(name, routine);
    const body = (): void => {
      this.all(func.decorators, scope);
      this.all(func.body, inner);
      for (const value of returnedBy(func.body)) this.note(routine.result as Variable, value);
    };
    this.waiting.push(body);
    return routine;
  }

  private class(node: ClassNode, scope: NameScope): void {
    const owner = this.owner(node.name, node.line, node);
    // A type may share its name with a value, which is the more telling of the two.
    const other = scope.names.get(node.name);
    if (!other || !(node.isInterface || isStubOf(owner, other))) scope.names.set(node.name, owner);
    this.unit.symbols.set(node, owner);
    for (const { name, line, type, value, isStatic } of node.fields) {
      const field = this.field(owner, name, line, isStatic);
      field.declaredType = type;
      this.waiting.push(() => {
        if (value) this.visit(value, scope);
        this.note(field, value);
      });
    }
    // The constructor goes first, so that a field is declared where it is made.
    const methods = node.methods.toSorted((a, b) => Number(!!b.isConstructor) - Number(!!a.isConstructor));
    for (const method of methods) this.function(method, scope, owner);
  }

  private record(node: MakeNode, scope: NameScope): void {
    const owner = this.owner("", node.line);
    this.unit.symbols.set(node, owner);
    for (const { name, key, value, line } of node.entries) {
      if (key) this.visit(key, scope);
      if (name && value.kind === "function") this.function(value, scope, owner, name);
      else {
        this.visit(value, scope);
        if (name && name !== "...") this.note(this.field(owner, name, line), value);
      }
    }
  }
}
