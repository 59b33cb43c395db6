import { itemVariables } from "../../model/control.js";
import { fieldOfItem, itemsOfList, valueOfItem } from "../../model/lists.js";
import type { Value } from "../../model/sql.js";
import { type StepOf, type Steps, transactionKept } from "../../model/steps.js";
import { compareValues, isTrue } from "../expression/index.js";
import type { Builder } from "../program/builder.js";
import { ROWS } from "../program/types.js";
import type { Turn } from "../turn.js";
import { keyAsValue } from "../world.js";
import { storeOf } from "./resources.js";
import { bindingsOf, sendStatement } from "./sql.js";

type Block = (steps: Steps) => void;

type Loop = StepOf<"forRows" | "forEntries" | "forItems">;

export function compileRequire(builder: Builder, step: StepOf<"require">): void {
  const condition = builder.expression(step.condition);
  const run = (turn: Turn): void => {
    const taken = isTrue(condition(turn));
    turn.recordBranch(taken);
    if (!taken) turn.finish("rejected");
  };
  builder.emit({ run });
}

export function compileIf(builder: Builder, step: StepOf<"if">, block: Block): void {
  const condition = builder.expression(step.condition);
  const [body, otherwise, end] = [builder.label(), builder.label(), builder.label()];
  const run = (turn: Turn): void => {
    const taken = isTrue(condition(turn));
    turn.recordBranch(taken);
    if (!taken) turn.goTo(otherwise.pc);
  };
  builder.emit({ jumps: [body, otherwise], run });
  builder.place(body);
  builder.within({}, () => block(step.body));
  builder.jump(end);
  builder.place(otherwise);
  builder.within({}, () => block(step.otherwise));
  builder.place(end);
}

function openLoop(turn: Turn, items: readonly (readonly Value[])[], ordered: boolean): void {
  turn.actor.frames = [...turn.actor.frames, { kind: "loop", items, ordered }];
  turn.bind(ROWS, items.length);
}

function compileList(builder: Builder, step: StepOf<"forItems">): number[] {
  const { fields, orderBy } = step;
  const list = builder.expression(step.value);
  const column = orderBy ? fields.indexOf(orderBy) + 1 : 0;
  const run = (turn: Turn): void => {
    const items = itemsOfList(list(turn)).map((item) => [
      valueOfItem(item),
      ...fields.map((field) => fieldOfItem(item, field)),
    ]);
    if (orderBy !== undefined) items.sort((a, b) => compareValues(a[column] ?? null, b[column] ?? null));
    turn.actor.frames = [...turn.actor.frames, { kind: "loop", items, ordered: true }];
  };
  builder.emit({ run });
  return itemVariables(step).map((name) => builder.slot(name));
}

/** Reads what the loop runs over, and gives the slots that each item binds. */
function compileLoopSource(builder: Builder, step: Loop): number[] {
  if (step.kind === "forItems") return compileList(builder, step);
  if (step.kind === "forEntries") {
    const store = storeOf(builder, step.resource);
    const run = (turn: Turn): void => {
      if (turn.failsBy("failure")) return;
      const cells = store.all(turn);
      for (const cell of cells) turn.record({ kind: "get", cell, present: true });
      openLoop(
        turn,
        cells.map(({ key, value }) => [keyAsValue(key), value]),
        true,
      );
    };
    builder.emit({ visible: true, binds: [ROWS], run });
    return [builder.slot(step.keyName), builder.slot(step.valueName)];
  }
  const { query, replica = false } = step;
  builder.reads(query);
  const bindings = bindingsOf(builder, query);
  const run = sendStatement(builder, query, replica, (turn, { rows }) => {
    const items = rows.map((row) => bindings.map(({ column }) => row[column] ?? null));
    openLoop(turn, items, query.orderBy.length > 0);
  });
  builder.emit({ visible: true, statement: query, binds: [ROWS], run });
  return bindings.map(({ slot }) => slot);
}

export function compileLoop(builder: Builder, step: Loop, block: Block): void {
  const slots = compileLoopSource(builder, step);
  const [head, body, end] = [builder.label(), builder.label(), builder.label()];
  const run = (turn: Turn): void => {
    const { frames } = turn.actor;
    const frame = frames.at(-1);
    if (frame?.kind !== "loop" || frame.items.length === 0) {
      turn.actor.frames = frames.slice(0, -1);
      turn.goTo(end.pc);
      return;
    }
    const index = frame.ordered ? 0 : turn.choose(frame.items.length);
    for (const [column, slot] of slots.entries()) turn.bind(slot, frame.items[index]?.[column] ?? null);
    turn.actor.frames = frames.with(-1, { ...frame, items: frame.items.toSpliced(index, 1) });
    turn.record(step.kind === "forItems" ? { kind: "pass", bound: frame.items[index] } : { kind: "pass" });
  };
  builder.place(head);
  builder.emit({ jumps: [body, end], run });
  builder.place(body);
  builder.within({ depth: builder.scope.depth + 1 }, () => block(step.body));
  builder.jump(head);
  builder.place(end);
}

export function compileTry(builder: Builder, step: StepOf<"try">, block: Block): void {
  const { depth, rescues } = builder.scope;
  const end = builder.label();
  const handlers = step.handlers.map((handler) => ({ ...handler, label: builder.label() }));
  const own = handlers.map(({ label, ...handler }) => {
    const keeps = transactionKept(step, handler, builder.machine.design.database);
    return { kind: "catch" as const, refusedOnly: handler.refusedOnly, keeps, label, depth };
  });
  builder.within({ rescues: [...own, ...rescues] }, () => block(step.body));
  for (const handler of handlers) {
    builder.jump(end);
    builder.place(handler.label);
    builder.within({}, () => block(handler.body));
  }
  builder.place(end);
}

export function compileAtomic(builder: Builder, step: StepOf<"atomic">, block: Block): void {
  builder.emit({ visible: true, run: (turn) => void turn.failsBy("failure") });
  builder.within({ atomic: true }, () => block(step.body));
}

export function compileParallel(builder: Builder, step: StepOf<"parallel">, block: Block): void {
  const branches = step.body.map((branch) => ({ branch, label: builder.label() }));
  const [head, end] = [builder.label(), builder.label()];
  const open = (turn: Turn): void => {
    turn.actor.frames = [...turn.actor.frames, { kind: "parallel", branches: branches.map(({ label }) => label.pc) }];
  };
  const pick = (turn: Turn): void => {
    const { frames } = turn.actor;
    const frame = frames.at(-1);
    if (frame?.kind !== "parallel") return;
    if (frame.branches.length === 0) {
      turn.actor.frames = frames.slice(0, -1);
      if (frame.failure) turn.fail(frame.failure === "refused");
      else turn.goTo(end.pc);
      return;
    }
    const index = turn.choose(frame.branches.length);
    turn.actor.frames = frames.with(-1, { ...frame, branches: frame.branches.toSpliced(index, 1) });
    turn.goTo(frame.branches[index] ?? end.pc);
  };
  builder.emit({ run: open });
  builder.place(head);
  builder.emit({ jumps: [...branches.map(({ label }) => label), end], run: pick });
  const depth = builder.scope.depth + 1;
  const rescues = [{ kind: "parallel" as const, refusedOnly: false, label: head, depth }];
  for (const { branch, label } of branches) {
    builder.place(label);
    builder.within({ depth, rescues, parallel: true }, () => block([branch]));
    builder.jump(head);
  }
  builder.place(end);
}
