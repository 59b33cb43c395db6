import { consumersOf } from "../../analysis/access/of-resources.js";
import { stepsOf } from "../../analysis/access/of-tables.js";
import { pinsOf } from "../../analysis/statements.js";
import { isEffect } from "../../analysis/steps.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Expr } from "../../model/sql.js";
import { type OutwardStep, type Step, statementOf } from "../../model/steps.js";
import { parametersOf } from "../../read/complete/steps/parameters.js";
import { writesRows } from "../../sql/writes.js";
import { checkingRows, insertingAfterCommit, stepsBefore } from "../editing/flow.js";
import { throughOutbox } from "../editing/outbox.js";
import { suspectsOf } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

/** A job that asks a provider how things stand records what happened there. It must not make it happen again. */
function askingAbout(design: Design, operation: Operation, write: Step, name: string): Proposal[] {
  const providerOf = (external: string): string | undefined => external.split(".")[0];
  const isMadeElsewhere = design.operations
    .flatMap(stepsOf)
    .some((step) => step.kind === "call" && step.external === name);
  const lookup = stepsBefore(operation.steps, write)
    .filter((step) => step.kind === "call")
    .filter((step) => step.result !== undefined && !isEffect(design, step))
    .find(
      ({ external }) =>
        named(design.externals, external)?.reports === name ||
        (isMadeElsewhere && providerOf(external) === providerOf(name)),
    );
  if (!lookup) return [];
  return [
    {
      title: `Make this move only where ${lookup.external} says that ${name} took effect`,
      tradeOff: `Do not call ${name} here as well: it would take effect twice.`,
      code: `# Its answer is then true or false. Make the move on true.\nexternals:\n  ${lookup.external}: {effect: none, reports: ${name}}`,
    },
  ];
}

export const addEffect: Technique = ({ site }, design) => {
  const { operation, transition } = site;
  const write = suspectsOf(site).find(writesRows);
  const statement = write && statementOf(write);
  if (!operation || !transition || !statement) return [];
  const { span } = write;
  const [key] = [...pinsOf(statement)].filter(([, value]) => value.kind === "variable");
  const args: Expr[] = key ? [key[1]] : [];
  const isMade = (name: string): boolean =>
    stepsOf(operation).some(
      (step) => (step.kind === "call" && step.external === name) || (step.kind === "publish" && step.queue === name),
    );
  const asked = transition.effects.flatMap((name) => askingAbout(design, operation, write, name));
  if (asked.length > 0) return asked;
  const effects = transition.effects
    .filter((name) => !isMade(name))
    .flatMap((name): OutwardStep[] => {
      if (named(design.externals, name)) return [{ kind: "call", external: name, args, span }];
      const [wanted = key?.[0] ?? "id"] = consumersOf(design, name).flatMap((consumer) =>
        parametersOf(consumer, design),
      );
      return named(design.queues, name)
        ? [{ kind: "publish", queue: name, fields: args.map((value) => ({ name: wanted, value })), span }]
        : [];
    });
  if (effects.length === 0) return [];
  const steps = insertingAfterCommit(checkingRows(operation.steps, write), write, ...effects);
  const direct: Edit = { operations: [{ ...operation, steps }] };
  const relayed = throughOutbox(design, { ...operation, steps }, effects);
  const names = effects.map((step) => (step.kind === "call" ? step.external : step.queue)).join(" and ");
  return [
    { title: `Add ${names} after the transition`, tradeOff: "A crash just before it loses it.", edit: direct },
    ...(relayed
      ? [
          {
            title: `Add ${names}, through an outbox`,
            tradeOff: "It happens a little later, and may be repeated.",
            edit: relayed,
          },
        ]
      : []),
  ];
};
