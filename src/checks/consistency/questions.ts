import { stepsOf } from "../../analysis/access/of-tables.js";
import { listed } from "../../analysis/wording.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { allSteps } from "../../model/steps.js";
import type { AuditContext } from "../context.js";

export const RETRIES_KEY = ["client-retries"];

export function askAboutRetries({ behaviour: { repeats } }: AuditContext): Inquiry[] {
  const repeaters = repeats.flatMap(({ trial }) => trial.operations);
  const [first] = repeaters;
  if (!first) return [];
  const saying = (clientRetries: boolean): Operation[] =>
    repeaters.map((operation) => ({ ...operation, clientRetries }));
  return [
    {
      key: RETRIES_KEY,
      text: "Do clients send a request again when they hear nothing?",
      why: `If so, ${listed(repeaters.map(({ name }) => name))} would do the work twice.`,
      span: first.span,
      options: [
        {
          key: "A",
          label: "Yes: audit the retries too",
          tradeOff: "Expect duplicate-effect findings, each with a fix.",
          edit: { operations: saying(true) },
        },
        {
          key: "B",
          label: "No: a repeat is a new request, and is meant",
          tradeOff: "A proxy or an impatient user can still repeat one.",
        },
      ],
      recommended: "A",
    },
  ];
}

/** Calls that background work makes outside `try`: no run has them refused, since nobody would be told. */
function unguardedCalls(
  design: Design,
  operation: Operation,
): { operation: Operation; external: string; span: Operation["span"] }[] {
  const guarded = new Set(stepsOf(operation).flatMap((step) => (step.kind === "try" ? allSteps(step.body) : [])));
  return stepsOf(operation).flatMap((step) => {
    if (step.kind !== "call" || guarded.has(step) || operation.trigger.kind === "request") return [];
    const { effect } = named(design.externals, step.external) ?? {};
    const isUndo = design.externals.some(({ undo }) => undo === step.external);
    return (effect === "payment" || effect === "write") && !isUndo
      ? [{ operation, external: step.external, span: step.span }]
      : [];
  });
}

export function askAboutRefusals({ design }: AuditContext): Inquiry[] {
  const calls = design.operations.flatMap((operation) => unguardedCalls(design, operation));
  const [first] = calls;
  if (!first) return [];
  return [
    {
      key: ["refused-for-good"],
      text: `What happens when ${listed(unique(calls.map(({ external }) => external)), "or")} refuses for good?`,
      why: `As written, ${first.operation.name} tries again without end.`,
      span: first.span,
      options: [
        { key: "A", label: "It is set aside after some tries, and a person is alerted" },
        { key: "B", label: "It is never refused" },
      ],
      recommended: "A",
    },
  ];
}
