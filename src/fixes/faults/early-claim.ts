/** A record of "seen" that is made before the work turns away the retry that would have finished it. */

import { stepsOf } from "../../analysis/access/of-tables.js";
import { pinsOf } from "../../analysis/statements.js";
import type { Design, Operation } from "../../model/design.js";
import { resourceOf, type StepOf } from "../../model/steps.js";
import { bare, column, literal } from "../../sql/build.js";
import { equals, selectFrom } from "../../sql/compose.js";
import { andAll } from "../../sql/walk.js";
import { inbox } from "../delivery/inbox.js";
import { isSql, replacing, stepsAfter, usesRows } from "../editing/flow.js";
import { sqlStep } from "../editing/steps.js";
import type { Flaw } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

/** A `set ... if absent` that is never taken back, with the check that turns a repeat away. */
export function earlyMark(operation: Operation): { mark: StepOf<"set">; check: StepOf<"require" | "if"> } | undefined {
  const mark = operation.steps.filter((step) => step.kind === "set").find(({ ifAbsent }) => ifAbsent);
  if (!mark) return undefined;
  const [check] = stepsAfter(operation.steps, mark);
  const isReleased = stepsOf(operation).some(
    (step) => step.kind === "remove" && resourceOf(step) === mark.place.resource,
  );
  const stops =
    check?.kind === "require" || (check?.kind === "if" && check.body.at(-1)?.kind === "end" && !check.otherwise.length);
  return stops && usesRows(check) && !isReleased ? { mark, check } : undefined;
}

function markingLast(flaw: Flaw, design: Design, operation: Operation): Proposal[] {
  const early = earlyMark(operation);
  if (!early) return [];
  const { mark, check } = early;
  const { place, span } = mark;
  const name = "already_done";
  const condition = { kind: "isNull", operand: bare(name), negated: check.kind === "if" } as const;
  const looking = replacing(replacing(operation.steps, mark, { kind: "get", name, place, span }), check, {
    ...check,
    condition,
  });
  const steps = looking.toSpliced(looking.at(-1)?.kind === "end" ? -1 : looking.length, 0, {
    ...mark,
    ifAbsent: false,
  });
  const unmarked = { ...operation, steps: replacing(replacing(operation.steps, mark), check) };
  return [
    {
      title: `Set ${place.resource} only after the work`,
      tradeOff: "A repeat that comes before it is set does the work again, so the work must be safe to repeat.",
      edit: { operations: [{ ...operation, steps }] },
    },
    ...inbox({ ...flaw, site: { operation: unmarked } }, design).map((proposal) => ({
      ...proposal,
      title: `${proposal.title}, in place of ${place.resource}`,
    })),
  ];
}

/** The retry goes on where the row that the first attempt inserted is still in its first state. */
function resuming({ site: { entity, lifecycle, column: name, state } }: Flaw, operation: Operation): Proposal[] {
  const field = lifecycle?.field ?? name;
  const claim = stepsOf(operation)
    .filter((step) => isSql(step, "insert"))
    .find(({ statement }) => statement.table === entity?.name && statement.onConflict && !statement.onConflict.set);
  if (!entity || !claim || field === undefined || state === undefined) return [];
  const pins = pinsOf(claim.statement);
  const key = entity.keys.find(({ kind, columns }) => kind !== "index" && columns.every((each) => pins.has(each)));
  if (!key || !usesRows(stepsAfter(operation.steps, claim)[0])) return [];
  const same = [...pins].filter(([own]) => key.columns.includes(own)).map(([own, value]) => equals(column(own), value));
  const open = selectFrom(entity.name, [literal(1)], andAll([...same, equals(column(field), literal(state))]));
  return [
    {
      title: `Let a retry finish a row of ${entity.name} that is still ${state}`,
      tradeOff: "A retry may overlap the first attempt, so each call needs its key. It relies on the retry coming.",
      edit: {
        operations: [{ ...operation, steps: replacing(operation.steps, claim, claim, sqlStep(open, claim.span)) }],
      },
    },
  ];
}

export const earlyClaim: Technique = (flaw, design) => {
  const { operation } = flaw.site;
  return operation ? [...markingLast(flaw, design, operation), ...resuming(flaw, operation)] : [];
};
