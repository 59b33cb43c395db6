/** What a flow's text leaves open becomes a question: its steps hold both answers, under `if NAME`. */
import { groupsOf, unique } from "../../../model/collections.js";
import type { Update } from "../../../model/sql.js";
import { allSteps, replaceSteps, type Step, type Steps, statementOf } from "../../../model/steps.js";
import { bare } from "../../../sql/build.js";
import { isIn } from "../../../sql/compose.js";
import { allExpressions, andAll } from "../../../sql/walk.js";
import type { UnstatedDraft } from "../../draft.js";
import { wordsOf } from "../../names.js";
import { remarkOn } from "../language/outline.js";
import { WORDS } from "../language/vocabulary.js";
import type { FlowBuilder } from "../steps/builder.js";
import { ANY_ROW, isEffect } from "../steps/statements.js";
import { withTransaction } from "./transaction.js";

/** The states from which the lifecycle allows a move that nothing before it has tested the state for. */
function untestedSources(builder: FlowBuilder, update: Update, earlier: Steps): string[] {
  const table = builder.table(update.table);
  const target = update.set.find((item) => item.column === table?.stateField)?.value;
  if (!table || target?.kind !== "literal") return [];
  const isKnown = [update, ...earlier.flatMap((step) => statementOf(step) ?? [])].some((statement) => {
    const name = statement.kind === "select" ? statement.from[0]?.from : statement.table;
    const tests = allExpressions(statement).some((expr) => expr.kind === "column" && expr.name === table.stateField);
    return name === table.name && (statement.kind === "insert" || tests);
  });
  const transitions = isKnown ? [] : (table.entity.lifecycles[0]?.transitions ?? []);
  return unique(transitions.filter(({ to }) => to === target.value).map(({ from }) => from));
}

/** A lifecycle says where a move may start. Whether a flow that does not test the state keeps to it is a question. */
function withGuardedMoves(builder: FlowBuilder, steps: Steps): Steps {
  const { flow } = builder;
  if (remarkOn(flow, WORDS.regardless)) return steps;
  const all = allSteps(steps);
  return replaceSteps(steps, (step): Steps | undefined => {
    if (step.kind !== "sql" || step.statement.kind !== "update" || builder.literals.has(step.span)) return undefined;
    const { statement, span } = step;
    const sources = untestedSources(builder, statement, all.slice(0, all.indexOf(step)));
    const table = builder.table(statement.table);
    if (!table || sources.length === 0) return undefined;
    const name = wordsOf(`moves of ${table.name} are guarded`).join("_");
    const moves = `the steps that change ${table.name}.${table.stateField}`;
    const ifYes = `Each of ${moves} is refused unless the lifecycle allows that move.`;
    const ifNo = `None of ${moves} tests the old value unless it says so.`;
    const ask = `Are ${moves} refused when the lifecycle has no such move? Their text has no test of it.`;
    if (!builder.silences.has(name)) builder.silences.set(name, { name, span, ask, ifYes, ifNo });
    const where = andAll([statement.where, isIn(table.stateField, sources)]);
    const body: Step[] = [
      { ...step, statement: { ...statement, where }, prose: undefined },
      { kind: "require", condition: ANY_ROW, span },
    ];
    return [{ kind: "if", condition: bare(name), body, otherwise: [step], span }];
  });
}

const silenceTested = (step: Step): string | undefined =>
  step.kind === "if" && step.condition.kind === "variable" ? step.condition.name : undefined;

/** Whether a flow stops does not matter once it has nothing left to do. */
function withoutIdleStops(builder: FlowBuilder, steps: Steps): Steps {
  const all = allSteps(steps);
  const idle = new Set(all.slice(all.findLastIndex(isEffect) + 1));
  return replaceSteps(steps, (step) =>
    idle.has(step) && builder.silences.has(silenceTested(step) ?? "") ? [] : undefined,
  );
}

export function withSilences(builder: FlowBuilder, read: Steps): { steps: Steps; unstated: UnstatedDraft[] } {
  const steps = withGuardedMoves(builder, withTransaction(builder, withoutIdleStops(builder, read)));
  const tested = new Set(allSteps(steps).map(silenceTested));
  const unstated = [...builder.silences.values()].filter(({ name, yes, no }) => yes ?? no ?? tested.has(name));
  return { steps, unstated };
}

/** Flows that leave one thing open share its question. */
export function joined(silences: readonly UnstatedDraft[]): UnstatedDraft[] {
  return groupsOf(silences, ({ name }) => name).map((group) => ({
    ...group[0],
    yes: group.flatMap(({ yes = [] }) => yes),
    no: group.flatMap(({ no = [] }) => no),
  }));
}
