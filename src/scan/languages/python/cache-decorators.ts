/** `@cache` keeps each result for ever, so it is read as the dictionary that it stands for. */
import type { CodeNode, FieldNode, FunctionNode } from "../../code.js";
import { lastName, NONE, nameAt, operation, typeNamed, UNKNOWN } from "../../nodes.js";

function keepsAll(decorator: CodeNode): boolean {
  if (decorator.kind === "name") return decorator.name === "cache";
  if (decorator.kind === "member") return decorator.name === "cache" && lastName(decorator.of) === "functools";
  if (decorator.kind !== "call" || !/^a?lru_cache$/.test(lastName(decorator))) return false;
  const size = decorator.args[0] ?? decorator.named.find(({ name }) => name === "maxsize")?.value;
  return size?.kind === "literal" && size.type === "nothing";
}

export function memoOf({ name, decorators, parameters, line }: FunctionNode): FieldNode | undefined {
  if (!parameters.length || !decorators.some(keepsAll)) return undefined;
  const value: CodeNode = { kind: "make", type: typeNamed("memo"), entries: NONE, line };
  return { name: `${name}.cache`, value, isStatic: true, line };
}

/** The function, with a first statement that fills its dictionary. */
export function withMemo(func: FunctionNode): FunctionNode {
  const memo = memoOf(func);
  if (!memo) return func;
  const { self, parameters, line } = func;
  const of: CodeNode = self
    ? { kind: "member", of: nameAt(self.name, line), name: memo.name, line }
    : nameAt(memo.name, line);
  const key = operation(
    "tuple",
    parameters.map(({ name }) => nameAt(name, line)),
  );
  const fill: CodeNode = {
    kind: "assign",
    target: { kind: "index", of, key, line },
    value: UNKNOWN,
    operator: "=",
    line,
  };
  return { ...func, body: [fill, ...func.body] };
}
