/** What readers often get wrong, and only the document can settle. It follows from a reading's text, never from a run. */
import { stepsOf } from "../analysis/access/of-tables.js";
import { unique } from "../model/collections.js";
import { type Design, type Note, named, type Operation } from "../model/design.js";
import type { Expr } from "../model/sql.js";
import { isOutwardStep, resourceOf, statementOf } from "../model/steps.js";
import { allExpressions, variablesIn } from "../sql/walk.js";

function ofPromises({ invariants, scenarios }: Design): Note[] {
  const stated = [...invariants, ...scenarios.filter(({ expect, never }) => expect ?? never)].filter(
    ({ implied }) => !implied,
  );
  return stated.flatMap((promise) => {
    const { name, span, says } = promise;
    if (says === undefined)
      return { span, text: `Quote the words that promise "${name}" under \`says\`, or write \`implied: true\`.` };
    if (!("when" in promise) || promise.when !== "settled") return [];
    const text = `"${name}" is held to even after a crash between any two steps. If "${says}" only tells what happens when all goes well, write \`implied: true\` instead.`;
    return { span, text };
  });
}

function isTimeLeft(value: Expr, operation: Operation): boolean {
  const names = variablesIn(value);
  const assigned = stepsOf(operation).flatMap((step) =>
    step.kind === "let" && names.includes(step.name) ? step.value : [],
  );
  const isNow = (part: Expr): boolean => part.kind === "call" && part.name === "now";
  const isScaled = allExpressions(value).some((part) => part.kind === "binary" && part.op === "/");
  return (
    !isScaled && [value, ...assigned].some((each) => each.kind === "binary" && each.op === "-" && isNow(each.right))
  );
}

/** The difference of two times is in milliseconds, and these commands take seconds. */
function ofLifetimes({ operations }: Design): Note[] {
  return operations.flatMap((operation) =>
    stepsOf(operation).flatMap(({ redis, span }) => {
      if (!redis) return [];
      const isUnit = (arg: Expr): boolean => arg.kind === "literal" && String(arg.value).toUpperCase() === "EX";
      const unitAt = ["EXPIRE", "SETEX"].includes(redis.name) ? 0 : redis.args.findIndex(isUnit);
      const seconds = unitAt < 0 ? undefined : redis.args[unitAt + 1];
      return seconds && isTimeLeft(seconds, operation)
        ? { span, text: "This lifetime is in milliseconds, and the command takes seconds. Use `PX` or `PEXPIRE`." }
        : [];
    }),
  );
}

export function worthASecondLook(design: Design): Note[] {
  return [...ofPromises(design), ...ofLifetimes(design)];
}

/** A flow that is only named seldom has more lines to cite than its name and one rule about it. */
const LINES_OF_A_MENTION = 2;

/** The flows with more steps than lines to cite. `cited` is the same design, with its spans in the documents. */
export function perhapsSketched({ operations }: Design, cited: Design): Note[] {
  return operations.flatMap(({ name, span, sketched }) => {
    const flow = named(cited.operations, name);
    if (!flow?.isTranslated || sketched !== undefined) return [];
    const steps = stepsOf(flow).filter((step) => statementOf(step) || resourceOf(step) || isOutwardStep(step));
    const lines = unique(steps.map((step) => step.span.line));
    if (lines.length > LINES_OF_A_MENTION || steps.length <= lines.length) return [];
    const place = `${lines.length > 1 ? "lines" : "line"} ${lines.join(" and ")}`;
    const text = `All ${steps.length} steps of "${name}" on data come from ${place}. Write \`sketched: true\` if you chose them, and \`sketched: false\` if the document gives them.`;
    return { span, text };
  });
}
