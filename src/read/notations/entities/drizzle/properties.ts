import { kindOfType } from "../../../../sql/parse/types.js";
import type { Passage } from "../../../markdown/document.js";
import { type BuilderCall, callsOf, membersOf, propertyOf, stringIn } from "./code.js";

/** The code that a name stands for, such as what a `const` of the schema is set to. */
export type Lookup = (name: string) => Passage | undefined;

/** A column's definition, with the shared definitions that it names written out. */
export interface Property {
  readonly key: string;
  readonly name: string;
  readonly line: Passage;
  readonly calls: readonly BuilderCall[];
}

const DEEPEST_SHARING = 4;

const OTHER_TYPES =
  /^(?:jsonb?|mysqlEnum|\w*blob|bytea|(?:var)?binary|\w*vec(?:tor)?|geometry|point|line|interval|inet|cidr|macaddr8?|year|doublePrecision)$/;

/** Undefined where it starts with a helper that is defined elsewhere, which may bring a key of its own. */
function sharedCalls(value: Passage, constant: Lookup, depth = 0): BuilderCall[] | undefined {
  const calls = callsOf(value);
  const [head = "", bare] = /^([\w$]+)\s*(?=\.|$)/.exec(value.text) ?? [];
  const isShared = bare !== undefined && constant(bare) !== undefined;
  const [first, ...rest] = isShared
    ? [{ name: bare, args: [] }, ...(callsOf(value.slice(head.length)) ?? [])]
    : (calls ?? []);
  if (!first) return undefined;
  const shared = constant(first.name);
  if (!shared)
    return kindOfType(first.name) !== "unknown" || OTHER_TYPES.test(first.name) || /Enum$/.test(first.name)
      ? calls
      : undefined;
  const custom = /^customType\b[\s\S]{0,1000}?dataType\W{0,20}(?:return\s+)?["'`]([^"'`$]+)["'`]/.exec(
    shared.text,
  )?.[1];
  if (custom) return [{ ...first, name: custom }, ...rest];
  if (/^(?:pgEnum|\w+\.enum|customType)\b/.test(shared.text)) return calls;
  const body = shared.slice(/^\([^()]*\)\s*=>\s*(?:\{\s*return\s+)?/.exec(shared.text)?.[0].length ?? 0);
  const [builder, ...marks] = (depth < DEEPEST_SHARING && sharedCalls(body, constant, depth + 1)) || [];
  // A helper mostly passes the column's name on.
  const [name] = first.args;
  const args = name && stringIn(name) !== undefined ? [name, ...(builder?.args.slice(1) ?? [])] : builder?.args;
  return builder && [{ name: builder.name, args: args ?? [] }, ...marks, ...rest];
}

/** A member that is not understood comes back as its text. */
export function propertiesOf(object: Passage | undefined, constant: Lookup, depth = 0): (Property | Passage)[] {
  return (membersOf(object) ?? []).flatMap((line): (Property | Passage)[] => {
    const spread = /^\.\.\.([\w$]+)(?:\(\))?$/.exec(line.text)?.[1];
    const shared = spread === undefined || depth >= DEEPEST_SHARING ? undefined : constant(spread);
    if (membersOf(shared)) return propertiesOf(shared, constant, depth + 1);
    const { key, value } = propertyOf(line) ?? { key: line.text, value: line };
    const calls = value !== line || constant(key) ? sharedCalls(value, constant) : undefined;
    return calls?.[0] ? [{ key, name: stringIn(calls[0].args[0]) ?? key, line, calls }] : [line];
  });
}
