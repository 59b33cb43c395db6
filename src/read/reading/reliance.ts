/** Which other parts of a reading an operation relies on, judged by the names that they share. */
import { memoised } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import { nameKey } from "../names.js";
import type { Node } from "../yaml/node.js";
import type { ReadingPart } from "./parts.js";

const DECLARATIONS = ["entities", "resources", "queues", "externals"];

/** Every key and value in it. */
function textsIn(node: Node): string[] {
  if (node.kind === "scalar") return [node.text];
  const pairs = node.kind === "mapping" ? [...node.pairs.values()] : [];
  return (node.kind === "list" ? node.items : pairs.flatMap(({ key, value }) => [key, value])).flatMap(textsIn);
}

const wordsIn = memoised((part: ReadingPart): ReadonlySet<string> => {
  const names = textsIn(part.node).flatMap((text) => text.match(/[\p{L}\p{N}_]+(?:[.:/-][\p{L}\p{N}_]+)*/gu) ?? []);
  return new Set(names.flatMap((name) => [name, ...name.split(/[.:/-]/)]).map(nameKey));
});

/** The operation first. It errs towards more, which only shows the author more to confirm. */
export function reliedOn<Part extends ReadingPart>(operation: Part, parts: readonly Part[], design: Design): Part[] {
  const mentions = (part: Part, name: string): boolean => wordsIn(part).has(nameKey(name));
  const data = [...design.entities, ...design.resources, ...design.queues, ...design.externals]
    .map(({ name }) => name)
    .filter((name) => mentions(operation, name));
  const sharesData = (part: Part): boolean => data.some((name) => mentions(part, name));
  const namesIt = (part: Part): boolean =>
    textsIn(part.node).some((text) => text.toLowerCase().includes(operation.name.toLowerCase()));
  const bearsOnIt = (part: Part): boolean => {
    if (part.section === "invariants") return sharesData(part);
    if (part.section === "unstated") return mentions(operation, part.name) || sharesData(part) || namesIt(part);
    return ["scenarios", "accepted"].includes(part.section) ? namesIt(part) : part.id === part.section;
  };
  const relied = new Set([operation, ...parts.filter(bearsOnIt)]);
  for (const user of relied) {
    for (const part of parts) if (DECLARATIONS.includes(part.section) && mentions(user, part.name)) relied.add(part);
  }
  return [...relied];
}
