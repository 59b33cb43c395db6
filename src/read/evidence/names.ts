import { memoised } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { NameIndex, nameKey } from "../names.js";

const tablesOf = memoised((design: Design): NameIndex<Entity> => NameIndex.of(design.entities, nameKey));

/** The design's table that evidence means by `orders`, `Orders` or `order`. */
export function tableNamed(design: Design, name: string): Entity | undefined {
  if (!/\p{L}/u.test(name)) return undefined;
  return tablesOf(design).get(name);
}
