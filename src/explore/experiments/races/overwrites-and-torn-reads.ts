import { footprintOfStatement } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { columnSlot } from "../../../analysis/dataflow/slots.js";
import { isMirrorColumn } from "../../../analysis/state/declared-mirrors.js";
import { memoised } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Statement, Value } from "../../../model/sql.js";
import { allSteps, expressionsOfStep, type Step, statementOf } from "../../../model/steps.js";
import type { Event } from "../../../simulate/events.js";
import { isGenerated, isTime } from "../../../simulate/generated.js";
import { cellsOfKey } from "../../../simulate/redis/key.js";
import { type Attempt, addressOf, type World } from "../../../simulate/world.js";
import { allExpressions, rowUpdateOf, variablesIn } from "../../../sql/walk.js";
import type { AnomalyDetail } from "../../observed/anomaly.js";
import { movesOf, type Trail } from "../../observed/trail.js";
import { columnsChanged, historyOf, type Write, wouldMoveAnyway } from "../../observed/writes.js";
import { outcomeLens } from "../../outcome/compared-state.js";
import type { Lab } from "../../prepared-design.js";

/** Two judgements of a request that has just ended ok, which look at its whole run and not at the outcome. */

/** Whether the statement itself looks at the column, in its condition or in the new value. */
function consults(statement: Statement, column: string, where: "condition" | "value"): boolean {
  const clause = rowUpdateOf(statement);
  const expr =
    where === "condition" ? clause?.where : clause?.set?.find((assignment) => assignment.column === column)?.value;
  return (
    expr !== undefined &&
    allExpressions(expr).some((node) => node.kind === "column" && node.name === column && node.table !== "excluded")
  );
}

function isGuardedBy({ event }: Write, column: string): boolean {
  return event.kind === "sql" && consults(event.statement, column, "condition");
}

function overwrites({ event, step, after }: Write, column: string): boolean {
  return (
    after !== undefined && (event.kind === "write" ? step.kind === "set" : !consults(event.statement, column, "value"))
  );
}

/** As a SELECT of a row's key, it learns nothing of the value. */
function seesOnlyThatItIsThere(event: Event): boolean {
  const command = event.step?.redis?.name ?? "";
  return event.kind === "get" && event.cell.value !== null && ["EXISTS", "HEXISTS", "TTL", "PTTL"].includes(command);
}

/** The writer's last look at the field before its write, with what it saw. */
function lastRead(
  lab: Lab,
  events: readonly Event[],
  write: Write,
  column: string,
): { read: Event; saw: Value } | undefined {
  for (const read of events.slice(0, write.at).reverse()) {
    if (read.by !== write.by || seesOnlyThatItIsThere(read)) continue;
    if (read.kind === "get" && addressOf(read.cell.resource, read.cell.instance, read.cell.key) === write.id)
      return { read, saw: read.cell.value };
    if (read.kind !== "sql") continue;
    if (read.answer.changes.some(({ table, id }) => table === write.subject && id === write.id)) return undefined;
    const row = read.answer.reads.find(({ table, row }) => table === write.subject && row.id === write.id)?.row;
    if (row && footprintOfStatement(read.statement, lab.design).reads.get(write.subject)?.has(column))
      return { read, saw: row.values[column] ?? null };
  }
  return undefined;
}

function isJudged(lab: Lab, { kind, subject, after }: Write, column: string): boolean {
  if (kind === "entry") return !outcomeLens(lab).hidesResource(subject);
  const isStamp = isTime(after?.[column] ?? null) && isGenerated(after?.[column] ?? null);
  return (
    !isStamp &&
    !(after?.[column] === null && lab.roles.has(columnSlot(subject, column), "claim")) &&
    !isMirrorColumn(lab.design, subject, column) &&
    !lab.roles.has(columnSlot(subject, column), "attempts") &&
    !outcomeLens(lab).hidesTable(subject)
  );
}

function mayOverwrite(step: Step): boolean {
  const statement = statementOf(step);
  if (!statement) return step.kind === "set";
  return (rowUpdateOf(statement)?.set ?? []).some(
    ({ column }) => !consults(statement, column, "value") && !consults(statement, column, "condition"),
  );
}

export const readsThenOverwrites = memoised(({ steps }: Operation): boolean => {
  const all = allSteps(steps);
  const read = all.findIndex(
    (step) => step.kind === "get" || step.kind === "forEntries" || statementOf(step)?.kind === "select",
  );
  return read >= 0 && all.slice(read).some(mayOverwrite);
});

export const showsValues = memoised(({ steps }: Operation): boolean =>
  allSteps(steps).some(({ kind }) => kind === "show"),
);

