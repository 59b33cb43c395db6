/** What every language's reader gives: a file's declarations and statements, in one small vocabulary. */

/** `map`, `set` and `list` stand for each language's own. A collection's last argument is the type of its values. */
export interface TypeName {
  readonly name: string;
  /** The package or module that qualifies it. */
  readonly from?: string;
  readonly args: readonly TypeName[];
  readonly isPointer?: boolean;
}

export interface Name {
  readonly kind: "name";
  readonly name: string;
  readonly line: number;
}

export interface Member {
  readonly kind: "member";
  readonly of: Node;
  readonly name: string;
  readonly line: number;
}

/** Without a key, it is a slice. */
export interface Index {
  readonly kind: "index";
  readonly of: Node;
  readonly key?: Node;
  readonly line: number;
}

/** A named argument, or a part of a literal. A spread has the name `...`. */
export interface Entry {
  readonly name?: string;
  readonly key?: Node;
  readonly value: Node;
  readonly line: number;
}

export interface Call {
  readonly kind: "call";
  readonly callee: Node;
  readonly args: readonly Node[];
  readonly named: readonly Entry[];
  /** The type that it makes, where the syntax says so. */
  readonly makes?: TypeName;
  readonly isAwaited?: boolean;
  readonly line: number;
}

/** A literal collection, record or struct. */
export interface Make {
  readonly kind: "make";
  readonly type: TypeName;
  readonly entries: readonly Entry[];
  readonly line: number;
}

export interface Literal {
  readonly kind: "literal";
  readonly type: "text" | "number" | "nothing" | "other";
  readonly value: string;
  readonly line: number;
}

/**
 * Besides arithmetic and comparisons: `size`, `in`, `not`, `and`, `either` (any of its parts may be its value),
 * `append` (its first part, and more), `text` (a string built from parts), `spawn` and `other`.
 */
export interface Operation {
  readonly kind: "operation";
  readonly operator: string;
  readonly parts: readonly Node[];
}

export interface Cast {
  readonly kind: "cast";
  readonly value: Node;
  readonly type: TypeName;
}

export interface Assign {
  readonly kind: "assign";
  readonly target: Node;
  readonly value?: Node;
  /** `=`, `+=` and so on. */
  readonly operator: string;
  readonly declares?: boolean;
  readonly type?: TypeName;
  /** It writes through a pointer, and so changes what the target refers to. */
  readonly through?: boolean;
  readonly line: number;
}

export interface Remove {
  readonly kind: "remove";
  readonly target: Node;
  readonly line: number;
}

export interface Branch {
  readonly kind: "branch";
  readonly test: Node;
  readonly yes: readonly Node[];
  readonly no: readonly Node[];
  readonly line: number;
}

export interface Loop {
  readonly kind: "loop";
  readonly over?: Node;
  readonly keys: readonly Name[];
  readonly items: readonly Name[];
  readonly test?: Node;
  /** It waits for the next thing to happen, for as long as the program runs. */
  readonly endless: boolean;
  readonly body: readonly Node[];
  readonly line: number;
}

export interface Attempt {
  readonly kind: "attempt";
  readonly body: readonly Node[];
  readonly rescue?: readonly Node[];
  readonly always: readonly Node[];
  readonly line: number;
}

export interface Exit {
  readonly kind: "exit";
  readonly how: "return" | "throw" | "skip";
  readonly values: readonly Node[];
  readonly line: number;
}

/** Statements with a scope of their own. */
export interface Block {
  readonly kind: "block";
  readonly body: readonly Node[];
}

export interface Parameter {
  readonly name: string;
  readonly type?: TypeName;
  readonly line: number;
}

export interface Func {
  readonly kind: "function";
  readonly name?: string;
  /** It is a statement, which declares its name. */
  readonly declares?: boolean;
  /** What its body calls the object, and the type that it is declared on if it stands outside that. */
  readonly self?: { readonly name: string; readonly type?: string };
  readonly isConstructor?: boolean;
  readonly isPrivate?: boolean;
  readonly parameters: readonly Parameter[];
  readonly result?: TypeName;
  readonly decorators: readonly Node[];
  /** Names that it assigns, and that belong to an outer scope. */
  readonly outer?: readonly string[];
  readonly body: readonly Node[];
  readonly line: number;
}

export interface Field {
  readonly name: string;
  readonly type?: TypeName;
  readonly value?: Node;
  readonly isStatic?: boolean;
  /** Its tags or decorators, as written. */
  readonly tags?: string;
  readonly line: number;
}

export interface Class {
  readonly kind: "class";
  readonly name: string;
  /** It only describes objects that are made elsewhere. */
  readonly isInterface?: boolean;
  /** The type that it is another name for. */
  readonly underlying?: TypeName;
  readonly bases: readonly TypeName[];
  readonly fields: readonly Field[];
  readonly methods: readonly Func[];
  readonly decorators: readonly Node[];
  readonly line: number;
}

/** Without `name` it binds the whole module; with `as` set to `*` it takes over all its names. */
export interface Import {
  readonly kind: "import";
  readonly from: string;
  readonly name?: string;
  readonly as: string;
}

export type Node =
  | Name
  | Member
  | Index
  | Call
  | Make
  | Literal
  | Operation
  | Cast
  | Assign
  | Remove
  | Branch
  | Loop
  | Attempt
  | Exit
  | Block
  | Func
  | Class
  | Import;
