/** What a run needs that its document does not say. Each is worded to follow "it holds only if". */
import { footprintOf, footprintOfStep, tablesIn, tablesWritten } from "../../analysis/access/footprint.js";
import { changesOf } from "../../analysis/access/of-resources.js";
import { stepsOf } from "../../analysis/access/of-tables.js";
import { referrersOf } from "../../analysis/access/references.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf, isDeed } from "../../explore/observed/writes.js";
import { unique } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import { isMereRepeat } from "../../model/faults.js";
import type { Select } from "../../model/sql.js";
import { statementOf } from "../../model/steps.js";
import { tablesRead } from "../../sql/scope.js";
import { allExpressions } from "../../sql/walk.js";
import type { Diagnosis } from "./diagnosis.js";
import { breaksStatedRule } from "./evident-harm.js";
import { faultIn } from "./interruptions.js";

function ofSketchedFlow({ operation, site }: Diagnosis, { trial }: Anomaly): string | undefined {
  const flow = [operation, site.rival, ...trial.operations].find((each) => each?.sketched);
  return flow && `"${flow.name}", whose steps the document does not give, works as the reader filled it in`;
}

/** A document tells the steps of a flow far more often than what picks up after it has broken off. */
function ofBrokenOffWork({ isRepeat }: Diagnosis, anomaly: Anomaly): string | undefined {
  const fault = faultIn(anomaly);
  if (anomaly.kind !== "unfinished" || isRepeat || !fault || isMereRepeat(fault.fault)) return undefined;
  const { events } = historyOf(anomaly.trail);
  const isHandled = events.slice(events.indexOf(fault) + 1).some((event) => event.by === fault.by && isDeed(event));
  return isHandled ? undefined : "nothing that the document leaves out, such as a reconciliation, finishes the work";
}

/** With no race and no fault it is the input that breaks the rule, and a reading leaves out how input is validated. */
function ofChosenInput(_: Diagnosis, anomaly: Anomaly): string | undefined {
  const isChosen = anomaly.cause === "alone" && anomaly.trial.scenario === undefined;
  return isChosen && breaksStatedRule(anomaly) ? "the data and the input that the checker chose can occur" : undefined;
}

function ofChosenAnswer(_: Diagnosis, anomaly: Anomaly): string | undefined {
  const isChosen = anomaly.kind === "unwanted end" && anomaly.isOtherAnswer;
  return isChosen ? "the promise is also meant for the answer that the checker gave an external" : undefined;
}

function ofLateRequest(_: Diagnosis, anomaly: Anomaly): string | undefined {
  const isLate = anomaly.kind === "unmet" && anomaly.isAfterLaterWork;
  return isLate ? "the promise is also meant for a request that comes after the later work of the other" : undefined;
}

/** A scenario that sends a poll may be about that one run, though the poll runs on as the system settles. */
function ofFurtherRun(_: Diagnosis, anomaly: Anomaly): string | undefined {
  if (anomaly.kind !== "unwanted end") return undefined;
  const { scenario, query, trial, trail } = anomaly;
  const judged = tablesIn(query, trial.lab.design);
  const last = historyOf(trail).writes.findLast(({ subject }) => judged.includes(subject))?.by;
  const poll = last && last.seat === undefined && last.program.operation;
  return poll && poll.trigger.kind === "poll" && scenario.requests.some(({ operation }) => operation === poll.name)
    ? `the promise is also meant for the runs of "${poll.name}" that follow the scenario's own`
    : undefined;
}

function ofOverlappingJobs(_: Diagnosis, { cause, trial }: Anomaly): string | undefined {
  const isOfJobs = cause === "race" && trial.operations.every(({ trigger }) => trigger.kind === "cron");
  return isOfJobs && trial.scenario === undefined ? "two runs of scheduled jobs overlap" : undefined;
}

/** The tables in which a query finds fault with the lack of a row. */
function tablesLackingIn(query: Select): string[] {
  return allExpressions(query).flatMap((expr) => {
    if (expr.kind === "inQuery") return expr.negated ? tablesRead(expr.query) : [];
    const isAbsence = expr.kind === "unary" && expr.op === "not" && expr.operand.kind === "exists";
    return isAbsence ? tablesRead(expr.operand.query) : [];
  });
}

/** One line that sums up what a flow does may leave out the record of it, which other flows keep and no step reads. */
function ofUnmentionedRecord({ operation }: Diagnosis, anomaly: Anomaly): string | undefined {
  if (anomaly.kind !== "unwanted end" || anomaly.cause !== "alone") return undefined;
  const { design } = anomaly.trial.lab;
  const writes = stepsOf(operation).filter((step) => tablesWritten(footprintOfStep(step, design)).length > 0);
  const [line, other] = unique(writes.map(({ span }) => span.line));
  const inserts = (each: Operation, table: string): boolean => footprintOf(each, design).inserts.has(table);
  const isRead = (table: string): boolean =>
    design.operations.flatMap(stepsOf).some((step) => {
      const query = statementOf(step);
      return query?.kind === "select" && tablesIn(query, design).includes(table);
    });
  const record = tablesLackingIn(anomaly.query).find(
    (table) =>
      design.operations.some((each) => inserts(each, table)) &&
      !anomaly.trial.operations.some((each) => inserts(each, table)) &&
      !isRead(table),
  );
  return record && line !== undefined && other === undefined
    ? `line ${line}, which tells all the writes of "${operation.name}", does not just leave its record in ${record} unsaid`
    : undefined;
}

/** Only DDL says by its silence what a delete does to the children. A reading's reference says nothing of that. */
function ofUnsaidDeletePolicy(_: Diagnosis, { trial, trail }: Anomaly): string | undefined {
  const { design } = trial.lab;
  const refused = historyOf(trail).events.flatMap((event) =>
    event.kind === "error" && event.reason === "foreign key" && event.step
      ? [...footprintOfStep(event.step, design).deletes]
      : [],
  );
  const blocking = refused
    .flatMap((table) => referrersOf(table, design))
    .filter(
      ({ reference }) => reference.enforced && ["unstated", "restrict", "no action"].includes(reference.onDelete),
    );
  const [first] = blocking;
  return first && blocking.every(({ reference }) => reference.isTranslated && reference.onDelete === "unstated")
    ? `rows of ${first.child.name} block the delete of their row of ${first.reference.parent}, and are not deleted with it`
    : undefined;
}

/** A document that shows some state being read may take for granted that something writes it. */
function ofUnwrittenState(_: Diagnosis, { trial, trail }: Anomaly): string | undefined {
  const missed = historyOf(trail).events.flatMap((event) =>
    event.kind === "get" && !event.present ? event.cell.resource : [],
  );
  const unwritten = missed.find((name) => changesOf(trial.lab.design, name).length === 0);
  return unwritten && `nothing that the document leaves out writes ${unwritten}, which its steps only read`;
}

const PRESUMPTIONS = [
  ofSketchedFlow,
  ofUnmentionedRecord,
  ofUnsaidDeletePolicy,
  ofUnwrittenState,
  ofBrokenOffWork,
  ofChosenInput,
  ofChosenAnswer,
  ofLateRequest,
  ofFurtherRun,
  ofOverlappingJobs,
];

export function presumptionOf(diagnosis: Diagnosis, anomaly: Anomaly): string | undefined {
  return diagnosis.presumes ?? PRESUMPTIONS.map((each) => each(diagnosis, anomaly)).find(Boolean);
}
