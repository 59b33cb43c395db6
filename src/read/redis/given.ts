import type { Entry } from "../../model/design.js";
import { wordAsValue } from "../../model/redis/arguments.js";
import { covers, HOLE, hasMembers, holesIn, type KeyFamily, resourcesOfFamily } from "../../model/redis/keys.js";
import type { Value } from "../../model/sql.js";

/** A scenario's keys of Redis: what fills each hole, and under that the value, the fields, the members or the elements. */

function flattened(type: KeyFamily["type"], data: unknown, key: readonly Value[]): Entry[] {
  if (Array.isArray(data))
    return data.map((item, at) =>
      type === "list" ? { key: [...key, at], value: item } : { key: [...key, item], value: true },
    );
  if (typeof data !== "object" || data === null) return [{ key, value: data as Value }];
  return Object.entries(data).flatMap(([parts, inner]) =>
    flattened(type, inner, [...key, ...parts.split(/\s*,\s*/).map(wordAsValue)]),
  );
}

/** A key as Redis writes it, `stock:7`, taken apart into its family and what fills the holes. */
export function wholeKey(
  families: readonly KeyFamily[],
  text: string,
  data: unknown,
): { name: string; data: Record<string, unknown> } | undefined {
  const segments = text.split(":");
  const family = families.find(({ shape }) => shape.includes(HOLE) && covers(shape, segments));
  const parts = segments.filter((_, at) => family?.shape[at] === HOLE);
  return family && { name: family.name, data: { [parts.join(", ")]: data } };
}

const FORMS = {
  string: "VALUE",
  hash: "{FIELD: VALUE}",
  set: "[MEMBER]",
  "sorted set": "{MEMBER: SCORE}",
  list: "[ELEMENT]",
};

export function formOfGiven(family: KeyFamily): string {
  return `${"{KEY: ".repeat(holesIn(family))}${FORMS[family.type]}${"}".repeat(holesIn(family))}`;
}

/** The entries with their resources. `name` is the family's, or that of one field. Undefined for data of another shape. */
export function givenEntries(
  family: KeyFamily,
  name: string,
  data: unknown,
): { resource: string; entry: Entry }[] | undefined {
  const resources = resourcesOfFamily(family);
  const holes = holesIn(family);
  const found = flattened(family.type, data, []).map(({ key, value }) => {
    const isScored = family.type !== "sorted set" || typeof value === "number";
    if (!isScored || [...key, value].some((part) => typeof part === "object" && part !== null)) return undefined;
    if (key.length === holes + Number(hasMembers(family)) && resources.includes(name))
      return { resource: name, entry: { key, value } };
    const resource = key.length === holes + 1 ? resources[family.fields?.indexOf(String(key.at(-1))) ?? -1] : undefined;
    return resource === undefined ? undefined : { resource, entry: { key: key.slice(0, -1), value } };
  });
  return found.every((one) => one !== undefined) ? found : undefined;
}
