/** The facts about a program that the map and the rules see. They are the same for every language. */
import type {
  AttemptNode,
  BranchNode,
  CallNode,
  ClassNode,
  CodeNode,
  FunctionNode,
  ImportNode,
  TypeName,
} from "../code.js";
import type { CodeLanguage, Shape } from "../languages/language.js";

export interface Unit {
  /** As reports show it. */
  readonly file: string;
  /** Absolute, with forward slashes. */
  readonly path: string;
  readonly language: CodeLanguage;
  readonly source: string;
  readonly body: readonly CodeNode[];
  /** What its top level declares. */
  readonly names: Map<string, Declared>;
  readonly imports: Map<string, ImportNode>;
  readonly wildcards: ImportNode[];
  /** What each name, function, class and record in it stands for. */
  readonly symbols: Map<CodeNode, Declared>;
}

/** An expression, with the file that gives its names their meaning. */
export interface Expression {
  readonly node: CodeNode;
  readonly unit: Unit;
}

/** A class, a struct, an interface, or a record written out in place. */
export interface Owner {
  readonly kind: "owner";
  name: string;
  readonly unit: Unit;
  readonly line: number;
  readonly declared?: ClassNode;
  readonly fields: Map<string, Variable>;
  readonly methods: Map<string, CodeRoutine>;
  readonly bases: Owner[];
  readonly heirs: Owner[];
  readonly creations: CodeSite[];
  /** The variables that hold one, or a collection of them. */
  readonly keepers: VariablePath[];
  /** One is written to storage whole, or filled from it. */
  isStored?: boolean;
  isLoaded?: boolean;
}

export interface CodeRoutine {
  readonly kind: "routine";
  name: string;
  readonly unit: Unit;
  /** Absent for the top level of a file. */
  readonly func?: FunctionNode;
  readonly owner?: Owner;
  readonly parent?: CodeRoutine;
  /** For a callback that runs as part of the function around it, that function. */
  host?: CodeRoutine;
  self?: Variable;
  readonly parameters: Variable[];
  result?: Variable;
  readonly calls: Edge[];
  readonly callers: Edge[];
  readonly stores: Store[];
}

export interface Variable {
  readonly kind: "variable";
  readonly name: string;
  /** `storage` stands for what one call writes to storage, or reads from it. */
  readonly role: "module" | "field" | "local" | "parameter" | "result" | "storage";
  readonly unit: Unit;
  readonly line: number;
  readonly owner?: Owner;
  readonly routine?: CodeRoutine;
  readonly isStatic?: boolean;
  declaredType?: TypeName;
  /** What is assigned to it. */
  values?: Expression[];
  /** For a loop's or a callback's variable, what it goes through. */
  iterates?: Expression & { readonly gives: "keys" | "items" };
  accesses?: VariableAccess[];
  /** Other variables that refer to it, or to an entry of it. */
  holders?: VariablePath[];
  /** The variables that it refers to. */
  sources?: VariablePath[];
  /** Where its value goes, and where it comes from. */
  feeds?: Variable[];
  fedBy?: Variable[];
  store?: Store;
}

export type Declared = Variable | CodeRoutine | Owner;

export interface Type {
  readonly name: string;
  readonly shape?: Shape;
  readonly owner?: Owner;
  readonly args: readonly Type[];
  /** It comes from outside the code that was read. */
  readonly isForeign?: boolean;
}

/** A variable, or at a greater depth an entry of it, an entry of that, and so on. */
export interface VariablePath {
  readonly variable: Variable;
  readonly depth: number;
  /** The key of the outermost entry. */
  readonly key?: Expression;
  /** It was matched by its name, alone or with others of that name. */
  readonly guess?: "only" | "among";
  /** For a parameter, the call that gave it this. */
  readonly via?: { readonly call: CallNode; readonly site: CodeSite };
}

