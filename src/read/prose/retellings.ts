import { allSteps, resourceOf, type Steps, statementOf } from "../../model/steps.js";
import { variablesIn } from "../../sql/walk.js";
import type { Heading } from "../markdown/document.js";
import type { Flow } from "./outline.js";

/** What steps change, in order. Each notation has its own words for an outside service, so calls are alike. */
function effectsOf(steps: Steps): string[] {
  return allSteps(steps).flatMap((step) => {
    const statement = statementOf(step);
    if (statement) return statement.kind === "select" ? [] : `${statement.kind} ${statement.table}`;
    if (step.kind === "publish" || step.kind === "call") return step.kind;
    return ["set", "add", "remove"].includes(step.kind) ? `${step.kind} ${resourceOf(step)}` : [];
  });
}

function isWithin(part: readonly string[], whole: readonly string[]): boolean {
  const matched = whole.reduce((count, effect) => (effect === part[count] ? count + 1 : count), 0);
  return part.length > 0 && matched === part.length;
}

function detailOf(steps: Steps): number {
  return allSteps(steps).filter(({ kind }) => kind !== "pass" && kind !== "end" && kind !== "unread").length;
}

/** How many tests steps make, besides those of whether a row is there. An unread step may be one. */
function testsOf(steps: Steps): number {
  return allSteps(steps).filter(
    (step) => step.kind === "unread" || ("condition" in step && !variablesIn(step.condition).includes("rows")),
  ).length;
}

/** One account of a flow, which a document may give both as steps and as a diagram. */
export interface Telling extends Pick<Flow, "name" | "span"> {
  readonly steps: Steps;
  readonly isDrawn: boolean;
  readonly section?: Heading;
}

interface Choice {
  readonly kept: Telling;
  readonly left: Telling;
  /** The one that is kept does all that the other does. */
  readonly agree: boolean;
}

const MAX_TELLINGS_BACK = 50;

/** Nothing when they are two flows. */
function choose(written: Telling, drawn: Telling): Choice | undefined {
  const [isSameName, isSameSection] = [written.name === drawn.name, written.section === drawn.section];
  const areEndpoints = written.name.includes(" /") && drawn.name.includes(" /");
  if (!isSameName && (!isSameSection || areEndpoints)) return undefined;
  const [inText, inDiagram] = [effectsOf(written.steps), effectsOf(drawn.steps)];
  const [textCovers, diagramCovers] = [isWithin(inDiagram, inText), isWithin(inText, inDiagram)];
  const overlap = areEndpoints || inText.some((effect) => inDiagram.includes(effect));
  if (!textCovers && !diagramCovers && !(isSameName && isSameSection && overlap)) return undefined;
  const isText = textCovers === diagramCovers ? detailOf(written.steps) >= detailOf(drawn.steps) : textCovers;
  const [kept, left] = isText ? [written, drawn] : [drawn, written];
  return { kept, left, agree: (textCovers || diagramCovers) && testsOf(kept.steps) >= testsOf(left.steps) };
}

/** The flows so far, so that steps and their diagram become one operation. */
export class Tellings {
  private kept: Telling[] = [];

  /** Says which to read, when the other notation has told the same flow. */
  add(telling: Telling): Choice | undefined {
    const choice = this.kept
      .filter(({ isDrawn }) => isDrawn !== telling.isDrawn)
      .map((earlier) => (earlier.isDrawn ? choose(telling, earlier) : choose(earlier, telling)))
      .findLast(Boolean);
    this.kept = [...this.kept, telling].filter((each) => each !== choice?.left).slice(-MAX_TELLINGS_BACK);
    return choice;
  }
}
