import { suspectsOf } from "../../analysis/flaw.js";
import { consumersOf } from "../../analysis/resources.js";
import { stepsOf } from "../../analysis/statements.js";
import { named } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Expr } from "../../model/sql.js";
import { statementOf } from "../../model/steps.js";
import { parametersOf } from "../../read/complete/parameters.js";
import { pinsOf } from "../editing/conditions.js";
import { checkingRows, insertingAfterCommit, writesRows } from "../editing/flow.js";
import { type EffectStep, throughOutbox } from "../editing/outbox.js";
import type { Technique } from "../technique.js";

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
  const effects = transition.effects
    .filter((name) => !isMade(name))
    .flatMap((name): EffectStep[] => {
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
