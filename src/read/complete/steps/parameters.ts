import { unique } from "../../../model/collections.js";
import { itemVariables } from "../../../model/control.js";
import { type Design, named, type Operation, type Trigger } from "../../../model/design.js";
import { expressionsOfStep, type Step, type Steps, statementOf } from "../../../model/steps.js";
import { type ColumnsOf, outputNames } from "../../../sql/output-names.js";
import { allExpressions } from "../../../sql/walk.js";

/** A use of a variable that no earlier step on the way to it has bound. */
interface FreeUse {
  readonly name: string;
  readonly bare: boolean;
  readonly step: Step;
}

/** The variables that an operation has without binding them and that are no parameters. */
export function builtInVariables({ kind }: Trigger): string[] {
  return ["rows", ...(kind === "queue" ? ["message_id"] : []), ...(kind === "evict" ? ["key"] : [])];
}

/** The variables that the step itself binds. */
export function namesBoundBy(step: Step, columnsOf: ColumnsOf): string[] {
  const statement = statementOf(step);
  if (statement) return outputNames(statement, columnsOf);
  if (step.redis) return step.redis.result === undefined ? [] : [step.redis.result];
  if (step.kind === "let" || step.kind === "get") return [step.name];
  if (step.kind === "forItems") return itemVariables(step);
  if (step.kind === "forEntries") return [step.keyName, step.valueName];
  return "result" in step && step.result !== undefined ? [step.result] : [];
}

/** In the order written. */
export function freeUses({ steps, trigger }: Pick<Operation, "steps" | "trigger">, columnsOf: ColumnsOf): FreeUse[] {
  const uses: FreeUse[] = [];
  const bound = new Set(builtInVariables(trigger));
  /** Gives the names that the block was the first to bind. */
  const walk = (block: Steps): string[] =>
    block.flatMap((step) => {
      const statement = statementOf(step);
      for (const expr of [...(statement ? [statement] : []), ...expressionsOfStep(step)].flatMap(allExpressions)) {
        if (expr.kind === "variable" && !bound.has(expr.name)) uses.push({ name: expr.name, bare: !!expr.bare, step });
      }
      const own = bind(namesBoundBy(step, columnsOf));
      if (step.kind === "if") return bind([step.body, step.otherwise].flatMap(branch));
      if (step.kind === "try") return [step.body, ...step.handlers.map(({ body }) => body)].flatMap(walk);
      return "body" in step ? [...own, ...walk(step.body)] : own;
    });
  const bind = (names: readonly string[]): string[] => names.filter((name) => !bound.has(name) && bound.add(name));
  /** What one branch binds is not there in the other, nor afterwards when the branch ends the request. */
  const branch = (block: Steps): string[] => {
    const added = walk(block);
    for (const name of added) bound.delete(name);
    return block.at(-1)?.kind === "end" ? [] : added;
  };
  walk(steps);
  return uses;
}

/**
 * The `:names` that nothing has bound, in the order of their first use: a request's parameters, or the fields that
 * a consumer expects. `rows`, a consumer's `message_id` and an eviction's `key` are not among them.
 */
export function parametersOf(operation: Operation, design: Pick<Design, "entities">): string[] {
  const columnsOf: ColumnsOf = (table) => named(design.entities, table)?.columns.map(({ name }) => name);
  return unique(freeUses(operation, columnsOf).map(({ name }) => name));
}