/** Both read one version of a field and both overwrote it, with different values. */
export function overwriteBy(lab: Lab, trail: Trail, attempt: Attempt): AnomalyDetail | undefined {
  const { events, writes } = historyOf(trail);
  for (const second of writes.filter(({ by, before }) => by === attempt && before)) {
    const first = writes.findLast(
      ({ id, subject, standsAt }) => id === second.id && subject === second.subject && standsAt < second.at,
    );
    if (!first || first.by === attempt) continue;
    for (const column of columnsChanged(second).filter(
      (name) => columnsChanged(first).includes(name) && isJudged(lab, second, name),
    )) {
      if (!overwrites(first, column) || !overwrites(second, column) || isGuardedBy(second, column)) continue;
      const version = first.before?.[column] ?? named(lab.design.resources, first.subject)?.initial ?? null;
      const look = lastRead(lab, events, second, column);
      const firstLooked = isGuardedBy(first, column) || lastRead(lab, events, first, column)?.saw === version;
      if (look?.saw !== version || !firstLooked || wouldMoveAnyway(look.read, second, column)) continue;
      return { kind: "overwrite", column, read: look.read, first, second };
    }
  }
  return undefined;
}

const shownNames = memoised((operation: Operation): ReadonlySet<string> => {
  const steps = allSteps(operation.steps).filter(({ kind }) => kind === "show" || kind === "let");
  return new Set(steps.flatMap(expressionsOfStep).flatMap((expr) => variablesIn(expr)));
});

/** Whether the read would give the same in another world, as far as it is shown. */
function holdsIn(lab: Lab, read: Event, world: World, shown: ReadonlySet<string>): boolean {
  if (read.kind === "get") {
    const { resource, instance, key, value } = read.cell;
    const family = read.whole && named(lab.design.resources, resource)?.redis;
    if (family) return JSON.stringify(cellsOfKey(world.cells, family, key)) === JSON.stringify(read.whole);
    return (
      (world.cells.get(addressOf(resource, instance, key))?.value ?? named(lab.design.resources, resource)?.initial) ===
      value
    );
  }
  if (read.kind !== "sql" || read.statement.kind !== "select") return true;
  const visible = (rows: typeof read.answer.rows): string =>
    JSON.stringify(rows.map((row) => Object.entries(row).filter(([name]) => shown.has(name))).sort());
  const { rows } = lab.machine.database.query(
    world.database.committed,
    { ...read.statement, lock: undefined },
    read.environment,
  );
  return visible(rows) === visible(read.answer.rows);
}

/** The values that it shows held together in no committed state. */
export function tornReadBy(lab: Lab, trail: Trail, attempt: Attempt): AnomalyDetail | undefined {
  const { operation } = attempt.program;
  const sources = new Set(
    flowOf(operation, lab.design).outputs.flatMap(({ step, term }) => (step.kind === "show" ? term.reads : [])),
  );
  if (sources.size === 0) return undefined;
  const own = historyOf(trail).events.filter(({ by }) => by === attempt);
  const isJudgedRead = (event: Event): boolean =>
    event.kind === "get"
      ? !outcomeLens(lab).hidesResource(event.cell.resource)
      : event.kind === "sql" && event.statement.kind === "select" && !event.statement.lock?.wait.startsWith("skip");
  const all = own.filter((event) => event.step && sources.has(event.step) && isJudgedRead(event));
  const between = (first: Event, last: Event): Event[] => own.slice(own.indexOf(first), own.indexOf(last));
  const bindsOf = ({ step }: Event): string =>
    `${attempt.program.instructions.find((instruction) => instruction.step === step)?.binds}`;
  // A read whose variables a second read replaces, as a fallback does, is not shown.
  const replaces = (later: Event, read: Event): boolean =>
    later.step !== read.step &&
    bindsOf(later) === bindsOf(read) &&
    !between(read, later).some(({ kind }) => kind === "show");
  const reads = all.filter((read, index) => !all.slice(index + 1).some((later) => replaces(later, read)));
  const [first, last] = [reads[0], reads.at(-1)];
  // Values from before and after its own write differ on purpose.
  const writes = (event: Event): boolean =>
    event.kind === "write" || (event.kind === "sql" && event.answer.changes.length > 0);
  if (!first || !last || first === last || between(first, last).some(writes)) return undefined;
  const shown = shownNames(operation);
  return movesOf(trail).some(({ world }) => reads.every((read) => holdsIn(lab, read, world, shown)))
    ? undefined
    : { kind: "torn", reads };
}
