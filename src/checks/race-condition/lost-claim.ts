import { columnSlot } from "../../analysis/dataflow/slots.js";
import { columnNamesIn } from "../../analysis/statements.js";
import { isRowCountChecked } from "../../analysis/steps.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { columnsChanged, haveSameTarget, historyOf, isDeed, type Write } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forLostClaim } from "../../fixes/advice/races.js";
import { recheckClaim } from "../../fixes/holds/recheck-claim.js";
import type { Event, EventOf } from "../../simulate/events.js";
import type { Rule } from "../rule.js";
import { siteOfHome } from "../runs/events.js";
import { consequence, lineOf, rowText } from "../runs/phrases.js";
import { causeOfLostClaim } from "../runs/stale-reads.js";
import { valueText } from "../runs/value-text.js";
import { watchWrite } from "../runs/watched-values.js";
import { checkThenAct } from "./check-then-act.js";

/** A worker's move of a row's status, another's move of it, and the worker's next update, which lets it go on. */
interface Loss {
  readonly claim: Write;
  readonly field: string;
  readonly taking: Write;
  readonly late: EventOf<"sql">;
  /** The first call that takes effect after that update. */
  readonly call?: EventOf<"call">;
}

function isUpdateOf(event: Event, table: string): event is EventOf<"sql"> {
  return event.kind === "sql" && event.statement.kind === "update" && event.statement.table === table;
}

function tests(event: Event, field: string): boolean {
  return (
    event.kind === "sql" && event.statement.kind === "update" && columnNamesIn(event.statement.where).includes(field)
  );
}

function lossIn({ trial, trail }: Anomaly): Loss | undefined {
  const { events, writes } = historyOf(trail);
  for (const claim of writes.filter(({ by }) => by.program.operation.trigger.kind !== "request")) {
    const isClaimed = (name: string): boolean =>
      tests(claim.event, name) && trial.lab.roles.has(columnSlot(claim.subject, name), "status");
    const field = columnsChanged(claim).find(isClaimed);
    if (field === undefined) continue;
    const taking = writes.find(
      (write) => write.at > claim.at && haveSameTarget(write, claim) && columnsChanged(write).includes(field),
    );
    if (!taking?.after || taking.by === claim.by) continue;
    const later = events.slice(taking.standsAt).filter(({ by }) => by === claim.by);
    const late = later.find((event) => isUpdateOf(event, claim.subject));
    if (!late?.step) continue;
    const isBlind = !tests(late, field) && writes.some((write) => write.event === late && haveSameTarget(write, claim));
    const call = later
      .slice(later.indexOf(late))
      .filter(isDeed)
      .find((event) => event.kind === "call");
    const isUnheeded =
      late.answer.count === 0 && !isRowCountChecked({ operation: claim.by.program.operation, step: late.step });
    if (isBlind || (isUnheeded && call)) return { claim, field, taking, late, call };
  }
  return undefined;
}

/** Claiming a row is a check too. Another request takes the row on, as a cancel does, and the worker does not look again. */
export const lostClaim: Rule = {
  ...checkThenAct,
  fixes: [recheckClaim, advice(forLostClaim)],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "unsound" || anomaly.trail.world.fault || anomaly.differences.length === 0) return undefined;
    const loss = lossIn(anomaly);
    if (!loss) return undefined;
    const { claim, field, taking, late, call } = loss;
    const [{ operation }, { operation: rival }] = [claim.by.program, taking.by.program];
    const [row, state] = [rowText(design, claim.subject, claim.after), valueText(taking.after?.[field])];
    const lapse =
      late.answer.count === 0
        ? `no step notices that ${lineOf(late.step)} matches nothing`
        : `${lineOf(late.step)} does not check the ${field}`;
    // The nearest order of turns may be that in which the work ends first, and that the rival came too late is not the harm.
    const differences = anomaly.differences.filter((each) => !call || each.fact.kind === "effect");
    const result = call
      ? `It still calls ${call.effect.external} on ${lineOf(call.step)}`
      : `As a result ${consequence(differences)}`;
    return {
      operation,
      detail: [claim.subject],
      causes: [`interleaved ${operation.name}`],
      claims: late.answer.count > 0 ? [causeOfLostClaim(operation, claim.subject)] : [],
      severity: "high",
      differences,
      message: `It claims ${row} on ${lineOf(claim.step)}, and goes on after ${rival === operation ? "another run" : rival.name} has made it ${state}: ${lapse}. ${result}.`,
      mentions: call && [call.effect.external],
      test: `Run ${rival.name} just after ${lineOf(claim.step)}, and assert that ${operation.name} stops at its next write.`,
      watched: [watchWrite(design, taking, field)],
      gap: { check: claim.event, stale: taking.event, use: late },
      site: { ...siteOfHome(design, claim), column: field, operation, rival, check: claim.step, step: late.step },
    };
  },
};
