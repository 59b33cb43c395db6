import { stateFieldsOf } from "../../analysis/lifecycles/fields.js";
import { machinesOf, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { movesOf, statesRequiredBy } from "../../analysis/lifecycles/uses.js";
import { spokenDuration } from "../../analysis/wording.js";
import { groupBy } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Safeguard } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import type { Check, Survey } from "../check.js";
import type { AuditContext } from "../context.js";
import type { Violation } from "../rule.js";
import { gapsOf } from "../runs/coverage.js";
import { askAboutTimeouts } from "./endless-waits.js";
import { askAboutLateEvents } from "./late-events.js";
import { matrixOf } from "./matrix.js";
import { askForEnds, askHowMade } from "./questions.js";

function safeguardsOf(design: Design, { entity, lifecycle, label }: StateMachine): Safeguard[] {
  const moves = movesOf(design, entity, lifecycle.field);
  const areGuarded = moves.every(
    ({ statement }) => statement.kind === "update" && statesRequiredBy(statement.where, lifecycle.field),
  );
  const timeouts = lifecycle.transitions.flatMap(({ from, after }) =>
    after === undefined ? [] : [`timeout out of ${from} after ${spokenDuration(after)}`],
  );
  const techniques = [
    ...(moves.length > 0 && areGuarded ? ["every update names the state it leaves"] : []),
    ...timeouts,
  ];
  return techniques.map((technique) => ({ subject: label, technique }));
}

function boundsOf(machines: readonly StateMachine[]): string[] {
  const total = (size: (machine: StateMachine) => number): number =>
    machines.reduce((sum, each) => sum + size(each), 0);
  const states = counted(
    total((machine) => machine.states.length),
    "state",
  );
  const transitions = counted(
    total((machine) => machine.lifecycle.transitions.length),
    "transition",
  );
  const open = machines.filter(({ terminal }) => terminal.size === 0).length;
  return [
    `every path of ${counted(machines.length, "lifecycle")} (${states}, ${transitions})`,
    ...(open > 0 ? [`dead ends not judged in ${counted(open, "lifecycle")} with no terminal state`] : []),
  ];
}

function survey({ design, behaviour }: AuditContext, flaws: readonly Violation[]): Survey {
  const machines = machinesOf(design);
  const fields = design.entities.flatMap(stateFieldsOf);
  const lists = fields.filter(({ lifecycle }) => !lifecycle?.transitions.length);
  const reason = lists.length > 0 ? "states but no transitions" : "no table has a lifecycle";
  const flawsOf = groupBy(flaws, ({ site }) => site.lifecycle);
  const flawedIn = ({ lifecycle }: StateMachine): string[] =>
    flawsOf.get(lifecycle)?.flatMap(({ site }) => site.state ?? []) ?? [];
  return {
    notApplicable: machines.length > 0 ? undefined : reason,
    bounds: machines.length > 0 ? boundsOf(machines) : [],
    gaps: machines.length > 0 ? gapsOf(behaviour, ["fault"]) : [],
    exhibits: machines.map((machine) => matrixOf(machine, flawedIn(machine))),
    questions: [
      ...machines.flatMap((machine) => [...askForEnds(machine), ...askHowMade(design, machine)]),
      ...askAboutLateEvents(design),
      ...askAboutTimeouts(design),
    ],
    safeguards: [
      ...machines.flatMap((machine) => safeguardsOf(design, machine)),
      ...fields
        .filter(({ allowed }) => allowed)
        .map(({ entity, field }) => ({ subject: `${entity.name}.${field}`, technique: "enum or CHECK on the states" })),
    ],
    assumptions: lists.map(
      ({ entity, field }) =>
        `${entity.name}.${field} has states but no transitions, so any change is taken as allowed.`,
    ),
  };
}

export const stateMachine: Check = {
  name: "state-machine",
  survey,
};
