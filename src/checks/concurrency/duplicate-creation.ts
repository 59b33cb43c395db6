import type { AnomalyOf } from "../../explore/experiments/anomaly.js";
import { isEcho } from "../../explore/experiments/race.js";
import { flowOf } from "../../explore/flow.js";
import { historyOf } from "../../explore/outcome/writes.js";
import { partsOf } from "../../explore/slots.js";
import { isDeed } from "../../explore/start/probe.js";
import { isOrdering } from "../../explore/usage.js";
import { type Design, named } from "../../model/design.js";
import type { Diagnosis, RunRule } from "../runs/diagnosis.js";
import { both, capitalised, consequence } from "../runs/phrases.js";
import { aboutStaleRead, causeOfRace, type StaleRead, staleReadsIn } from "../runs/stale.js";

/** A search for an overlap of two ranges is a double booking: no key could stop it. */
function looksForEquals(design: Design, { reader, read, spoiler }: StaleRead): boolean {
  const ranges = flowOf(reader.program.operation, design).tests.filter(
    (test) => test.step === read.step && isOrdering(test),
  );
  return !ranges.some(
    ({ left, right }) =>
      left.slots.length > 0 &&
      right.slots.length > 0 &&
      [...left.slots, ...right.slots].some((slot) => partsOf(slot).owner === spoiler.subject),
  );
}

function bothInsert(anomaly: AnomalyOf<"unsound">, design: Design): Diagnosis | undefined {
  const { writes } = historyOf(anomaly.trail);
  const { differences } = anomaly;
  const creates = ({ reader, spoiler, read }: StaleRead): boolean => {
    const foundNothing =
      read.kind === "get"
        ? !read.present
        : read.statement.kind !== "select" || !read.answer.reads.some(({ table }) => table === spoiler.subject);
    const isSurplus = differences.some(
      ({ kind, fact }) => kind === "extra" && (fact.subject === spoiler.subject || spoiler.kind === "entry"),
    );
    return (
      foundNothing &&
      isSurplus &&
      !spoiler.before &&
      writes.some(
        (write) =>
          write.by === reader && write.subject === spoiler.subject && (!write.before || write.kind === "entry"),
      )
    );
  };
  const stale = staleReadsIn(anomaly).find(
    (each) => each.spoiler.kind === "row" && creates(each) && looksForEquals(design, each),
  );
  if (!stale) return undefined;
  const { rival, ...about } = aboutStaleRead(anomaly, stale);
  const { subject } = stale.spoiler;
  const entity = named(design.entities, subject);
  return {
    ...about,
    severity: "high",
    differences,
    guesses:
      entity?.sketched || entity?.inferred
        ? [`${subject} is taken to have no unique key that the design does not show`]
        : [],
    message: `${capitalised(both(about.operation, rival))} both find no such row in ${subject}, and both insert one. No unique key stops the second.`,
    test: `Run ${both(about.operation, rival)} so that both look before either inserts, and assert that ${subject} gains one row.`,
  };
}

function cronRunsTwice({ trial, trail, differences }: AnomalyOf<"unsound">, design: Design): Diagnosis | undefined {
  const [operation] = trial.operations;
  const subject = differences[0]?.fact.subject;
  if (operation?.trigger.kind !== "cron" || !isEcho(trial) || subject === undefined) return undefined;
  const { events, writes } = historyOf(trail);
  const step = writes.findLast((write) => write.subject === subject)?.step ?? events.findLast(isDeed)?.step;
  return {
    operation,
    detail: [subject],
    causes: [causeOfRace(operation, subject), `cron ${operation.name}`],
    claims: [`cron ${operation.name}`],
    severity: "high",
    differences,
    site: { operation, rival: operation, step, entity: named(design.entities, subject) },
    message: `Every instance runs this job in the same period, so its work is done twice: ${consequence(differences)}.`,
    test: `Start ${operation.name} on two instances for one period, and assert that the result is that of one run.`,
  };
}

export const duplicateCreation: RunRule = {
  id: "duplicate-creation",
  diagnose: (anomaly, { design }) =>
    anomaly.kind === "unsound" ? (bothInsert(anomaly, design) ?? cronRunsTwice(anomaly, design)) : undefined,
};
