import { expect } from "vitest";
import type { Live } from "../../../../src/integrations/databases/live.js";
import { ENGINES } from "../../../../src/model/engines/index.js";
import type { Control, Dialect, Isolation, Statement } from "../../../../src/model/sql.js";
import { type Answers, type Follower, NOT_SERIALIZABLE, wordsFor } from "./follower.js";
import type { Dice } from "./programs.js";

export interface Sent {
  text: string;
  statement: Statement | Control;
  command(): unknown;
}

export type Move = Sent | { isolation: Isolation; single: boolean } | "COMMIT" | "ROLLBACK" | "DISCONNECT";

const FIRST_SEED = Number(process.env.LOGIC_AUDIT_TEST_SEED ?? 1);
const TRIALS = Number(process.env.LOGIC_AUDIT_TEST_TRIALS ?? 20);
export const SEEDS = Array.from({ length: TRIALS }, (_, at) => FIRST_SEED + at);
/** So that PostgreSQL meets rows in key order, and not where its updates happened to leave them. */
export const BY_INDEX = "?options=-c enable_seqscan=off -c enable_bitmapscan=off -c jit=off";
/** Holds a snapshot throughout, so that InnoDB purges nothing at a moment of its own choosing. */
const BYSTANDER = 18;

/** Runs moves on the server and the model in step, and compares every answer and every wait. */
export class Schedule {
  private readonly waiting = new Set<number>();
  private queues: Move[][] = [];

  constructor(
    private readonly server: Live,
    private readonly model: Follower,
    private readonly dialect: Dialect,
    readonly log: string[],
  ) {}

  async holdSnapshot(read: Sent) {
    await this.take(BYSTANDER, { isolation: "repeatable read", single: false });
    await this.take(BYSTANDER, read);
  }

  /** Each list has a connection of its own. False where only the model failed a serializable transaction. */
  async run(dice: Dice, queues: Move[][], mayPart = false) {
    this.queues = queues;
    for (;;) {
      const ready = [...queues.keys()].filter((at) => queues[at].length > 0 && !this.waiting.has(at * 2));
      if (ready.length === 0) return true;
      const at = dice.pick(...ready);
      const expected = await this.take(at * 2, queues[at].shift() as Move);
      // The model, for its part, may count a row as read that the server's plan never reached.
      if (mayPart && expected?.every((answers) => Object.values(answers).includes(NOT_SERIALIZABLE))) return false;
      if (expected) expect.fail([...this.log, `the model says ${JSON.stringify(expected)}`].join("\n"));
    }
  }

  private async take(session: number, move: Move) {
    const { server, model } = this;
    if (typeof move === "object" && "isolation" in move) {
      model.begin(session, move.isolation, move.single);
      await server.begin(session, move.isolation, move.single);
      if (!move.single) this.log.push(`${session}: BEGIN ${move.isolation}`);
      return undefined;
    }
    if (move === "DISCONNECT") await server.disconnect(session);
    else await (typeof move === "string" ? server.end(session, move) : server.send(session, move.command()));
    const live: Answers = {};
    for (const other of move === "DISCONNECT" ? this.waiting : this.waiting.add(session)) {
      const reply = server.take(other);
      if (!reply) continue;
      live[other] = wordsFor(reply);
      this.waiting.delete(other);
      if (reply.status === "refused") this.skipAfterRefusal(other, reply.survives);
    }
    this.log.push(`${session}: ${typeof move === "string" ? move : move.text}  => ${JSON.stringify(live)}`);
    return model.follow(session, typeof move === "string" ? move : move.statement, live);
  }

  /** A transaction that has ended is not gone on with, and one that has a savepoint goes back to that. */
  private skipAfterRefusal(session: number, survives = false) {
    const queue = this.queues[session / 2] ?? [];
    const isEnd = (move: Move) => move === "COMMIT" || move === "ROLLBACK";
    const goesOn = (move: Move) =>
      isEnd(move) || (survives && (ENGINES[this.dialect].survivesRefusal || move.statement?.kind === "rollback to"));
    const next = queue.findIndex(goesOn);
    const beginsAnew = queue.findIndex((move) => move.isolation || move === "DISCONNECT");
    if (next < 0 || (beginsAnew >= 0 && beginsAnew < next)) return;
    queue.splice(0, next + Number(!survives));
    if (survives && this.dialect === "postgres" && isEnd(queue[0])) queue[0] = "ROLLBACK";
  }
}
