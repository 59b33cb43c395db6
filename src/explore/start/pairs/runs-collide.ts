import { familyOf } from "../../../analysis/access/conflicts.js";
import {
  footprintOfStatement,
  footprintOfStep,
  tablesTouched,
  tablesWritten,
} from "../../../analysis/access/footprint.js";
import { rowOf } from "../../../analysis/access/of-instructions.js";
import { tablesBeside } from "../../../analysis/access/references.js";
import { clash, type Touch } from "../../../analysis/access/touches.js";
import { writeLocksIn } from "../../../analysis/access/write-locks.js";
import { memoised } from "../../../model/collections.js";
import { named } from "../../../model/design.js";
import { primaryKeyOf } from "../../../model/entity.js";
import { partsOfCommand } from "../../../model/redis/meaning.js";
import type { Statement } from "../../../model/sql.js";
import { resourceOf, type Step } from "../../../model/steps.js";
import type { Event, EventOf } from "../../../simulate/events.js";
import { factsOfStatement } from "../../../sql/stores.js";
import { statementsIn } from "../../../sql/walk.js";
import { eventsOf } from "../../observed/trail.js";
import type { Lab } from "../../prepared-design.js";
import type { Probe } from "../paths/single-run.js";

/** What a run really touched. Two runs that never touch the same thing go the same way side by side. */

function whole(tables: readonly string[], writes: boolean): Touch[] {
  return tables.map((name) => ({ name, writes }));
}

/** An insert of one row, which can meet another only on its primary key or at a parent. */
function insertTouches(lab: Lab, { statement, answer }: EventOf<"sql">): Touch[] | undefined {
  const entity =
    statement.kind === "insert" && statementsIn(statement).length === 1
      ? named(lab.design.entities, statement.table)
      : undefined;
  const [change, second] = answer.changes;
  const [key, ...rest] = entity ? primaryKeyOf(entity) : [];
  if (!entity || !change?.after || second || key === undefined || rest.length > 0 || entity.keys.length > 1)
    return undefined;
  if (entity.exclusions || entity.triggers || lab.machine.database.prepare(statement).manner?.looksFirst)
    return undefined;
  const parents = entity.references.map(({ parent, columns }) => ({
    name: parent,
    writes: true,
    row: columns.length === 1 ? String(change.after?.[columns[0] ?? ""]) : undefined,
  }));
  return [{ name: entity.name, writes: true, row: String(change.after[key]) }, ...parents];
}

const pointsIn = memoised((lab: Lab) => memoised((statement: Statement) => rowOf(statement, lab.design)));

function statementTouches(lab: Lab, event: EventOf<"sql">): Touch[] {
  const { design } = lab;
  const { statement, environment, answer } = event;
  const footprint = footprintOfStatement(statement, design);
  const written = tablesWritten(footprint);
  const { locksGaps = false } = factsOfStatement(design, statement);
  const locks =
    footprint.rowLocks.size > 0 || lab.machine.isolation === "serializable" || (locksGaps && written.length > 0);
  const point = pointsIn(lab)(statement);
  // InnoDB locks the gap where a row is missing.
  if (point && (answer.count > 0 || !locksGaps)) {
    const row = String(point.kind === "variable" ? environment.variable(point.name) : point.value);
    return tablesTouched(footprint).map((name) => ({ name, writes: locks || written.length > 0, row }));
  }
  const tables = tablesTouched(footprint);
  return (
    insertTouches(lab, event) ?? [
      ...whole(tables.length > 0 ? tables : ["advisory locks"], locks || tables.length === 0),
      ...whole([...written, ...tablesBeside(written, design)], true),
    ]
  );
}

/** What a command does to a collection, or whether a watch holds, depends on more than the items that it has met. */
function commandTouches({ design }: Lab, step: Step): Touch[] {
  return partsOfCommand(step).flatMap((part) => {
    const { name, redis } = named(design.resources, resourceOf(part) ?? "") ?? {};
    const isWide = redis && (redis.type !== "string" || step.redis?.name === "WATCH");
    return isWide ? whole([`resource ${name}`], part.kind !== "get") : [];
  });
}

function eventTouches(lab: Lab, event: Event): Touch[] {
  const { step } = event;
  if (event.kind === "sql") return statementTouches(lab, event);
  if (event.kind === "redis" && step) return commandTouches(lab, step);
  if (event.kind === "control" && step) return whole([...footprintOfStep(step, lab.design).rowLocks], true);
  if (event.kind === "error" && step) {
    const tables = tablesTouched(footprintOfStep(step, lab.design));
    return whole([...tables, ...tablesBeside(tables, lab.design)], true);
  }
  if (event.kind === "get" || event.kind === "write" || event.kind === "lifetime")
    return [{ name: `resource ${event.cell.resource}`, writes: event.kind !== "get", row: event.cell.key.join() }];
  if (event.kind === "lock") return whole([`resource ${event.resource}`], true);
  return event.kind === "call" ? whole([`external ${familyOf(event.effect.external, lab.design) ?? ""}`], true) : [];
}

const touchesIn = memoised((lab: Lab) =>
  memoised(({ trails }: Probe): Touch[] => {
    const events = trails.flatMap(eventsOf);
    const { instructions = [] } = events[0]?.by?.program ?? {};
    // These leave no event where the resource is empty.
    const sweeps = instructions.flatMap(({ step }) =>
      step?.kind === "clear" || step?.kind === "forEntries" ? `resource ${step.resource}` : [],
    );
    const operation = events[0]?.by?.program.operation;
    const { taken = [], late = [] } = operation ? writeLocksIn(lab.design)(operation) : {};
    return [
      ...events.flatMap((event) => eventTouches(lab, event)),
      ...whole([...sweeps, ...late], true),
      ...whole(taken, false),
    ];
  }),
);

export function makeContact(lab: Lab, a: Probe, b: Probe): boolean {
  return clash(touchesIn(lab)(a), touchesIn(lab)(b));
}
