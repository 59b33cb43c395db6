/** A step that no longer sees something, only because its time has passed. */

import { stepsOf } from "../../../analysis/access/of-tables.js";
import type { Anomaly } from "../../../explore/observed/anomaly.js";
import { movesOf } from "../../../explore/observed/trail.js";
import { historyOf } from "../../../explore/observed/writes.js";
import type { Design, Operation } from "../../../model/design.js";
import type { Expr, Statement } from "../../../model/sql.js";
import type { Step } from "../../../model/steps.js";
import type { Event, EventOf } from "../../../simulate/events.js";
import { isOrderingOperator } from "../../../simulate/expression/operators.js";
import { addressOf } from "../../../simulate/world.js";
import { literal } from "../../../sql/build.js";
import { allExpressions, mapStatement } from "../../../sql/walk.js";
import { lineOf, rowText } from "../phrases.js";
import { keyNameOf } from "../redis/phrases.js";
import type { PlainCause } from "./cause.js";

const origin = ({ span }: Step): PlainCause["origin"] => ({ span, role: "what no longer sees it" });

/** The column of `expires_at > now()`, in either spelling. */
function deadlineIn(expr: Expr): string | undefined {
  if (expr.kind !== "binary" || !isOrderingOperator(expr.op)) return undefined;
  const [later, earlier] = expr.op.startsWith(">") ? [expr.left, expr.right] : [expr.right, expr.left];
  return later.kind === "column" && earlier.kind === "call" && earlier.name === "now" ? later.name : undefined;
}

function withoutDeadlines<S extends Statement>(statement: S): S {
  return mapStatement(statement, (expr) => (deadlineIn(expr) === undefined ? expr : literal(true)));
}

/** The first read that would have answered otherwise, had a row's deadline not passed. */
export function lapsedRow({ trial: { lab }, trail }: Anomaly): PlainCause | undefined {
  for (const { events, world, previous } of movesOf(trail)) {
    for (const event of events) {
      if (event.kind !== "sql" || event.statement.kind !== "select" || !event.step) continue;
      const [column] = allExpressions(event.statement).flatMap((expr) => deadlineIn(expr) ?? []);
      if (column === undefined) continue;
      const { committed } = (previous?.world ?? world).database;
      const plain = { ...event.statement, lock: undefined };
      const [seen, whole] = [plain, withoutDeadlines(plain)].map((query) =>
        lab.machine.database.query(committed, query, event.environment),
      );
      if (!seen || !whole || JSON.stringify(seen.rows) === JSON.stringify(whole.rows)) continue;
      const left = whole.reads.find(
        ({ table, row }) =>
          column in row.values && !seen.reads.some((read) => read.table === table && read.row.id === row.id),
      );
      if (!left) continue;
      const row = rowText(lab.design, left.table, left.row.values);
      const text = `The read on ${lineOf(event.step)} leaves out ${row}, whose ${column} has passed.`;
      return { text, origin: origin(event.step) };
    }
  }
  return undefined;
}

/** The step of these later events that looks for the entry. A loop over no entries leaves no event of its own. */
function lookFor({ cell }: EventOf<"expired">, later: readonly Event[], operation: Operation): Step | undefined {
  const address = addressOf(cell.resource, cell.instance, cell.key);
  const uses = later.filter((event) => "cell" in event && event.cell.resource === cell.resource && event.by);
  const own = uses.find(
    (event) => "cell" in event && addressOf(cell.resource, event.cell.instance, event.cell.key) === address,
  );
  if (own) return own.kind === "get" && !own.present ? own.step : undefined;
  const isIdle = !later.some(({ kind, by }) => kind === "pass" && by?.program.operation === operation);
  const [first] = stepsOf(operation);
  return isIdle && first?.kind === "forEntries" && first.resource === cell.resource ? first : undefined;
}

/** An entry that had expired when `operation` came to look for it. */
export function lapsedEntry({ trail }: Anomaly, operation: Operation, design: Design): PlainCause | undefined {
  const { events } = historyOf(trail);
  for (const [at, event] of events.entries()) {
    const later =
      event.kind === "expired" ? events.slice(at).filter(({ by }) => by?.program.operation === operation) : [];
    const step = event.kind === "expired" && later.length > 0 ? lookFor(event, later, operation) : undefined;
    if (event.kind !== "expired" || !step) continue;
    const text = `${keyNameOf(design, event.cell)} has expired by then, so ${operation.name} does not find it on ${lineOf(step)}.`;
    return { text, origin: origin(step) };
  }
  return undefined;
}
