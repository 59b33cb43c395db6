import type { Reply } from "../../../../src/integrations/databases/live.js";
import type { Control, Isolation, Statement } from "../../../../src/model/sql.js";
import { NO_REQUEST } from "../../../../src/simulate/database/table.js";
import type { Database, DatabaseState } from "../../../../src/simulate/database/types.js";
import { INSERT_ID } from "../../../../src/simulate/expression/compile.js";

/** What each session was told, in words. A session that still waits is absent. */
export type Answers = Record<number, string>;

interface Branch {
  state: DatabaseState;
  answers: Answers;
}

export const NOT_SERIALIZABLE = "refused: serialization";

export function wordsFor(reply: Reply) {
  if (reply.status === "refused") return `refused: ${reply.reason}`;
  return `${reply.count} ${JSON.stringify(reply.rows.map((row) => Object.values(row)))}`;
}

/** Keeps every state of the model that fits what the server has answered so far. */
export class Follower {
  states: DatabaseState[];
  private readonly running = new Map<number, Statement | Control>();
  private readonly insertIds = new Map<number, unknown>();

  constructor(
    private readonly database: Database,
    start: DatabaseState,
    /** PostgreSQL's serializable level locks whole pages, and so fails more transactions than it must. */
    private readonly allowsExtraFailures: boolean,
  ) {
    this.states = [start];
  }

  begin(session: number, isolation: Isolation, single: boolean) {
    this.states = this.states.map((state) => this.database.begin(state, session, isolation, single));
  }

  /** Returns what the model would have answered, when that is never what the server did. */
  follow(
    session: number,
    step: Statement | Control | "COMMIT" | "ROLLBACK" | "DISCONNECT",
    live: Answers,
  ): Answers[] | undefined {
    if (typeof step !== "string") this.running.set(session, step);
    const branches = this.states
      .flatMap((state) => this.move({ state, answers: {} }, session, step, live))
      .flatMap((branch) => this.settle(branch, live));
    const fitting = branches.filter(({ answers }) => JSON.stringify(answers) === JSON.stringify(live));
    this.states = fitting.map(({ state }) => state);
    return fitting.length > 0 ? undefined : branches.map(({ answers }) => answers);
  }

  private move(
    { state, answers }: Branch,
    session: number,
    step: Statement | Control | string,
    live: Answers,
  ): Branch[] {
    const { database } = this;
    const told = (next: DatabaseState, words: string) => [{ state: next, answers: { ...answers, [session]: words } }];
    const extra = this.allowsExtraFailures && live[session] === NOT_SERIALIZABLE;
    if (step === "DISCONNECT") return [{ state: database.disconnect(state, session), answers }];
    if (extra) return told(database.rollback(state, session), NOT_SERIALIZABLE);
    if (step === "ROLLBACK") return told(database.rollback(state, session), "0 []");
    if (typeof step === "string") {
      const { state: next, refusal } = database.commit(state, session);
      return told(next, refusal ? `refused: ${refusal.reason}` : "0 []");
    }
    const result = database.execute(state, session, database.prepare(step), {
      ...NO_REQUEST,
      variable: (name) => (name === INSERT_ID ? this.insertIds.get(session) : null) ?? null,
    });
    if (result.status === "waiting") return [{ state: result.state, answers }];
    if (result.status === "refused") return told(result.state, `refused: ${result.refusal.reason}`);
    if (result.answer.insertId !== undefined) this.insertIds.set(session, result.answer.insertId);
    return told(result.state, wordsFor({ status: "done", ...result.answer }));
  }

  private settle(branch: Branch, live: Answers): Branch[] {
    const { database } = this;
    const { state, answers } = branch;
    const reaches = (from: number, goal: number, steps: number): boolean =>
      steps > 0 && database.waitsFor(state, from).some((next) => next === goal || reaches(next, goal, steps - 1));
    const victims = [...this.running.keys()].filter((session) => reaches(session, session, this.running.size));
    const next = [
      ...database.woken(state).flatMap((session) => this.move(branch, session, this.running.get(session) ?? "", live)),
      ...victims.map((session) => ({
        state: database.rollback(state, session),
        answers: { ...answers, [session]: "refused: deadlock" },
      })),
    ];
    return next.length > 0 ? next.flatMap((other) => this.settle(other, live)) : [branch];
  }
}
