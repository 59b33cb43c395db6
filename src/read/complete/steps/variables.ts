import type { Operation } from "../../../model/design.js";
import type { SelectItem, Statement } from "../../../model/sql.js";
import { allSteps, replaceSteps, type Step, type Steps } from "../../../model/steps.js";
import { type ColumnsOf, outputName } from "../../../sql/output-names.js";
import { itemsOf } from "../../../sql/walk.js";
import { NameIndex, spellingKey } from "../../names.js";
import { didYouMean } from "../../suggest.js";
import type { Remarks } from "../remarks.js";
import { everywhere, mapStep, mapSteps } from "./map-step.js";
import { builtInVariables, freeUses, namesBoundBy } from "./parameters.js";

/** Gives all the spellings of one name the first that it meets. */
export class Spellings {
  private readonly index = new NameIndex<string>(spellingKey);

  constructor(names: readonly string[] = []) {
    for (const name of names) this.spell(name);
  }

  readonly spell = (name: string): string => {
    if (this.index.get(name) === undefined) this.index.add(name, name);
    return this.index.get(name) ?? name;
  };

  get names(): string[] {
    return this.index.names();
  }
}

type Spell = Spellings["spell"];

function withOutputs<S extends Statement>(statement: S, spell: Spell): S {
  const items = itemsOf(statement).map((item): SelectItem => {
    if (item.kind === "all") return item;
    const name = item.alias ?? outputName(item.expr);
    return spell(name) === name ? item : { ...item, alias: spell(name) };
  });
  return statement.kind === "select" ? { ...statement, items } : { ...statement, returning: items };
}

function withBindings(step: Step, spell: Spell): Step {
  if (step.redis?.result !== undefined) {
    const { redis, ...plain } = step;
    return { ...withBindings(plain, spell), redis: { ...redis, result: spell(step.redis.result) } };
  }
  if (step.kind === "sql") return { ...step, statement: withOutputs(step.statement, spell) };
  if (step.kind === "forRows") return { ...step, query: withOutputs(step.query, spell) };
  if (step.kind === "let" || step.kind === "get" || step.kind === "forItems")
    return { ...step, name: spell(step.name) };
  if (step.kind === "forEntries") return { ...step, keyName: spell(step.keyName), valueName: spell(step.valueName) };
  return "result" in step && step.result ? { ...step, result: spell(step.result) } : step;
}

/** Each variable in one spelling: that of the message's field, else of the column or step that binds it. */
export function spellVariables(operation: Operation, fields: readonly string[], columnsOf: ColumnsOf): Operation {
  const bound = allSteps(operation.steps).flatMap((step) => namesBoundBy(step, columnsOf));
  const { spell } = new Spellings([...builtInVariables(operation.trigger), ...fields, ...bound]);
  const change = everywhere((expr) => (expr.kind === "variable" ? { ...expr, name: spell(expr.name) } : expr));
  const steps = mapSteps(operation.steps, (step) => withBindings(mapStep(step, change), spell));
  const params = operation.params && Object.entries(operation.params).map(([name, values]) => [spell(name), values]);
  return { ...operation, steps, ...(params && { params: Object.fromEntries(params) }) };
}

/** A step that cannot be simulated. Of a block, nothing is kept. */
export function unreadStep(step: Step, reason: string, textOf: (step: Step) => string): Step {
  return {
    kind: "unread",
    text: step.prose ?? textOf(step),
    reason,
    span: step.span,
    ...(step.prose && { prose: step.prose }),
  };
}

/** A bare name that nothing has bound is an error, unless a step that was not read may have bound it. */
export function checkBareNames(
  operation: Operation,
  columnsOf: ColumnsOf,
  remarks: Remarks,
  textOf: (step: Step) => string,
): Steps {
  const parameters = new Set<string>();
  const unread = new Map<Step, Step>();
  const steps = allSteps(operation.steps);
  const firstUnread = steps.find(({ kind }) => kind === "unread")?.span.start ?? Number.POSITIVE_INFINITY;
  for (const { name, bare, step } of freeUses(operation, columnsOf)) {
    if (!bare) parameters.add(name);
    if (parameters.has(name)) continue;
    if (operation.confidence === "suspected" || step.span.start > firstUnread) {
      unread.set(step, unreadStep(step, `no step that was read gives \`${name}\` a value`, textOf));
      continue;
    }
    const known = steps.flatMap((each) => namesBoundBy(each, columnsOf)).filter((each) => each !== name);
    const mend =
      didYouMean(name, [...known, "rows"]) ?? `Read it in an earlier step, or write \`:${name}\` for a parameter.`;
    remarks.report({ span: step.span, message: `no earlier step gives \`${name}\` a value`, mend });
  }
  return replaceSteps(operation.steps, (step) => (unread.has(step) ? [unread.get(step) ?? step] : undefined));
}
