import type { Statement } from "../../model/sql.js";
import { variable } from "../../sql/build.js";
import type { Environment, Prepared } from "../database/types.js";
import { freshToken } from "../generated.js";
import type { Builder } from "../program/builder.js";
import type { Turn } from "../turn.js";
import { singleSession } from "../world.js";
import { commit, execute, type Receive } from "./sessions.js";

/** Whether the statement, run whole, would be refused. */
function isRefused(turn: Turn, prepared: Prepared): boolean {
  const { database } = turn.machine;
  const session = singleSession(turn.actor);
  const begun = database.begin(turn.world.database, session, undefined, true);
  let tokens = 0;
  const frozen = turn.frozen();
  const environment: Environment = {
    variable: (name) => frozen.variable(name),
    now: () => frozen.now(),
    uuid: () => freshToken(`trial ${++tokens}`),
    choose: (count) => frozen.choose(count),
  };
  return database.execute(begun, session, prepared, environment).status === "refused";
}

/**
 * Sends a statement that commits each row by itself. In a race, others can act between two rows, and a variable keeps
 * those that are done. Elsewhere the rows are told apart only where one is refused, since those before it stay.
 */
export function rowByRow(
  builder: Builder,
  statement: Statement,
  prepared: Prepared,
  receive: Receive,
): (turn: Turn) => boolean {
  const name = `$done ${builder.slots.size}`;
  const slot = builder.slot(name);
  builder.reads(variable(name));
  const sendNext = (turn: Turn, done: readonly string[]): void => {
    const { actor } = turn;
    const sent = execute(turn, prepared, () => singleSession(actor), done);
    turn.bind(slot, actor.phase.kind === "waiting" ? JSON.stringify(done) : null);
    if (!sent) return;
    const { session } = sent;
    const answer = { ...sent.answer, count: done.length + sent.answer.count };
    turn.record({ kind: "sql", statement, answer, environment: turn.frozen() });
    commit(turn, session);
    if (!answer.rest) receive(turn, answer);
    else if (!turn.options.splitCommits) sendNext(turn, answer.rest);
    else {
      turn.bind(slot, JSON.stringify(answer.rest));
      turn.goTo(actor.pc - 1);
    }
  };
  return (turn) => {
    const kept = turn.variable(name);
    const isApart =
      kept !== null ||
      turn.options.splitCommits === true ||
      prepared.manner?.rowByRow === "always" ||
      isRefused(turn, prepared);
    if (isApart) sendNext(turn, JSON.parse(String(kept ?? "[]")));
    return isApart;
  };
}
