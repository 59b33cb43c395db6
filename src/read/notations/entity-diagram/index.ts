import { type Diagram, diagramOf } from "../diagram.js";
import { blockNotation, type Notation } from "../notation.js";
import { linkedEntities } from "./links.js";
import { EntityDiagram } from "./parse.js";

function isEntityDiagram({ language, type, body }: Diagram): boolean {
  if (language === "mermaid") return type === "erdiagram";
  // A sequence diagram has entities too, and they have no body.
  return /^[ \t]*(?:entity\s.*\{|table\()|[|}][|o][-.]{1,2}[|o][|{]/im.test(body.text);
}

/** Mermaid `erDiagram` and PlantUML entities. */
export const entityDiagrams: Notation = blockNotation("fence", (fence, known) => {
  const diagram = diagramOf(fence);
  if (!diagram || !isEntityDiagram(diagram)) return undefined;
  const { entities, relationships, unread } = new EntityDiagram(diagram);
  return { rank: "exact", ...linkedEntities([...entities.values()], relationships, known), unread };
});
