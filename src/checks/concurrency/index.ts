import { stepsOf } from "../../analysis/access/of-tables.js";
import { listed } from "../../analysis/wording.js";
import { ENGINES, enginesOf } from "../../model/engines/index.js";
import { counted } from "../../model/wording.js";
import type { Check, Survey } from "../check.js";
import type { AuditContext } from "../context.js";
import type { Violation } from "../rule.js";
import { gapsOf, raceBounds } from "../runs/coverage.js";
import { askAboutBlindOverwrites, askAboutLosers } from "./questions.js";
import { concurrencySafeguards } from "./safeguards.js";

function assumptionsOf({ design, behaviour: { lab, coverage } }: AuditContext): string[] {
  const engines = design.entities.length > 0 ? enginesOf(design).map((engine) => ENGINES[engine]) : [];
  const namesLevel = design.operations.flatMap(stepsOf).some((step) => step.kind === "begin" && step.isolation);
  return [
    ...engines
      .filter(({ hasLevels }) => hasLevels && design.isolation === undefined)
      .map(
        ({ isolation, title }) =>
          `Transactions ${namesLevel ? "that name no level " : ""}run at ${isolation}, the default of ${title}.`,
      ),
    ...engines.flatMap(({ assumption }) => assumption ?? []),
    ...(design.instances === undefined
      ? [`The application runs on ${counted(lab.machine.instances.length, "instance")} or more.`]
      : []),
    ...Array.from(
      coverage.allowances,
      ([{ name, allows }, subjects]) => `Allowed in ${listed([...subjects].sort())}, as "${name}": ${allows}.`,
    ),
    ...Array.from(
      coverage.madeUpTables,
      (table) => `No run adds the first row to ${table}, so it is taken to have some already.`,
    ),
    ...coverage.loweredLimits.map(
      ({ table, from, to }) => `The limit of ${from} rows in ${table} is explored as ${to}.`,
    ),
  ];
}

function survey(context: AuditContext, flaws: readonly Violation[]): Survey {
  const { design, behaviour } = context;
  if (design.operations.length === 0) return { notApplicable: "no operations", bounds: [] };
  return {
    bounds: raceBounds(behaviour),
    gaps: gapsOf(behaviour, ["race"]),
    questions: [...askAboutBlindOverwrites(context), ...askAboutLosers(context)],
    safeguards: concurrencySafeguards(design, new Set(flaws.map(({ subject }) => subject))),
    assumptions: assumptionsOf(context),
  };
}

export const concurrency: Check = { name: "concurrency", survey };
