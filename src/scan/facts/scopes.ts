import type { CodeNode, MakeNode } from "../code.js";
import { isMemberOf, partsOf, spelled } from "../nodes.js";
import type { CodeRoutine, Declared, Unit } from "./program.js";

export interface NameScope {
  readonly names: Map<string, Declared>;
  readonly outer?: NameScope;
  readonly routine: CodeRoutine;
}

export function find(scope: NameScope | undefined, name: string): Declared | undefined {
  for (let each = scope; each; each = each.outer) {
    const found = each.names.get(name);
    if (found) return found;
  }
  return undefined;
}

/** The object of the nearest method. */
export function selfIn(scope: NameScope | undefined): Declared | undefined {
  return scope && (scope.routine.self ?? selfIn(scope.outer));
}

/** A record is an object of its own where it may hold state or behaviour. */
export function isObject({ type, entries }: MakeNode): boolean {
  const mayHold = ({ kind }: CodeNode): boolean => kind !== "literal" && kind !== "operation" && kind !== "member";
  const isZero = (node: CodeNode): boolean => node.kind === "literal" && node.value === "0";
  return (
    type.name === "record" &&
    entries.some(({ name, value }) => name && name !== "..." && (mayHold(value) || isZero(value)))
  );
}

/** The name of an object that lasts as the process does, and takes whatever is put on it: `app.state`, `globalThis`. */
export function bagOf(node: CodeNode | undefined, unit: Unit, steps = 2): string | undefined {
  if (node?.kind === "cast") return bagOf(node.value, unit, steps);
  if (isMemberOf(node, /^(app|application)$/, /^(state|locals)$/)) return spelled(node);
  if (node?.kind !== "name") return undefined;
  const named = unit.symbols.get(node);
  if (!named) return node.name === "globalThis" || node.name === "global" ? node.name : undefined;
  return named.kind === "variable" && steps > 0 ? bagOf(named.values?.[0]?.node, unit, steps - 1) : undefined;
}

/** Files of one package may declare a name once for each platform. The smaller is the one that does nothing. */
export function isStubOf(one: Declared | undefined, other: Declared | undefined): boolean {
  const sizeOf = (each: Declared): number => {
    if (each.kind === "owner") return each.declared?.fields.length ?? 0;
    return each.kind === "routine" ? (each.func?.body.length ?? 0) : 0;
  };
  return !!one && !!other && one.kind === other.kind && one.unit !== other.unit && sizeOf(one) < sizeOf(other);
}

export function returnedBy(body: readonly CodeNode[]): CodeNode[] {
  return body.flatMap((node) => {
    if (node.kind === "exit") return node.how === "return" ? node.values.slice(0, 1) : [];
    return ["branch", "loop", "attempt", "block"].includes(node.kind) ? returnedBy(partsOf(node)) : [];
  });
}
