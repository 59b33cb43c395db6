import { named, type Operation } from "../../model/design.js";
import { allSteps, resourceOf, type Step, type StepOf, type Steps } from "../../model/steps.js";
import { compileRedis } from "../redis/compile.js";
import type { Runtime } from "../runtime.js";
import { compileCall } from "../steps/effects.js";
import { compileAtomic, compileIf, compileLoop, compileParallel, compileRequire, compileTry } from "../steps/flow.js";
import { compileAck, compileBatch, compileCancel, compilePublish } from "../steps/messages.js";
import { compileAgain, compileRetry, compileWhile } from "../steps/repeats.js";
import { compileLock, compileResourceStep, compileUnlock } from "../steps/resources.js";
import { compileBoundary, compileControl, compileStatement, sendStatement } from "../steps/sql.js";
import type { Turn } from "../turn.js";
import { answersIn } from "./answers.js";
import { Builder } from "./builder.js";
import { inputsOf } from "./inputs.js";
import type { Program } from "./types.js";

function compileLocal(builder: Builder, step: Extract<Step, { kind: "let" | "show" }>): void {
  const value = builder.expression(step.value);
  if (step.kind === "show") {
    builder.emit({ run: (turn) => turn.show(step.label, value(turn)) });
    return;
  }
  const slot = builder.slot(step.name);
  const run = (turn: Turn): void => {
    const result = value(turn);
    turn.bind(slot, result);
    turn.record({ kind: "let", value: result });
  };
  builder.emit({ binds: [slot], run });
}

type Compile<Kind extends Step["kind"]> = (builder: Builder, step: StepOf<Kind>, block: (steps: Steps) => void) => void;

const COMPILERS: { readonly [Kind in Step["kind"]]: Compile<Kind> } = {
  sql: compileStatement,
  begin: compileBoundary,
  commit: compileBoundary,
  rollback: compileBoundary,
  control: compileControl,
  require: compileRequire,
  end: (builder, { ending }) => builder.emit({ jumps: [], run: (turn) => turn.finish(ending) }),
  let: compileLocal,
  show: compileLocal,
  if: compileIf,
  forRows: compileLoop,
  forEntries: compileLoop,
  forItems: compileLoop,
  while: compileWhile,
  retry: compileRetry,
  again: compileAgain,
  try: compileTry,
  atomic: compileAtomic,
  parallel: compileParallel,
  get: compileResourceStep,
  set: compileResourceStep,
  add: compileResourceStep,
  expire: compileResourceStep,
  remove: compileResourceStep,
  clear: compileResourceStep,
  lock: compileLock,
  unlock: compileUnlock,
  call: compileCall,
  publish: compilePublish,
  cancel: compileCancel,
  ack: compileAck,
  forBatch: compileBatch,
  pass: () => {},
  unread: () => {},
};

export function compileProgram(operation: Operation, machine: Runtime): Program {
  const { design } = machine;
  const parameters = inputsOf(operation, design);
  const builder = new Builder(machine, parameters, (variable) => answersIn(operation, variable), sendStatement);
  const block = (steps: Steps): void => {
    for (const step of steps) {
      builder.step = step;
      if (step.redis) compileRedis(builder, step, step.redis);
      else (COMPILERS[step.kind] as Compile<Step["kind"]>)(builder, machine.adjust(step), block);
    }
  };
  block(operation.steps);
  builder.step = undefined;
  builder.emit({ jumps: [], run: (turn) => turn.finish("ok") });
  const usesMemory = allSteps(operation.steps).some(
    (step) => named(design.resources, resourceOf(step) ?? "")?.in === "memory",
  );
  return { operation, instructions: builder.finish(), slots: builder.slots, parameters, usesMemory };
}
