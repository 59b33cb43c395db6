import { MOST_RETRIES, MOST_WHILE_LAPS } from "../../model/control.js";
import { allSteps, type StepOf, type Steps } from "../../model/steps.js";
import { variable } from "../../sql/build.js";
import { isTrue } from "../expression/index.js";
import type { Builder } from "../program/builder.js";
import type { Turn } from "../turn.js";

/** Blocks that run again: `retry`, `again` and `while`. */

type Block = (steps: Steps) => void;

/** A count that no design can name. It is a variable, so that states which differ in it are told apart. */
class Counter {
  private readonly name: string;
  private readonly slot: number;

  /** Emits the instruction that starts it from zero. */
  constructor(private readonly builder: Builder) {
    this.name = `$${builder.slots.size}`;
    this.slot = builder.slot(this.name);
    builder.emit({ binds: [this.slot], run: (turn) => turn.bind(this.slot, 0) });
  }

  /** For the next instruction: counts one more, and gives the count. */
  stepper(): (turn: Turn) => number {
    this.builder.reads(variable(this.name));
    return (turn) => {
      const count = Number(turn.variable(this.name)) + 1;
      turn.bind(this.slot, count);
      return count;
    };
  }
}

export function compileRetry(builder: Builder, step: StepOf<"retry">, block: Block): void {
  const { depth, rescues } = builder.scope;
  const [head, refused, failed, end] = [builder.label(), builder.label(), builder.label(), builder.label()];
  const counter = new Counter(builder);
  const own = [
    { kind: "retry" as const, refusedOnly: true, label: refused, depth },
    { kind: "retry" as const, refusedOnly: false, label: failed, depth },
  ];
  const begins = allSteps(step.body).some(({ kind }) => kind === "begin");
  builder.place(head);
  builder.within({ rescues: [...own, ...rescues], retry: { label: failed, depth, begins } }, () => block(step.body));
  builder.jump(end);
  for (const label of [refused, failed]) {
    builder.place(label);
    const next = counter.stepper();
    const run = (turn: Turn): void => {
      if (next(turn) > Math.min(step.tries, MOST_RETRIES)) {
        turn.fail(label === refused);
        return;
      }
      // A deadlock that is tried again has failed nobody.
      turn.world.deadlocked = false;
      turn.record({ kind: "again" });
      turn.goTo(head.pc);
    };
    builder.emit({ jumps: [head], run });
  }
  builder.place(end);
}

/** It rolls back a transaction that its block began, and goes on in one that stands around the block. */
export function compileAgain(builder: Builder): void {
  const { retry } = builder.scope;
  if (!retry) {
    builder.emit({ jumps: [], run: (turn) => turn.finish("failed") });
    return;
  }
  const run = (turn: Turn): void => {
    if (retry.begins) turn.rollBack();
    turn.actor.frames = turn.actor.frames.slice(0, retry.depth);
    turn.goTo(retry.label.pc);
  };
  builder.emit({ visible: retry.begins, jumps: [retry.label], run });
}

export function compileWhile(builder: Builder, step: StepOf<"while">, block: Block): void {
  const [head, body, end] = [builder.label(), builder.label(), builder.label()];
  const counter = new Counter(builder);
  builder.place(head);
  const condition = builder.expression(step.condition);
  const next = counter.stepper();
  const run = (turn: Turn): void => {
    const taken = isTrue(condition(turn));
    turn.record({ kind: "branch", taken });
    if (!taken) turn.goTo(end.pc);
    else if (next(turn) <= MOST_WHILE_LAPS) turn.record({ kind: "pass" });
    else {
      turn.record({ kind: "out of laps" });
      turn.finish("failed");
    }
  };
  builder.emit({ jumps: [body, end], run });
  builder.place(body);
  builder.within({}, () => block(step.body));
  builder.jump(head);
  builder.place(end);
}
