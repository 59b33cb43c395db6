/** What every language's reader gives: a file's declarations and statements, in one small vocabulary. */

/** `map`, `set` and `list` stand for each language's own. A collection's last argument is the type of its values. */
export interface TypeName {
  readonly name: string;
  /** The package or module that qualifies it. */
  readonly from?: string;
  readonly args: readonly TypeName[];
  readonly isPointer?: boolean;
}

export interface NameNode {
  readonly kind: "name";
  readonly name: string;
  readonly line: number;
}

export interface MemberNode {
  readonly kind: "member";
  readonly of: CodeNode;
  readonly name: string;
  readonly line: number;
}

/** Without a key, it is a slice. */
export interface IndexNode {
  readonly kind: "index";
  readonly of: CodeNode;
  readonly key?: CodeNode;
  readonly line: number;
}

/** A named argument, or a part of a literal. A spread has the name `...`. */
export interface EntryNode {
  readonly name?: string;
  readonly key?: CodeNode;
  readonly value: CodeNode;
  readonly line: number;
}

export interface CallNode {
  readonly kind: "call";
  readonly callee: CodeNode;
  readonly args: readonly CodeNode[];
  readonly named: readonly EntryNode[];
  /** The type that it makes, where the syntax says so. */
  readonly makes?: TypeName;
  readonly isAwaited?: boolean;
  readonly line: number;
}

/** A literal collection, record or struct. */
export interface MakeNode {
  readonly kind: "make";
  readonly type: TypeName;
  readonly entries: readonly EntryNode[];
  readonly line: number;
}

export interface LiteralNode {
  readonly kind: "literal";
  readonly type: "text" | "number" | "nothing" | "other";
  readonly value: string;
  readonly line: number;
}

/**
 * Besides arithmetic and comparisons: `size`, `in`, `not`, `and`, `either` (any of its parts may be its value),
 * `append` (its first part, and more), `text` (a string built from parts), `spawn` and `other`.
 */
export interface OperationNode {
  readonly kind: "operation";
  readonly operator: string;
  readonly parts: readonly CodeNode[];
  /** For an `outcome`, the call that it is a later result of, and its place among those. */
  readonly resultOf?: { readonly call: CallNode; readonly at: number };
}

export interface CastNode {
  readonly kind: "cast";
  readonly value: CodeNode;
  readonly type: TypeName;
}

export interface AssignNode {
  readonly kind: "assign";
  readonly target: CodeNode;
  readonly value?: CodeNode;
  /** `=`, `+=` and so on. */
  readonly operator: string;
  readonly declares?: boolean;
  readonly type?: TypeName;
  /** It writes through a pointer, and so changes what the target refers to. */
  readonly through?: boolean;
  readonly line: number;
}

export interface RemoveNode {
  readonly kind: "remove";
  readonly target: CodeNode;
  readonly line: number;
}

export interface BranchNode {
  readonly kind: "branch";
  readonly test: CodeNode;
  readonly yes: readonly CodeNode[];
  readonly no: readonly CodeNode[];
  readonly line: number;
}

export interface LoopNode {
  readonly kind: "loop";
  readonly over?: CodeNode;
  readonly keys: readonly NameNode[];
  readonly items: readonly NameNode[];
  readonly test?: CodeNode;
  /** It waits for the next thing to happen, for as long as the program runs. */
  readonly endless: boolean;
  readonly body: readonly CodeNode[];
  readonly line: number;
}

export interface AttemptNode {
  readonly kind: "attempt";
  readonly body: readonly CodeNode[];
  readonly rescue?: readonly CodeNode[];
  readonly always: readonly CodeNode[];
  readonly line: number;
}

export interface ExitNode {
  readonly kind: "exit";
  readonly how: "return" | "throw" | "skip";
  readonly values: readonly CodeNode[];
  readonly line: number;
}

/** Statements with a scope of their own. */
export interface BlockNode {
  readonly kind: "block";
  readonly body: readonly CodeNode[];
}

export interface ParameterNode {
  readonly name: string;
  readonly type?: TypeName;
  readonly line: number;
}

export interface FunctionNode {
  readonly kind: "function";
  readonly name?: string;
  /** It is a statement, which declares its name. */
  readonly declares?: boolean;
  /** What its body calls the object, and the type that it is declared on if it stands outside that. */
  readonly self?: { readonly name: string; readonly type?: string };
  readonly isConstructor?: boolean;
  readonly isPrivate?: boolean;
  readonly parameters: readonly ParameterNode[];
  readonly result?: TypeName;
  /** Those after the first, where it has several. */
  readonly laterResults?: readonly TypeName[];
  readonly decorators: readonly CodeNode[];
  /** Names that it assigns, and that belong to an outer scope. */
  readonly outer?: readonly string[];
  readonly body: readonly CodeNode[];
  readonly line: number;
}

export interface FieldNode {
  readonly name: string;
  readonly type?: TypeName;
  readonly value?: CodeNode;
  readonly isStatic?: boolean;
  /** Its tags or decorators, as written. */
  readonly tags?: string;
  readonly line: number;
}

export interface ClassNode {
  readonly kind: "class";
  readonly name: string;
  /** It only describes objects that are made elsewhere. */
  readonly isInterface?: boolean;
  /** Its name is made up, since the code gives it none. */
  readonly isAnonymous?: boolean;
  /** The type that it is another name for. */
  readonly underlying?: TypeName;
  readonly bases: readonly TypeName[];
  readonly fields: readonly FieldNode[];
  /** What describes the class itself, as the `Meta` of a model does. */
  readonly options?: readonly FieldNode[];
  readonly methods: readonly FunctionNode[];
  readonly decorators: readonly CodeNode[];
  readonly line: number;
}

/** Without `name` it binds the whole module; with `as` set to `*` it takes over all its names. */
export interface ImportNode {
  readonly kind: "import";
  readonly from: string;
  readonly name?: string;
  readonly as: string;
}

export type CodeNode =
  | NameNode
  | MemberNode
  | IndexNode
  | CallNode
  | MakeNode
  | LiteralNode
  | OperationNode
  | CastNode
  | AssignNode
  | RemoveNode
  | BranchNode
  | LoopNode
  | AttemptNode
  | ExitNode
  | BlockNode
  | FunctionNode
  | ClassNode
  | ImportNode;
