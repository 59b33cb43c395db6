import type { StepOf, Steps } from "../../model/steps.js";
import { beginWait, deadlineAfter } from "../clock.js";
import { isTime } from "../generated.js";
import type { Builder } from "../program/builder.js";
import { ROWS } from "../program/types.js";
import { copiesOf, passedOver, twinOf } from "../queues.js";
import type { Turn } from "../turn.js";
import type { Message } from "../world.js";

/** The variable that holds the place of the message in hand within its batch. */
const POSITION = "$message";

/** When a message is due. A time that is NULL or past holds nothing back. */
function compileDueTime(builder: Builder, { delay, at }: StepOf<"publish">): (turn: Turn) => number | undefined {
  if (delay) return (turn) => deadlineAfter(turn, delay);
  const timeOf = at && builder.expression(at);
  return (turn) => {
    const given = timeOf?.(turn) ?? null;
    const time = typeof given === "string" ? Date.parse(given) : given;
    return isTime(time) && time > turn.world.clock + 1 ? beginWait(turn, time) : undefined;
  };
}

export function compilePublish(builder: Builder, step: StepOf<"publish">): void {
  const { machine } = builder;
  const values = step.fields.map(({ name, value }) => ({ name, evaluate: builder.expression(value) }));
  const dueTimeOf = compileDueTime(builder, step);
  const run = (turn: Turn): void => {
    const { world } = turn;
    if (turn.failsBy("failure")) return;
    const given = Object.fromEntries(values.map(({ name, evaluate }) => [name, evaluate(turn)]));
    const cause = turn.actor.message;
    const dueAt = dueTimeOf(turn);
    const message: Message = {
      queue: step.queue,
      fields: { message_id: turn.uuid(), ...given },
      ancestry: cause ? [...cause.ancestry, cause.queue] : [],
      deliveries: 0,
      taken: false,
      dueAt,
    };
    const copies = copiesOf(machine, message);
    const twins = copies.map((copy) => twinOf(machine, world.messages, copy));
    world.messages = [...world.messages, ...copies.filter((_, index) => !twins[index])];
    turn.record({ kind: "publish", message, droppedFor: twins.find((twin) => twin) });
  };
  builder.emit({ visible: true, run });
}

/** A message that a consumer has already been handed cannot be taken back. */
export function compileCancel(builder: Builder, { queue, fields }: StepOf<"cancel">): void {
  const values = fields.map(({ name, value }) => ({ name, evaluate: builder.expression(value) }));
  const run = (turn: Turn): void => {
    const { world } = turn;
    if (turn.failsBy("failure")) return;
    const wanted = values.map(({ name, evaluate }) => ({ name, value: evaluate(turn) }));
    const isMeant = (message: Message): boolean =>
      message.queue === queue && !message.taken && wanted.every(({ name, value }) => message.fields[name] === value);
    const count = new Set(world.messages.filter(isMeant).map((message) => message.fields)).size;
    if (count > 0) world.messages = world.messages.filter((message) => !isMeant(message));
    turn.bind(ROWS, count);
    turn.record({ kind: "cancel", queue, count });
  };
  builder.emit({ visible: true, binds: [ROWS], run });
}

/** Inside the loop over a batch it is for the message in hand, and elsewhere for all that the consumer holds. */
export function compileAck(builder: Builder, { all }: StepOf<"ack">): void {
  const isForOne = builder.scope.batch && !all;
  if (isForOne) builder.reads({ kind: "variable", name: POSITION });
  const run = (turn: Turn): void => {
    const { world, actor } = turn;
    const own = actor.attempt.batch?.[Number(turn.variable(POSITION))];
    const acked = actor.held.filter(({ fields }) => !isForOne || fields === own);
    const skipped = passedOver(builder.machine, world.messages, acked);
    const stays = (message: Message): boolean => !acked.includes(message) && !skipped.includes(message);
    world.messages = world.messages.filter(stays);
    actor.held = actor.held.filter(stays);
    turn.record({ kind: "ack", acked, skipped });
  };
  builder.emit({ visible: true, run });
}

export function compileBatch(builder: Builder, step: StepOf<"forBatch">, block: (steps: Steps) => void): void {
  const position = builder.slot(POSITION);
  const fields = builder.parameters.map((name) => ({ name, slot: builder.slot(name) }));
  const [head, body, end] = [builder.label(), builder.label(), builder.label()];
  const open = ({ actor }: Turn): void => {
    const items = (actor.attempt.batch ?? []).map((_, index) => [index]);
    actor.frames = [...actor.frames, { kind: "loop", items, ordered: true }];
  };
  const test = (turn: Turn): void => {
    const { frames } = turn.actor;
    const frame = frames.at(-1);
    if (frame?.kind === "loop" && frame.items.length > 0) return;
    turn.actor.frames = frames.slice(0, -1);
    turn.goTo(end.pc);
  };
  const take = (turn: Turn): void => {
    const { frames, attempt } = turn.actor;
    const frame = frames.at(-1);
    if (frame?.kind !== "loop") return;
    const index = Number(frame.items[0]?.[0]);
    const own = attempt.batch?.[index] ?? {};
    turn.bind(position, index);
    for (const { name, slot } of fields) turn.bind(slot, Object.hasOwn(own, name) ? (own[name] ?? null) : null);
    turn.actor.frames = frames.with(-1, { ...frame, items: frame.items.slice(1) });
    turn.record({ kind: "pass", fields: own });
  };
  builder.emit({ run: open });
  builder.place(head);
  builder.emit({ jumps: [body, end], run: test });
  builder.place(body);
  builder.emit({ binds: [position, ...fields.map(({ slot }) => slot)], run: take });
  builder.within({ depth: builder.scope.depth + 1, batch: true }, () => block(step.body));
  builder.jump(head);
  builder.place(end);
}
