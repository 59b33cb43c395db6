import type { Tree } from "web-tree-sitter";

/** Unnamed tokens that change what their parent means. All other punctuation is dropped. */
const TELLING = new Set(["static", "default", "*", "private", ":="]);

/** Half of all nodes are of these, and asking for their children would cost a call each. */
const LEAVES = new Set(["identifier", "property_identifier", "field_identifier", "type_identifier", "string_fragment"]);

/** A node of a syntax tree, copied out of WebAssembly, where each look at one costs a call. */
export class Syntax {
  readonly children: Syntax[] = [];

  constructor(
    readonly type: string,
    /** Its role in its parent. */
    readonly role: string | undefined,
    readonly line: number,
    readonly start: number,
    readonly end: number,
    private readonly source: string,
  ) {}

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  field(role: string): Syntax | undefined {
    return this.children.find((child) => child.role === role);
  }

  fields(role: string): Syntax[] {
    return this.children.filter((child) => child.role === role);
  }

  child(type: string): Syntax | undefined {
    return this.children.find((child) => child.type === type);
  }

  all(type: string): Syntax[] {
    return this.children.filter((child) => child.type === type);
  }

  /** The children that have a field name are listed too. */
  get named(): Syntax[] {
    return this.children.filter((child) => !TELLING.has(child.type));
  }
}

export interface Parsed {
  readonly root: Syntax;
  /** The line of the first thing that the grammar does not allow. */
  readonly brokenAt?: number;
}

export function copyTree(tree: Tree, source: string): Parsed {
  const cursor = tree.walk();
  const { types, fields } = tree.language;
  const isBroken = tree.rootNode.hasError;
  const isNamed: boolean[] = [];
  const root = new Syntax(cursor.nodeType, undefined, 1, 0, source.length, source);
  const parents = [root];
  let [line, lineEnd] = [1, source.indexOf("\n")];
  let brokenAt: number | undefined;

  const copy = (): Syntax | undefined => {
    const id = cursor.nodeTypeId;
    const type = types[id] ?? "ERROR";
    isNamed[id] ??= cursor.nodeIsNamed;
    const role = fields[cursor.currentFieldId] ?? undefined;
    if (isBroken && (type === "ERROR" || cursor.nodeIsMissing)) brokenAt ??= cursor.startPosition.row + 1;
    if (type === "comment" || !(isNamed[id] || role?.startsWith("operator") || TELLING.has(type))) return undefined;
    const start = cursor.startIndex;
    for (; lineEnd >= 0 && lineEnd < start; line++) lineEnd = source.indexOf("\n", lineEnd + 1);
    return new Syntax(type, role, line, start, cursor.endIndex, source);
  };

  for (let more = cursor.gotoFirstChild(); more; ) {
    const node = copy();
    if (node) parents.at(-1)?.children.push(node);
    if (node && !LEAVES.has(node.type) && cursor.gotoFirstChild()) {
      parents.push(node);
      continue;
    }
    while (more && !cursor.gotoNextSibling()) {
      parents.pop();
      more = cursor.gotoParent() && parents.length > 0;
    }
  }
  cursor.delete();
  return { root, brokenAt: isBroken ? (brokenAt ?? 1) : undefined };
}
