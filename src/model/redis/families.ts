import { groupBy, memoised, unique } from "../collections.js";
import type { Resource } from "../design.js";
import type { Expr } from "../sql.js";
import { argumentsAs, keysOf } from "./arguments.js";
import { type RedisCommand, type RedisType, specOf } from "./commands.js";
import { covers, HOLE, type KeyFamily, shapeOf, wordsOfShape } from "./keys.js";

/** Sorts the keys that a design's commands name into families. */

interface Draft {
  shape: readonly string[];
  type?: RedisType;
  /** Undefined for a field that is not spelled out. */
  readonly fields: (string | undefined)[];
}

function draftsOf(commands: readonly RedisCommand[]): Draft[] {
  const drafts = new Map<string, Draft>();
  const draftOf = (key: Expr): Draft => {
    const shape = shapeOf(key);
    const draft = drafts.get(shape.join(":")) ?? { shape, fields: [] };
    drafts.set(shape.join(":"), draft);
    return draft;
  };
  for (const command of commands) {
    const fields = argumentsAs(command, "field").map((one) => (one.kind === "literal" ? String(one.value) : undefined));
    for (const draft of keysOf(command).map(draftOf)) {
      draft.type ??= specOf(command).type;
      draft.fields.push(...fields);
    }
  }
  for (const command of commands.filter(({ name }) => name.startsWith("RENAME"))) {
    const both = keysOf(command).map(draftOf);
    for (const draft of both) {
      draft.type ??= both.find(({ type }) => type)?.type;
      draft.fields.push(undefined);
    }
  }
  return [...drafts.values()];
}

/** `stock:{sku}` and `stock:1` can be one key. `job:{id}` and `job:waiting` cannot, where they hold different types. */
function mayMeet(a: Draft, b: Draft): boolean {
  const fits = a.shape.every((segment, at) => [segment, HOLE].includes(b.shape[at] ?? "") || segment === HOLE);
  const isAlike = a.shape.length === b.shape.length && wordsOfShape(a.shape)[0] === wordsOfShape(b.shape)[0];
  return isAlike && fits && (!a.type || !b.type || a.type === b.type);
}

function joined(drafts: readonly Draft[]): Draft[] {
  const families: Draft[] = [];
  for (const draft of drafts) {
    for (let at = families.findIndex((other) => mayMeet(draft, other)); at >= 0; ) {
      const [other] = families.splice(at, 1);
      draft.shape = draft.shape.map((segment, index) => (segment === other?.shape[index] ? segment : HOLE));
      draft.type ??= other?.type;
      draft.fields.unshift(...(other?.fields ?? []));
      at = families.findIndex((next) => mayMeet(draft, next));
    }
    families.push(draft);
  }
  return families;
}

/** A family is named by its first word. Where others share that, by all its words, and failing that by its holes too. */
export function familiesOf(
  commands: readonly RedisCommand[],
  aliasOf?: (family: KeyFamily) => string | undefined,
): KeyFamily[] {
  const drafts = joined(draftsOf(commands));
  const namers = [
    ({ shape }: Draft): string => wordsOfShape(shape)[0] ?? "",
    ({ shape }: Draft): string => wordsOfShape(shape).join(":"),
    ({ shape }: Draft): string => shape.join(":").replaceAll(HOLE, "key"),
  ].map((nameOf) => ({ nameOf, groups: groupBy(drafts, nameOf) }));
  return drafts.map((draft) => {
    const { shape, type = "string", fields } = draft;
    const namer = namers.find(({ nameOf, groups }) => groups.get(nameOf(draft))?.length === 1);
    const name = namer?.nameOf(draft) ?? shape.join(":");
    const isSpelledOut = type === "hash" && fields.length > 0 && fields.every((field) => field !== undefined);
    const family = { name, shape, type, ...(isSpelledOut && { fields: unique(fields) }) };
    return { ...family, name: aliasOf?.(family) ?? name };
  });
}

/** The closest of those that the key belongs to. */
export function familyOfKey(families: readonly KeyFamily[], key: Expr): KeyFamily | undefined {
  const shape = shapeOf(key);
  const [word] = wordsOfShape(shape);
  const holes = (family: KeyFamily): number => family.shape.filter((segment) => segment === HOLE).length;
  return families
    .filter((family) => covers(family.shape, shape) && wordsOfShape(family.shape)[0] === word)
    .sort((a, b) => holes(a) - holes(b))[0];
}

export const familiesIn = memoised((resources: readonly Resource[]): KeyFamily[] =>
  unique(resources.flatMap(({ redis }) => redis ?? [])),
);
