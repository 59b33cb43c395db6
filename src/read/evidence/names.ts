import type { Design } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { NameIndex, nameKey } from "../names.js";

const indexes = new WeakMap<Design, NameIndex<Entity>>();

/** The design's table that evidence means by `orders`, `Orders` or `order`. */
export function tableNamed(design: Design, name: string): Entity | undefined {
  if (!/\p{L}/u.test(name)) return undefined;
  const index = indexes.get(design) ?? NameIndex.of(design.entities, nameKey);
  indexes.set(design, index);
  return index.get(name);
}
