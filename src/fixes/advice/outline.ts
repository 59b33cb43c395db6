import type { Design } from "../../model/design.js";
import type { Step } from "../../model/steps.js";
import { fitted } from "../../write/describe.js";
import { shown } from "../../write/describe-steps.js";
import { printStepLine } from "../../write/steps.js";
import type { Flaw } from "../flaw.js";
import type { Technique } from "../technique.js";

/** Advice names nothing that the design lacks: it quotes steps, and says the rest in words. */
export interface Outline {
  readonly title: string;
  readonly tradeOff: string;
  /** Text is shown as it is, and what the flaw does not have is left out. */
  readonly lines: readonly (string | Step | undefined)[];
}

export type Adviser = (flaw: Flaw, design: Design) => Outline;

function codeOf({ lines }: Outline, { database }: Design): string {
  return lines
    .filter((line, at) => lines.lastIndexOf(line) === at)
    .filter((line) => line !== undefined)
    .flatMap((line) =>
      typeof line === "string" ? line : shown({ depth: 0, text: printStepLine(line, database), step: line }),
    )
    .flatMap(fitted)
    .join("\n");
}

/** A remedy in outline: the design's own steps, with comments. It is shown where no edit could be verified. */
export function advice(adviser: Adviser): Technique {
  return (flaw, design) => {
    const outline = adviser(flaw, design);
    return [{ title: outline.title, tradeOff: outline.tradeOff, code: codeOf(outline, design) }];
  };
}

/** The column, table or resource that the flaw is about. */
export function placeOf({ site: { entity, column, resource }, subject }: Flaw): string {
  if (resource) return resource.name;
  return entity ? [entity.name, column].filter(Boolean).join(".") : subject;
}
