import { groupsOf } from "../model/collections.js";
import type { Design, Unread } from "../model/design.js";
import type { CheckName } from "../model/report.js";
import { allSteps } from "../model/steps.js";
import { refusedGuesses } from "./guesses.js";

const CHECKS_THAT_NEED: Record<Unread["about"], readonly CheckName[]> = {
  lifecycle: ["state-machine"],
  schema: ["data-integrity"],
  operation: ["concurrency", "race-condition", "ghost-state", "consistency"],
  other: [],
};
const LINES_NAMED = 6;

/** The blocks and steps that were not read, in the order of the document. */
export function unreadIn(design: Design): Unread[] {
  const steps = design.operations
    .flatMap((operation) => allSteps(operation.steps))
    .flatMap((step): Unread[] =>
      step.kind === "unread"
        ? [
            {
              span: step.span,
              reason: step.reason,
              about: "operation",
              ...(step.prose !== undefined && { prose: true }),
            },
          ]
        : [],
    );
  const distinct = groupsOf(
    [...design.unread, ...refusedGuesses(design), ...steps],
    ({ span }) => `${span.file}:${span.line}:${span.start}`,
  );
  return distinct
    .map((group): Unread => Object.assign({}, ...group))
    .sort(({ span: a }, { span: b }) => a.file.localeCompare(b.file) || a.line - b.line || a.start - b.start);
}

function isNeededBy(check: CheckName, { about }: Unread, design: Design): boolean {
  if (CHECKS_THAT_NEED[about].includes(check)) return true;
  if (about !== "operation") return false;
  // An unread step may move a row or fill a map.
  if (check === "state-machine") return design.entities.some((entity) => entity.lifecycles.length > 0);
  return check === "retained-state" && design.resources.length > 0;
}

/** Why a check cannot pass: it needed something that was not read. */
export function gapFromUnread(check: CheckName, unread: readonly Unread[], design: Design): string | undefined {
  const lines = [...new Set(unread.filter((item) => isNeededBy(check, item, design)).map((item) => item.span.line))];
  if (lines.length === 0) return undefined;
  const rest = lines.length > LINES_NAMED ? ` and ${lines.length - LINES_NAMED} more` : "";
  const list = `${lines.slice(0, LINES_NAMED).join(", ")}${rest}`;
  return lines.length === 1 ? `line ${list} was not read` : `lines ${list} were not read`;
}
