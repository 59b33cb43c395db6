import type { Expr } from "../sql.js";
import { argumentOf, piecesOf } from "./arguments.js";
import type { RedisType } from "./commands.js";

/** Stands in a shape for what a request puts there. */
export const HOLE = "{}";

/**
 * The keys of one pattern, and the resources that hold them. An entry's key is what fills the holes and then, in a
 * collection, the member, the field or the place in the list.
 */
export interface KeyFamily {
  readonly name: string;
  /** What stands between the colons: `["cart", "{}"]`. */
  readonly shape: readonly string[];
  readonly type: RedisType;
  /** Of a hash whose fields are all spelled out. Each is then a resource of its own, as a column is a place of its own. */
  readonly fields?: readonly string[];
}

export function resourcesOfFamily({ name, fields }: KeyFamily): string[] {
  return fields && fields.length > 1 ? fields.map((field) => `${name}.${field}`) : [name];
}

/** Whether an entry's key ends in a member, a field or a place in a list. */
export function hasMembers({ type, fields }: KeyFamily): boolean {
  return type !== "string" && !fields;
}

/** The pieces between a key's colons. */
function segmentsOf(key: Expr): Expr[][] {
  const segments: Expr[][] = [[]];
  for (const piece of piecesOf(key)) {
    const texts = piece.kind === "literal" ? String(piece.value).split(":") : undefined;
    const [first = piece, ...rest] = texts?.map((value): Expr => ({ kind: "literal", value })) ?? [];
    segments.at(-1)?.push(first);
    segments.push(...rest.map((text) => [text]));
  }
  return segments;
}

export function shapeOf(key: Expr): string[] {
  return segmentsOf(key).map((pieces) => pieces.map((one) => (one.kind === "literal" ? one.value : HOLE)).join(""));
}

/** The words of a shape, without its holes. The first names it. */
export function wordsOfShape(shape: readonly string[]): string[] {
  return shape.map((segment) => segment.replaceAll(HOLE, "").replace(/^[-_./]+|[-_./]+$/g, "")).filter(Boolean);
}

/** Whether every key of the second shape is one of the first. */
export function covers(general: readonly string[], shape: readonly string[]): boolean {
  return general.length === shape.length && general.every((segment, at) => segment === HOLE || segment === shape[at]);
}

/** What a key puts into its family's holes. */
export function partsOfKey({ shape }: KeyFamily, key: Expr): Expr[] {
  return segmentsOf(key).flatMap((pieces, at) =>
    shape[at] === HOLE ? [argumentOf(pieces)] : pieces.filter(({ kind }) => kind !== "literal"),
  );
}

export function holesIn({ shape }: KeyFamily): number {
  return shape.join(":").split(HOLE).length - 1;
}

/** The key that has these in its holes. */
export function keyWith({ shape }: KeyFamily, parts: readonly Expr[]): Expr {
  const texts = shape.join(":").split(HOLE);
  return argumentOf(
    texts.flatMap((value, at): Expr[] => [
      { kind: "literal", value },
      ...(at < texts.length - 1 ? parts.slice(at, at + 1) : []),
    ]),
  );
}
