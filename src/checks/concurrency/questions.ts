import { footprintOf } from "../../analysis/access/footprint.js";
import { flowOf } from "../../analysis/dataflow/flow.js";
import { partsOf } from "../../analysis/dataflow/slots.js";
import { listed } from "../../analysis/wording.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { groupBy, unique } from "../../model/collections.js";
import type { AuditContext } from "../context.js";

/** A request stores what its caller sent, without looking at what is there. One question covers them all. */
export function askAboutBlindOverwrites({ design }: AuditContext): Inquiry[] {
  const blind = design.operations.flatMap((operation) => {
    const { assignments, tests } = flowOf(operation, design);
    const { reads } = footprintOf(operation, design);
    return assignments.flatMap(({ slot, how, term, step }) => {
      const { kind, owner, name } = partsOf(slot);
      const isSent = term.slots.length > 0 && term.slots.every((source) => partsOf(source).kind === "parameter");
      const conditions = tests.filter((test) => test.step === step).length;
      const isBlind =
        how === "update" && kind === "column" && isSent && !reads.get(owner)?.has(name) && conditions <= 1;
      return isBlind && step && operation.trigger.kind === "request" ? [{ place: `${owner}.${name}`, step }] : [];
    });
  });
  const [first] = blind;
  if (!first) return [];
  return [
    {
      key: ["last-write-wins"],
      text: `May the last write to ${listed(unique(blind.map(({ place }) => place)), "or")} win?`,
      why: "Two people who edit at once overwrite each other, and neither is told.",
      span: first.step.span,
      options: [
        { key: "A", label: "Yes: the last write wins" },
        {
          key: "B",
          label: "No: I will have callers send the version that they saw",
          tradeOff: "A caller with an old version gets 409 and must reload.",
        },
      ],
      recommended: "A",
    },
  ];
}

/** A unique key keeps the data safe, but the request that loses the race gets a bare error. */
export function askAboutLosers({ behaviour }: AuditContext): Inquiry[] {
  const errors = behaviour.anomalies.flatMap((anomaly) => (anomaly.kind === "loser" ? anomaly.error : []));
  return [...groupBy(errors, ({ by }) => by?.program.operation)].flatMap(([operation, [error]]): Inquiry[] => {
    if (operation?.trigger.kind !== "request" || error.kind !== "error") return [];
    return [
      {
        key: ["race-loser", operation.name],
        text: `What does the loser get when two requests to ${operation.name} race?`,
        why: `A unique key keeps the data right, but fails it with a bare error (${error.detail}).`,
        span: error.step?.span ?? operation.span,
        options: [
          { key: "A", label: "The same answer as when the check finds the row" },
          { key: "B", label: "An error: the caller may try again" },
        ],
        recommended: "A",
      },
    ];
  });
}
