import { assignedTo, columnNamesIn, takesAdvisoryLock } from "../../analysis/statements.js";
import { spokenDuration } from "../../analysis/wording.js";
import { columnsChanged } from "../../explore/outcome/writes.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Row, Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { counted } from "../../model/wording.js";
import type { RowChange } from "../../simulate/database/types.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { tablesRead } from "../../sql/scope.js";
import { entryText, pairsText, rowText, valueText } from "./phrases.js";

/** One event in a few words. */

const MOST_COLUMNS = 2;

function isRelative(statement: Statement, column: string): boolean {
  const value = assignedTo(statement, column);
  return value?.kind === "binary" && columnNamesIn(value).includes(column);
}

function amountText(amount: number, place: string): string {
  return amount < 0 ? `take ${-amount} from ${place}` : `add ${amount} to ${place}`;
}

function updateText(statement: Statement, before: Row, after: Row): string {
  const changed = columnsChanged({ before, after });
  const written = statement.kind === "update" ? statement.set.map(({ column }) => column) : changed;
  const columns = [...new Set([...changed, ...written])].slice(0, MOST_COLUMNS);
  const relative = columns.filter((column) => isRelative(statement, column) && typeof after[column] === "number");
  const plain = columns.filter((column) => !relative.includes(column));
  return [
    ...(plain.length > 0 ? [`set ${pairsText(after, plain)}`] : []),
    ...relative.map((column) => amountText(Number(after[column]) - Number(before[column]), column)),
  ].join(", ");
}

function changeText(
  design: Design,
  statement: Statement,
  changes: readonly RowChange[],
  isOneOfSeveral: (table: string) => boolean,
): string {
  const table = statement.kind === "select" ? changes[0]?.table : statement.table;
  const own = changes.filter((change) => change.table === table);
  const { before, after } = own[0] ?? {};
  const many = own.length > 1 ? counted(own.length, "row") : undefined;
  if (table === undefined || (!before && !after)) return `update ${table}, no change`;
  if (!before) return `insert ${many ? `${many} ` : ""}into ${table}`;
  if (!after) return `delete ${many ? `${many} of ${table}` : rowText(design, table, before)}`;
  const text = updateText(statement, before, after);
  if (many) return `${text} in ${many}`;
  return isOneOfSeveral(table) ? `${text} in ${rowText(design, table, after)}` : text;
}

function readText(design: Design, { statement, answer, lagging }: EventOf<"sql">): string {
  const [table] = tablesRead(statement);
  const [row] = answer.rows;
  const lag = lagging ? "replica is behind: " : "";
  const verb = statement.kind === "select" && statement.lock ? "lock and read" : `${lag}read`;
  if (table === undefined)
    return takesAdvisoryLock(statement) ? "take the advisory lock" : `read ${pairsText(row ?? {})}`;
  if (!row) return `${lag}find no row in ${table}`;
  if (answer.rows.length > 1) return `${verb} ${counted(answer.rows.length, "row")} of ${table}`;
  const entity = named(design.entities, table);
  const columns = Object.keys(row).filter(
    (column) => !(entity && primaryKeyOf(entity).includes(column)) && !/^[$?]/.test(column),
  );
  return columns.length > 0
    ? `${verb} ${pairsText(row, columns.slice(0, MOST_COLUMNS))}`
    : `${verb} ${rowText(design, table, answer.reads[0]?.row.values)}`;
}

function sqlText(design: Design, event: EventOf<"sql">, isOneOfSeveral: (table: string) => boolean): string {
  const { statement, answer } = event;
  if (statement.kind === "select" && answer.changes.length === 0) return readText(design, event);
  if (answer.count > 0 || statement.kind === "select")
    return changeText(design, statement, answer.changes, isOneOfSeveral);
  return statement.kind === "insert"
    ? `insert nothing into ${statement.table}`
    : `${statement.kind} of ${statement.table} matches nothing`;
}

function writeText({ cell, before, after, step }: EventOf<"write">): string {
  const place = entryText(cell.resource, cell.key);
  if (after === undefined) return `remove ${place}`;
  return step?.kind === "add"
    ? amountText(Number(after) - Number(before ?? 0), place)
    : `set ${place} = ${valueText(after)}`;
}

function shortName(step: Step | undefined): string {
  if (step?.kind === "call") return step.external;
  if (step?.kind === "publish") return `publish ${step.queue}`;
  return step?.kind === "commit" ? "commit" : `line ${step?.span.line}`;
}

function retryText({ by }: Event): string | undefined {
  if (!by || by.number === 1) return undefined;
  return by.program.operation.trigger.kind === "request" ? "the client retries" : "get the message again";
}

function getText({ present, cell }: EventOf<"get">): string {
  const place = entryText(cell.resource, cell.key);
  return present || cell.value !== null ? `read ${place} = ${valueText(cell.value)}` : `miss ${place}`;
}

function callText({ effect, result }: EventOf<"call">): string {
  const call = `call ${effect.external}`;
  if (result === "repeat") return `${call} (same key: no effect)`;
  return effect.result === null || result === "effect" ? call : `${call}: ${valueText(effect.result)}`;
}

function faultMoment(design: Design, { fault, resource, step }: EventOf<"fault">): string {
  if (fault === "expiry") {
    const ttl = named(design.resources, resource ?? "")?.ttl;
    return ttl === undefined ? "the deadline passes" : `${resource} expires after ${spokenDuration(ttl)}`;
  }
  const name = shortName(step);
  return {
    crash: "crash",
    failure: `${name} fails`,
    timeout: "it times out",
    refusal: `${name} refuses`,
    "lost reply": "the reply is lost",
    redelivery: "the acknowledgement is lost",
  }[fault];
}

/** Undefined for an event that is no moment of its own. `isOneOfSeveral` says where a row has to be named. */
export function momentText(
  design: Design,
  event: Event,
  isOneOfSeveral: (table: string) => boolean,
): string | undefined {
  switch (event.kind) {
    case "start":
      return retryText(event);
    case "sql":
      return sqlText(design, event, isOneOfSeveral);
    case "wait":
      return `wait for a lock${event.table ? ` on ${event.table}` : ""}`;
    case "commit":
      return event.single ? undefined : "commit";
    case "rollback":
      return "roll back";
    case "get":
      return getText(event);
    case "write":
      return writeText(event);
    case "lock":
      return `lock ${event.resource}${event.outlived ? " once it expires" : ""}`;
    case "call":
      return callText(event);
    case "publish":
      return `publish ${event.message.queue}`;
    case "show":
      return `show ${event.label} = ${valueText(event.value)}`;
    case "error":
      return event.reason === "declined" ? undefined : event.detail;
    case "fault":
      return faultMoment(design, event);
    case "end":
      return event.ending === "ok" ? undefined : event.ending;
    case "hang":
      return "wait for ever";
    case "restart":
      return "restart";
    case "time":
      return "time passes";
    case "evict":
      return `evict ${entryText(event.cell.resource, event.cell.key)}`;
    default:
      return undefined;
  }
}
