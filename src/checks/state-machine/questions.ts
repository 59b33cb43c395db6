/** What is asked about a lifecycle as a whole. */

import type { StateMachine } from "../../analysis/lifecycles/machine.js";
import { soundsFinal } from "../../analysis/lifecycles/names.js";
import { movesOf } from "../../analysis/lifecycles/uses.js";
import { listed } from "../../analysis/wording.js";
import { editLifecycle } from "../../fixes/editing/lifecycles.js";
import { sqlStep } from "../../fixes/editing/steps.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { type Column, type Entity, primaryKeyOf, type Transition } from "../../model/entity.js";
import type { Step } from "../../model/steps.js";
import { column, literal, variable } from "../../sql/build.js";
import { equals, selectFrom, updateOf } from "../../sql/compose.js";
import { andAll } from "../../sql/walk.js";

export function askForEnds(machine: StateMachine): Inquiry[] {
  if (machine.terminal.size > 0) return [];
  const isEntered = (state: string): boolean => machine.predecessors(state).length > 0;
  const deadEnds = machine.states.filter((state) => isEntered(state) && machine.successors(state).length === 0);
  const likely = (deadEnds.length > 0 ? deadEnds : machine.states.filter(isEntered)).filter(soundsFinal);
  const choose = (key: string, terminal: string[], why: string): Inquiry["options"] =>
    terminal.length > 0
      ? [{ key, label: `${listed(terminal)}${why}`, edit: editLifecycle(machine, { terminal }) }]
      : [];
  const options = [
    ...choose("A", deadEnds, ", which nothing leaves"),
    ...choose("B", likely.length === deadEnds.length ? [] : likely, " alone"),
    { key: "C", label: "None: a row never finishes" },
    { key: "D", label: "Others: I will mark them myself", tradeOff: "Until then no dead end is reported." },
  ];
  return [
    {
      key: ["terminal", machine.label],
      text: `Which states of ${machine.label} are terminal?`,
      why: "Without that, a dead end cannot be told from a proper end.",
      span: machine.lifecycle.span,
      options,
      recommended: deadEnds.length > 0 ? "A" : "C",
    },
  ];
}

function readThenWrite(design: Design, { entity, lifecycle }: StateMachine, transition: Transition): Operation {
  const { from, to, span } = transition;
  const { field } = lifecycle;
  const key = primaryKeyOf(entity).length > 0 ? primaryKeyOf(entity) : ["id"];
  const row = andAll(key.map((name) => equals(column(name), variable(name))));
  const calls = transition.effects.filter((effect) => named(design.externals, effect));
  const steps: Step[] = [
    sqlStep(selectFrom(entity.name, [column(field)], row), span),
    { kind: "require", condition: equals({ kind: "variable", name: field, bare: true }, literal(from)), span },
    sqlStep(updateOf(entity.name, [{ column: field, value: literal(to) }], row), span),
    ...calls.map((external): Step => ({ kind: "call", external, args: key.map(variable), span })),
  ];
  const name = `move ${entity.name} from ${from} to ${to}`;
  return { name, span, confidence: "confirmed", trigger: { kind: "request" }, steps };
}

/** The entity with the key and the field that steps need. */
function addressable({ entity, lifecycle }: StateMachine): Entity[] {
  const { span } = lifecycle;
  const hasKey = primaryKeyOf(entity).length > 0;
  const id: Column = { name: "id", span, type: "bigint", kind: "integer", notNull: true };
  const state: Column = { name: lifecycle.field, span, type: "text", kind: "text", notNull: true };
  const added = [...(hasKey ? [] : [id]), state].filter(({ name }) => !named(entity.columns, name));
  if (added.length === 0) return [];
  const keys = hasKey ? entity.keys : [{ kind: "primary", span, columns: ["id"] } as const, ...entity.keys];
  return [{ ...entity, inferred: false, columns: [...entity.columns, ...added], keys }];
}

/** The transitions for which it matters most how they are made, and why. */
function contested(machine: StateMachine): { readonly why: string; readonly moves: readonly Transition[] } | undefined {
  const moves = machine.lifecycle.transitions.filter(({ from, to }) => from !== to);
  const fork = machine.states.find((state) => machine.successors(state).length > 1);
  if (fork !== undefined) {
    const targets = machine.successors(fork).slice(0, 2);
    const rivals = targets.flatMap((to) => machine.outgoing(fork).find((move) => move.to === to) ?? []);
    return { why: `Two requests may race from ${fork}, one to ${targets.join(" and one to ")}`, moves: rivals };
  }
  const move = moves.find(({ effects }) => effects.length > 0) ?? moves.find(({ guard }) => !guard);
  const harm = move?.effects.length ? `, each causing ${listed(move.effects)}` : "";
  return move && { why: `Two requests may both take a row from ${move.from} to ${move.to}${harm}`, moves: [move] };
}

export function askHowMade(design: Design, machine: StateMachine): Inquiry[] {
  const { entity, lifecycle, label } = machine;
  const contest = movesOf(design, entity, lifecycle.field).length === 0 && !entity.fedBy && contested(machine);
  if (!contest) return [];
  const unguarded: Edit = {
    entities: addressable(machine),
    operations: contest.moves.map((move) => readThenWrite(design, machine, move)),
  };
  return [
    {
      key: ["transitions", label],
      text: `How is a change of ${label} written?`,
      why: `${contest.why}.`,
      span: lifecycle.span,
      options: [
        {
          key: "A",
          label: `By an update that names the old ${lifecycle.field}; effects follow only if it matched`,
          tradeOff: "The request that loses gets 409.",
        },
        { key: "B", label: "Under a lock on the row, or by one worker at a time", tradeOff: "Requests wait in turn." },
        {
          key: "C",
          label: `By reading the ${lifecycle.field}, checking it, then writing: add those steps`,
          tradeOff: "The next audit shows what two such requests do.",
          edit: unguarded,
        },
      ],
      recommended: "A",
    },
  ];
}
