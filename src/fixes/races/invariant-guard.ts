import { statementsOf, writesTo } from "../../analysis/access/of-tables.js";
import { tableOf } from "../../analysis/statements.js";
import { unique } from "../../model/collections.js";
import type { Design, Invariant, Operation } from "../../model/design.js";
import { type Expr, OPPOSITES, type Select, type Update } from "../../model/sql.js";
import type { Step, Steps } from "../../model/steps.js";
import { column, literal } from "../../sql/build.js";
import { equals, negated, ROWS } from "../../sql/compose.js";
import { tablesRead } from "../../sql/scope.js";
import { andAll, conjuncts, labelOf, mapExpr, subExpressions } from "../../sql/walk.js";
import { guarded } from "../editing/conditions.js";
import * as flow from "../editing/flow.js";
import { checkingWrite } from "../editing/row-checks.js";
import { sqlStep } from "../editing/steps.js";
import { inOneTransaction, mainWrites, writingAtOnce } from "../editing/transactions.js";
import { racersOf, type Site } from "../flaw.js";
import { offer, type Technique } from "../technique.js";

/** Whether a literal, or a comparison of two, holds; undefined for any other condition. */
function settled(part: Expr): boolean | undefined {
  if (part.kind === "literal" && typeof part.value === "boolean") return part.value;
  if (part.kind !== "binary" || part.left.kind !== "literal" || part.right.kind !== "literal") return undefined;
  const isSame = part.left.value === part.right.value;
  if (part.op === "=") return isSame;
  return part.op === "<>" ? !isSame : undefined;
}

/** `a - b < 0` as `a < b`, which also holds up where the column is unsigned. */
function withoutDifference(part: Expr): Expr {
  if (part.kind !== "binary" || !OPPOSITES[part.op] || part.right.kind !== "literal" || part.right.value !== 0)
    return part;
  return part.left.kind === "binary" && part.left.op === "-"
    ? { ...part, left: part.left.left, right: part.left.right }
    : part;
}

/** That the updated row will not be one that the query finds. Undefined where the update cannot make it one. */
function guardFor(never: Select, update: Update): Expr | undefined {
  const [source] = never.from;
  if (!source || !never.where || tableOf(never) !== update.table || never.groupBy.length) return undefined;
  const outer = new Set(subExpressions(never.where));
  const after = mapExpr(never.where, (expr) => {
    if (expr.kind !== "column" || !(outer.has(expr) || expr.table === labelOf(source))) return expr;
    const own = outer.has(expr) ? column(expr.name) : column(expr.name, update.alias ?? update.table);
    return update.set.find((assignment) => assignment.column === expr.name)?.value ?? own;
  });
  const parts = conjuncts(after).map(withoutDifference);
  const open = andAll(parts.filter((part) => settled(part) === undefined));
  return open && !parts.some((part) => settled(part) === false) ? negated(open) : undefined;
}

function guardingUpdates(design: Design, operation: Operation, { never }: Invariant): Steps {
  return statementsOf(operation).reduce((steps, { step, statement }) => {
    const guard = flow.isSql(step, "update") && statement === step.statement && guardFor(never, step.statement);
    if (!guard) return steps;
    const update = guarded(step, [guard]);
    if (update === step) return steps;
    return writingAtOnce(checkingWrite(design, operation, flow.replacing(steps, step, update), update));
  }, operation.steps);
}

/** Runs the invariant's own query after the writes, and rolls back if it finds anything. */
function checkingAfter({ steps }: Operation, { never }: Invariant, isSerializable: boolean): Steps | undefined {
  const writes = mainWrites(steps);
  const last = writes.at(-1);
  if (!last) return undefined;
  const { span } = last;
  const query = sqlStep({ ...never, items: [{ kind: "value", expr: literal(1) }] }, span);
  const verdict: Step = { kind: "require", condition: equals(ROWS, literal(0)), span };
  const checked = flow.insertingAfter(steps, last, query, verdict);
  return inOneTransaction(checked, [...writes, query], isSerializable ? "serializable" : undefined);
}

function writersUnder(design: Design, { never }: Invariant): Operation[] {
  return unique(tablesRead(never).flatMap((table) => writesTo(design, table).map(({ operation }) => operation)));
}

const REJECTED = "A request that would break it is rejected: answer it with 409.";

/** The operations to change: the one at fault, and failing that its rival too. */
function groupsAt(design: Design, site: Site, invariant: Invariant): [Operation[], ...Operation[][]] {
  const racers = site.operation ? racersOf(site) : writersUnder(design, invariant);
  const own = racers.slice(0, site.operation ? 1 : undefined);
  return racers.length > own.length ? [own, racers] : [own];
}

export const invariantGuard: Technique = ({ site }, design) => {
  const { invariant } = site;
  if (!invariant || invariant.when === "settled") return [];
  const edits = groupsAt(design, site, invariant).map((group) =>
    flow.changed(group, (each) => guardingUpdates(design, each, invariant)),
  );
  return edits.flatMap((operations) => offer("Make the invariant a condition of the update", REJECTED, operations));
};

/** The last resort: it reads all that the invariant covers, on every request. */
export const invariantCheck: Technique = ({ site }, design) => {
  const { invariant } = site;
  if (!invariant || invariant.when === "settled") return [];
  const groups = groupsAt(design, site, invariant);
  const title = "Check the invariant before the commit";
  const cost = `${REJECTED} Narrow the query to the rows that the request touched.`;
  return [
    ...offer(
      title,
      cost,
      flow.changed(groups[0], (each) => checkingAfter(each, invariant, false)),
    ),
    ...groups.flatMap((group) =>
      offer(
        `${title}, in a serializable transaction`,
        `${cost} One of two that conflict must be retried.`,
        flow.changed(group, (each) => checkingAfter(each, invariant, true)),
      ),
    ),
  ];
};
