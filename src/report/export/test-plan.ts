import { labelOf, machinesOf, reachedIn, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { pathTo } from "../../analysis/lifecycles/reach.js";
import { boundsOf, structuresOf } from "../../analysis/state/structures.js";
import { arrowed, listed } from "../../analysis/wording.js";
import type { Design, Resource } from "../../model/design.js";
import type { Transition } from "../../model/entity.js";
import type { Finding, Report } from "../../model/report.js";
import { printableJson } from "../printable.js";
import { stakesOf } from "../questions.js";
import { laneTitle } from "../story.js";
import { indent, paragraphs, wrap } from "../text/layout.js";
import { type Case, invariantCase, operationCases, safeguardCase, scenarioCase } from "./test-cases.js";

const COMMENT_WIDTH = 110;

function transitionCase(machine: StateMachine, transition: Transition): Case {
  const { from, to, guard, effects } = transition;
  const trigger = labelOf(transition);
  const way = pathTo(from, reachedIn(machine));
  return {
    title: `${arrowed([...way, to])}${trigger ? ` (${trigger})` : ""}`,
    notes: [
      `Bring a row to ${from}, make the move, and expect ${to}.`,
      ...(effects.length > 0 ? [`Expect ${effects.join(", ")} once.`] : []),
      ...(guard ? [`Where "${guard}" is false, expect that it does not become ${to}.`] : []),
    ],
  };
}

function machineCases(machine: StateMachine): Case[] {
  const refusals = machine.states.map((state) => {
    const next = machine.successors(state);
    const title = next.length > 0 ? `${state} leads nowhere but to ${listed(next, "or")}` : `nothing leaves ${state}`;
    return { title, notes: [] };
  });
  return [...machine.lifecycle.transitions.map((transition) => transitionCase(machine, transition)), ...refusals];
}

function findingCase({ id, message, start = [], actors = [], timeline = [], test }: Finding): Case {
  return {
    title: id,
    notes: [
      message,
      ...start.map((fact) => `Given: ${fact}`),
      ...actors.map(({ name, label }) => `${laneTitle({ actors }, name)}: ${label}`),
      ...timeline.map(({ actor, text, note }, index) => `T${index} ${actor}: ${text}${note ? ` (${note})` : ""}`),
      `Test: ${test}`,
    ],
  };
}

function structureCases(resource: Resource): Case[] {
  const [bound = "a bound, which the design has yet to give"] = boundsOf(resource);
  const { metric, ephemeral } = resource;
  const afterRestart = ephemeral ? "that it may be empty, and that requests still work" : "the entries that it had";
  return [
    {
      title: "cap",
      notes: [
        `Add far more keys than it should hold, and expect its size to keep to ${bound}.`,
        ...(metric ? [`Expect ${metric} to show that size.`] : []),
      ],
    },
    {
      title: "churn",
      notes: [
        "Insert keys, update one again and again, remove or evict them, then insert new ones. Expect no entry of a key that has gone.",
      ],
    },
    { title: "reload", notes: [`Fill it and restart. Expect ${afterRestart}, within the same bound.`] },
  ];
}

function suite(title: string, cases: readonly Case[]): string[] {
  const linesOf = ({ title: name, notes }: Case): string[] => [
    ...notes.flatMap((note) => wrap(note, "// ", COMMENT_WIDTH, "//   ")),
    `it.todo(${printableJson(name)});`,
  ];
  return cases.length > 0
    ? [`describe(${printableJson(title)}, () => {`, ...indent(paragraphs(cases.map(linesOf))), "});"]
    : [];
}

/** A vitest file whose cases wait for their bodies; empty when the design gives none. */
export function render(design: Design, audit: () => Report): string {
  const report = audit();
  const suites = paragraphs([
    ...machinesOf(design).map((machine) => suite(`lifecycle of ${machine.label}`, machineCases(machine))),
    suite("findings", report.findings.map(findingCase)),
    suite("at stake in open questions", stakesOf(report).map(findingCase)),
    suite(
      "invariants",
      design.invariants.map((invariant) => invariantCase(invariant, design)),
    ),
    suite("scenarios", design.scenarios.map(scenarioCase)),
    suite("safeguards", report.safeguards.map(safeguardCase)),
    suite(
      "races and crashes",
      design.operations.flatMap((operation) => operationCases(operation, design)),
    ),
    ...structuresOf(design).map((resource) => suite(`size of ${resource.name}`, structureCases(resource))),
  ]);
  const heading = wrap(
    `A test plan for ${design.title}. Give each case a body, and drop its \`.todo\`.`,
    "// ",
    COMMENT_WIDTH,
    "// ",
  );
  return suites.length > 0 ? [...heading, 'import { describe, it } from "vitest";', "", ...suites].join("\n") : "";
}
