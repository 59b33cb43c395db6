import { isDeepStrictEqual } from "node:util";
import { footprintOf, resourcesWritten, subjectsIn, tablesWritten } from "../../analysis/access/footprint.js";
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { seatName } from "../../explore/observed/request-names.js";
import { eventsOf } from "../../explore/observed/trail.js";
import { historyOf } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import type { Involved } from "../../fixes/flaw.js";
import { advisoryLock } from "../../fixes/locking/advisory-lock.js";
import { rowLock } from "../../fixes/locking/row-lock.js";
import { guardedUpdate } from "../../fixes/races/guarded-update.js";
import { uniqueKey } from "../../fixes/races/unique-key.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Ending, Step } from "../../model/steps.js";
import type { Event } from "../../simulate/events.js";
import { printStepLine } from "../../write/steps.js";
import type { Guide, Rule } from "../rule.js";
import type { PlainCause } from "../runs/causes/cause.js";
import { promisedWrite, unheededText } from "../runs/causes/earlier-request.js";
import { lapsedEntry, lapsedRow } from "../runs/causes/lapse.js";
import { offenceText } from "../runs/offending-row.js";
import { lineOf, other } from "../runs/phrases.js";
import { aboutRace, aboutStaleRead, staleReadsIn } from "../runs/stale-reads.js";

const guide: Guide = {
  level: "high",
  what: "A request of a scenario does not end as its `expect` says, or its `never` query returns a row.",
  why: "The design promises something that its own steps and keys do not do.",
  mend: "Change the step or the constraint that decides the ending; or the promise, if that is what is wrong.",
  example: `
 entities:
   visits:
     fields: {id: serial primary key, slot: int, open: boolean}
     constraints:
-      - unique (slot)
+      - unique (slot) where open
 operations:
   book: INSERT INTO visits (slot, open) VALUES (:slot, true)
   cancel: UPDATE visits SET open = false WHERE slot = :slot
 scenarios:
   a cancelled slot can be booked again:
     in_turn: true
     requests: [{book: {slot: 1}}, {cancel: {slot: 1}}, {book: {slot: 1}}]
     expect: [ok, ok, ok]`,
};

const ENDS: Readonly<Record<Ending, string>> = { ok: "succeeds", rejected: "is rejected", failed: "fails" };
const SHOULD: Readonly<Record<Ending, string>> = { ok: "succeed", rejected: "be rejected", failed: "fail" };

const isLook = ({ kind }: Event): boolean => kind === "sql" || kind === "get";

/** What turned the request away; of one that went through, its last write, or else what it last looked at. */
function decisiveIn(events: readonly Event[], ending: Ending): Event | undefined {
  if (ending === "ok")
    return (
      events.findLast((event) => event.kind === "sql" && event.answer.changes.length > 0) ?? events.findLast(isLook)
    );
  return events.findLast(({ kind }) => kind === "error") ?? events.findLast(({ step }) => step);
}

/** How a scenario's promise is broken. */
interface Breach {
  readonly operation: Operation;
  readonly step: Step | undefined;
  /** Where a request passed by the work that would have kept the promise. */
  readonly omission?: Step;
  /** Follows "but". */
  readonly outcome: string;
  /** Follows "assert that". */
  readonly assertion: string;
  /** As in a diagnosis. */
  readonly presumes?: string;
  /** The unique key that fails the request. */
  readonly key?: Involved;
}

function keyThatRefuses(event: Event | undefined, { entities }: Design): Involved | undefined {
  const taken = event?.kind === "error" ? event.key : undefined;
  const key = named(entities, taken?.table ?? "")?.keys.find(
    ({ kind, columns }) => kind !== "index" && isDeepStrictEqual(columns, taken?.columns),
  );
  return key && { span: key.span, role: "the key that refuses it" };
}

/** The last look of the last request, if that could have changed these tables or resources, and changed nothing there. */
function omissionIn({ trial, trail, cause }: AnomalyOf<"unwanted end">, subjects: readonly string[]): Step | undefined {
  const [last, seat] = [trial.operations.at(-1), trial.operations.length - 1];
  if (!last || cause === "race") return undefined;
  const { events, writes } = historyOf(trail);
  const footprint = footprintOf(last, trial.lab.design);
  const could = [...tablesWritten(footprint), ...resourcesWritten(footprint)].some((name) => subjects.includes(name));
  const did = writes.some(({ by, subject }) => by.seat === seat && subjects.includes(subject));
  return could && !did ? events.findLast((event) => event.by?.seat === seat && isLook(event))?.step : undefined;
}

function unwantedEnd(anomaly: AnomalyOf<"unwanted end">, design: Design): Breach | undefined {
  const { query, row, trial, trail, cause } = anomaly;
  const subjects = subjectsIn(query, design);
  const write = historyOf(trail).writes.findLast(({ subject }) => subjects.includes(subject));
  const operation = write?.by.program.operation ?? trial.operations.at(-1);
  const outcome = `${cause === "race" ? "" : "in the end "}${offenceText(trial.lab.machine, trail.world, query, row)}.`;
  const assertion = "the scenario's query returns no row";
  return operation && { operation, step: write?.step, omission: omissionIn(anomaly, subjects), outcome, assertion };
}

