import type { Span } from "../../model/source.js";
import { allSteps, type Steps } from "../../model/steps.js";
import { type Flow, type Node, say } from "./outline.js";
import { stepsOf } from "./read-flow.js";
import { Reading, type Setting } from "./steps/reading.js";

/** Each round may show another step to be unread, since it has lost the row that an earlier one loaded. */
const MOST_ROUNDS = 5;

function spansIn(nodes: readonly Node[]): Span[] {
  return nodes.flatMap((node) =>
    node.kind === "say" ? [node.span] : node.arms.flatMap(({ span, body }) => [span, ...spansIn(body)]),
  );
}

/** The nodes with all that stands in each of these places as one step that is not read. */
function without(nodes: readonly Node[], reasons: ReadonlyMap<number, string>, done: Set<number>): Node[] {
  const refused = (span: Span): Node[] => {
    const reason = reasons.get(span.start);
    if (reason === undefined || done.has(span.start)) return [];
    done.add(span.start);
    return [{ ...say("", span), refusal: reason }];
  };
  return nodes.flatMap((node): Node[] => {
    if (node.kind === "say") return reasons.has(node.span.start) ? refused(node.span) : [node];
    // A branch over other lines keeps them, and both of its outcomes are tried.
    const isLost =
      node.arms.some(({ span }) => reasons.has(span.start)) && spansIn([node]).every(({ start }) => reasons.has(start));
    if (isLost) return spansIn([node]).flatMap(refused);
    return [{ ...node, arms: node.arms.map((arm) => ({ ...arm, body: without(arm.body, reasons, done) })) }];
  });
}

/** Reads a flow so that each item or message is read whole or not at all: half of a sentence may say its opposite. */
export function readWhole(flow: Flow, setting: Setting): { reading: Reading; steps: Steps } {
  const reasons = new Map<number, string>();
  for (let round = 1; ; round++) {
    const reading = new Reading({ ...flow, nodes: without(flow.nodes, reasons, new Set()) }, setting);
    const steps = stepsOf(reading);
    const { size } = reasons;
    for (const step of allSteps(steps))
      if (step.kind === "unread" && !reasons.has(step.span.start)) reasons.set(step.span.start, step.reason);
    if (reasons.size === size || round === MOST_ROUNDS) return { reading, steps };
  }
}
