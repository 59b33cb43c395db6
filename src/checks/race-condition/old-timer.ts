import { columnsChanged, historyOf } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forOldTimer } from "../../fixes/advice/queues.js";
import { stillWanted } from "../../fixes/delivery/still-wanted.js";
import { compareAndDelete } from "../../fixes/holds/compare-and-delete.js";
import { tokenForTimer } from "../../fixes/holds/token-for-timer.js";
import type { Rule } from "../rule.js";
import { siteOfHome } from "../runs/events.js";
import { rowText } from "../runs/phrases.js";
import { watchWrite } from "../runs/watched-values.js";
import { checkThenAct } from "./check-then-act.js";

/** What was decided when a message was published no longer holds when it comes. */
export const oldTimer: Rule = {
  ...checkThenAct,
  fixes: [stillWanted, compareAndDelete, tokenForTimer, advice(forOldTimer)],
  diagnose(anomaly, { design }) {
    const operation = anomaly.kind === "superseded" && anomaly.deed.by?.program.operation;
    if (!operation) return undefined;
    const { deed, renewal, column } = anomaly;
    const write = historyOf(anomaly.trail).writes.find(({ event }) => event === deed);
    const [changed] = write?.after ? columnsChanged(write) : [];
    const rival = renewal.by.program.operation;
    const thing = renewal.kind === "row" ? rowText(design, renewal.subject, renewal.after) : renewal.subject;
    const change = column === undefined ? `begins a new wait for ${thing}` : `moves ${column} of ${thing}`;
    const isNotice =
      deed.kind === "call" &&
      design.externals.some(({ name, effect }) => name === deed.effect.external && effect === "notification");
    return {
      operation,
      detail: [renewal.subject, "timer"],
      causes: [`timer ${operation.name}`, `interleaved ${operation.name}`],
      claims: [`timer ${operation.name} on ${renewal.subject}`],
      severity: isNotice ? "med" : "high",
      message: `${rival.name} ${change} while an earlier delayed message still waits. That message does not check whether it is still wanted, and ${operation.name} acts at the old time.`,
      mentions: column === undefined ? columnsChanged(renewal) : [column],
      test: `Run ${rival.name} while the first message waits, deliver that one when it is due, and assert that nothing changes.`,
      watched: write && changed ? [watchWrite(design, write, changed, "by the old timer")] : [],
      site: { operation, step: deed.step, ...siteOfHome(design, renewal) },
    };
  },
};