function wrongEnding(
  { scenario, seat, endings, trial, trail }: AnomalyOf<"unmet">,
  design: Design,
): Breach | undefined {
  const [operation, ending, expected] = [trial.operations[seat], endings[seat], scenario.expect?.[seat]];
  if (!operation || !ending || !expected) return undefined;
  const own = eventsOf(trail).filter(({ by }) => by?.seat === seat);
  const event = decisiveIn(own, ending);
  const test = event?.step?.kind === "require" ? event.step : undefined;
  // The author of a document has not written the steps of its reading.
  const where = test && (operation.isTranslated ? lineOf(test) : `\`${printStepLine(test, design.database)}\``);
  const guard = where ? ` It stops at ${where}.` : "";
  const reason = event?.kind === "error" ? ` The cause: ${event.detail}.` : guard;
  // The checker lets no time pass between tries, so one slow rival can use them all up.
  const retry = ending === "failed" ? own.findLast(({ kind }) => kind === "again")?.step : undefined;
  return {
    operation,
    presumes: retry && `the tries on ${lineOf(retry)} run out`,
    step: event?.step,
    key: keyThatRefuses(event, design),
    outcome: `request ${seatName(seat)} (${operation.name}) ${ENDS[ending]} where it should ${SHOULD[expected]}.${reason}`,
    assertion: `the requests end as ${scenario.expect?.join(", ")}`,
  };
}

/** How a request ends follows from what the requests saw, and not from what a consumer or a poll saw afterwards. */
function aboutRaceOf(anomaly: AnomalyOf<"unmet" | "unwanted end">): ReturnType<typeof aboutRace> {
  const count = anomaly.scenario.requests.length;
  const stale = anomaly.kind === "unmet" && anomaly.cause === "race" ? staleReadsIn(anomaly) : [];
  const own = stale.find(({ reader, use }) => use && (reader.seat ?? count) < count);
  return own ? aboutStaleRead(anomaly, own) : aboutRace(anomaly);
}

function gapText({ operation, rival, harmed, site }: NonNullable<ReturnType<typeof aboutRace>>): string {
  return `The cause: ${operation.name} acts on what it saw on ${lineOf(site.check)}, after ${other(operation, rival)} has changed ${harmed?.subject}.`;
}

/** What a run with no race shows of the cause, and the place that a reader should look at first. */
function plainCauseOf(
  anomaly: AnomalyOf<"unmet" | "unwanted end">,
  breach: Breach,
  design: Design,
): Partial<PlainCause> {
  const { scenario, trial } = anomaly;
  const seat = anomaly.kind === "unmet" ? anomaly.seat : scenario.requests.length - 1;
  const [last, { key, omission, step }] = [trial.operations[seat], breach];
  const promised = promisedWrite(anomaly, seat, omission ?? step);
  // The message of a request that is turned away names what did that.
  if (anomaly.kind === "unmet" && anomaly.endings[seat] !== "ok") return { origin: key && (promised ?? key) };
  const lapse = lapsedRow(anomaly) ?? (last && lapsedEntry(anomaly, last, design));
  return lapse ?? { text: unheededText(anomaly, seat, design), origin: promised };
}

export const unmetExpectation: Rule = {
  id: "unmet-expectation",
  check: "race-condition",
  guide,
  fixes: [
    uniqueKey,
    guardedUpdate,
    rowLock,
    advisoryLock,
    advice(({ site }, { database }) => ({
      title: "Make the design keep its promise, or drop the promise",
      tradeOff: "",
      lines:
        site.step && !site.operation?.isTranslated
          ? ["-- this step decides the outcome", printStepLine(site.step, database)]
          : [],
    })),
  ],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "unmet" && anomaly.kind !== "unwanted end") return undefined;
    const breach = anomaly.kind === "unmet" ? wrongEnding(anomaly, design) : unwantedEnd(anomaly, design);
    if (!breach) return undefined;
    const { scenario, cause } = anomaly;
    const { operation, step, omission, outcome, assertion, presumes } = breach;
    const about = aboutRaceOf(anomaly);
    const plain = cause === "race" ? {} : plainCauseOf(anomaly, breach, design);
    const why = about ? gapText(about) : plain.text;
    // A reader words the promise, so its author needs the place to compare it with.
    const promiser = operation.isTranslated ? `Line ${scenario.span.line} is read to promise` : "The design promises";
    const when = cause === "race" ? "when the requests overlap, " : "";
    return {
      operation,
      subject: scenario.name,
      detail: [],
      severity: "high",
      isFixedSeverity: true,
      presumes,
      at: omission,
      origin: plain.origin,
      gap: about?.gap,
      watched: about?.watched,
      message: `${promiser} "${scenario.name}", but ${when}${outcome}${why ? ` ${why}` : ""}`,
      test: `Run this timeline, and assert that ${assertion}.`,
      site: { operation, step, ...about?.site, scenario: named(design.scenarios, scenario.name) },
    };
  },
};