/** What is known of an expression without running it. */
export interface StaticValue {
  readonly type?: Type;
  /** The variables, or entries of them, that it may be. */
  readonly places: readonly VariablePath[];
  readonly routines?: readonly CodeRoutine[];
  /** The routines were matched by name alone. */
  readonly isGuess?: boolean;
  /** It is the class itself. */
  readonly owner?: Owner;
  readonly module?: readonly Unit[];
}

/** What a statement stands inside of. A branch that left the function counts for all that follows it. */
export type Enclosure = { readonly outer?: Enclosure } & (
  | { readonly kind: "branch"; readonly node: BranchNode; readonly side: "yes" | "no"; readonly isPast?: boolean }
  | {
      readonly kind: "loop";
      readonly over: readonly VariablePath[];
      readonly test?: CodeNode;
      readonly endless: boolean;
      readonly line: number;
    }
  | { readonly kind: "callback" }
  | { readonly kind: "attempt"; readonly node: AttemptNode; readonly part: "body" | "rescue" | "always" }
);

export interface CodeSite {
  readonly routine: CodeRoutine;
  readonly line: number;
  readonly frame?: Enclosure;
}

/**
 * `grow` adds a key or an item, and `count` adds to a number, from which `discount` takes. `drop` removes a key, and `trim` whatever is next or
 * unwanted. `reset` empties it, and `replace` assigns something else.
 */
export type Deed = "grow" | "count" | "discount" | "drop" | "trim" | "reset" | "replace" | "read" | "each" | "size";

export interface VariableAccess extends Omit<VariablePath, "variable" | "via"> {
  readonly does: Deed;
  readonly site: CodeSite;
  /** What is put in. */
  readonly value?: CodeNode;
  /** The key inside the entry, at a depth above 0. */
  readonly innerKey?: Expression;
  /** It assigns the variable itself, and so means nothing for what that referred to. */
  readonly rebinds?: boolean;
}

export interface Edge {
  readonly site: CodeSite;
  readonly callee: CodeRoutine;
  /** Called here, or handed over to be called by a timer, for an event, at shutdown, or by whoever gets the value. */
  readonly how: "call" | "timer" | "event" | "shutdown" | "value";
  readonly call?: CallNode;
  readonly isGuess?: boolean;
}

/** A call that writes to something that outlives the process, or reads from it. */
export interface Store {
  readonly site: CodeSite;
  readonly call: CallNode;
  readonly place: "database" | "file" | "redis" | "service" | "storage";
  readonly writes: boolean;
  /** The path, key or host, where it is known. */
  readonly name?: string;
}

export interface CodeProgram {
  readonly units: readonly Unit[];
  readonly owners: Owner[];
  readonly routines: CodeRoutine[];
  /** Those of modules, objects and functions, without parameters. */
  readonly variables: Variable[];
}

export function framesOf({ frame }: CodeSite): Enclosure[] {
  const frames: Enclosure[] = [];
  for (let each = frame; each; each = each.outer) frames.push(each);
  return frames;
}

export function hostOf(routine: CodeRoutine): CodeRoutine {
  return routine.host ?? routine;
}

/** The function itself, or for one with no name the nearest around it that has one. */
export function namedAround(routine: CodeRoutine): CodeRoutine {
  return routine.name || !routine.parent?.func ? routine : namedAround(routine.parent);
}

/** `Store.flush`. A function with no name goes by the one around it. */
export function titleOf(routine: CodeRoutine): string {
  if (!routine.func) return "the top level";
  if (!routine.name) return routine.parent?.func ? titleOf(routine.parent) : "a callback";
  return routine.owner?.declared ? `${routine.owner.name}.${routine.name}` : routine.name;
}

/** The nearest of an owner and its bases that gives an answer. */
export function inherited<Found>(owner: Owner, pick: (each: Owner) => Found | undefined): Found | undefined {
  const family = new Set([owner]);
  for (const each of family) {
    const found = pick(each);
    if (found) return found;
    for (const base of each.bases) family.add(base);
  }
  return undefined;
}
