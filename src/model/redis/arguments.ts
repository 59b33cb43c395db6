import { memoised } from "../collections.js";
import type { Expr } from "../sql.js";
import { type RedisCommand, specOf } from "./commands.js";

/** Which argument of a command is what, by its usage. */
interface ArgumentRoles {
  /** For each argument: its name in the usage, or its own word where it is an option. */
  readonly names: readonly string[];
  /** How the arguments miss the usage, if they do. */
  readonly fault?: { readonly at: number; readonly message: string };
}

const KEY_ROLES = ["key", "source", "destination"];
const USAGE_PART = /(?:\[[A-Z][^\]]*\] ?)+|\[\w+\]|\([^)]*\)\.\.\.|\S+/g;

export function isKeyRole(role: string | undefined): boolean {
  return KEY_ROLES.includes(role ?? "");
}

/** A plain word in upper case, as options are compared. */
export function wordOf(arg: Expr | undefined): string | undefined {
  return arg?.kind === "literal" && typeof arg.value === "string" ? arg.value.toUpperCase() : undefined;
}

/** Takes options in any order. Gives the one that clashes with an earlier one. */
function takeOptions(part: string, args: readonly Expr[], names: string[]): ArgumentRoles["fault"] {
  const groups = part.match(/(?<=\[)[^\]]*/g)?.map((group) => group.split("|").map((form) => form.split(" "))) ?? [];
  for (;;) {
    const word = wordOf(args[names.length]);
    const group = groups.find((forms) => forms.some(([first]) => first === word));
    if (!group) return undefined;
    const [earlier] = group.find(([first]) => names.includes(first ?? "")) ?? [];
    if (earlier) return { at: names.length, message: `${word} cannot stand beside ${earlier}` };
    names.push(...(group.find(([first]) => first === word) ?? []));
  }
}

export const rolesIn = memoised((command: RedisCommand): ArgumentRoles => {
  const { name, args } = command;
  const parts = specOf(command).usage.match(USAGE_PART) ?? [];
  const names: string[] = [];
  for (const [at, part] of parts.entries()) {
    if (part.startsWith("(")) {
      do names.push(...part.slice(1, -4).split(" "));
      while (names.length < args.length - (parts.length - at - 1));
    } else if (/^\[[A-Z]/.test(part)) {
      const fault = takeOptions(part, args, names);
      if (fault) return { names, fault };
    } else if (!part.startsWith("[")) names.push(part);
    else if (names.length < args.length) names.push(part.slice(1, -1));
  }
  if (names.length === args.length) return { names };
  const message =
    names.length > args.length ? `${name} lacks its ${names[args.length]}` : `${name} takes no such argument`;
  return { names, fault: { at: Math.min(names.length, args.length), message } };
});

/** The arguments that have one of these roles, in their order. */
export function argumentsAs(command: RedisCommand, ...roles: readonly string[]): Expr[] {
  const { names } = rolesIn(command);
  return command.args.filter((_, at) => roles.includes(names[at] ?? ""));
}

export function keysOf(command: RedisCommand): Expr[] {
  return argumentsAs(command, ...KEY_ROLES);
}

export function hasOption(command: RedisCommand, option: string): boolean {
  return rolesIn(command).names.includes(option);
}

/** The text and the `{names}` that an argument is made of. */
export function piecesOf(arg: Expr): readonly Expr[] {
  return arg.kind === "call" && arg.name === "concat" ? arg.args : [arg];
}

/** Text that spells a number exactly is that number, as it is in a scenario's keys. */
export function wordAsValue(text: string): string | number {
  return /^-?\d/.test(text) && String(Number(text)) === text ? Number(text) : text;
}

/** The inverse of `piecesOf`. */
export function argumentOf(pieces: readonly Expr[]): Expr {
  const joined: Expr[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if (piece.kind !== "literal" || last?.kind !== "literal") joined.push(piece);
    else joined[joined.length - 1] = { kind: "literal", value: `${last.value}${piece.value}` };
  }
  const kept = joined.filter((piece) => piece.kind !== "literal" || piece.value !== "");
  const [only = { kind: "literal", value: "" }] = kept;
  if (kept.length > 1) return { kind: "call", name: "concat", args: kept };
  return only.kind === "literal" && typeof only.value === "string" ? { ...only, value: wordAsValue(only.value) } : only;
}
