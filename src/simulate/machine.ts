import { groupBy, memoised } from "../model/collections.js";
import { type Design, isolationOf, named, type Operation, type Trigger } from "../model/design.js";
import type { Isolation } from "../model/sql.js";
import { createDatabase } from "./database/index.js";
import type { Database } from "./database/types.js";
import { compileProgram } from "./program/compile.js";
import type { Program } from "./program/types.js";
import type { Runtime } from "./runtime.js";

/** More instances than two behave as two do. */
const MOST_INSTANCES = 2;

function triggerName(trigger: Trigger): string {
  if (trigger.kind === "queue") return `queue ${trigger.queue}`;
  return trigger.kind === "evict" ? `evict ${trigger.resource}` : trigger.kind;
}

/** A design, made ready to run. It holds no state of any run. */
export class Machine implements Runtime {
  readonly isolation: Isolation;
  readonly instances: readonly number[];
  readonly programOf = memoised((operation: Operation): Program => compileProgram(operation, this));
  private readonly triggered: ReadonlyMap<string, readonly Operation[]>;

  constructor(
    readonly design: Design,
    readonly adjust: Runtime["adjust"] = (step) => step,
    readonly database: Database = createDatabase(design),
  ) {
    this.isolation = isolationOf(design);
    this.instances = Array.from({ length: Math.min(design.instances ?? MOST_INSTANCES, MOST_INSTANCES) }, (_, i) => i);
    this.triggered = groupBy(design.operations, ({ trigger }) => triggerName(trigger));
  }

  program(name: string): Program {
    const operation = named(this.design.operations, name);
    if (!operation) throw new Error(`The design has no operation ${name}.`);
    return this.programOf(operation);
  }

  operationsOn(kind: "poll" | "cron" | "startup" | "shutdown"): readonly Operation[] {
    return this.triggered.get(kind) ?? [];
  }

  consumersOf(queue: string): readonly Operation[] {
    return this.triggered.get(`queue ${queue}`) ?? [];
  }

  evictionHandlersOf(resource: string): readonly Operation[] {
    return this.triggered.get(`evict ${resource}`) ?? [];
  }

  /** The instances on which running it could differ. */
  instancesFor(program: Program): readonly number[] {
    return program.usesMemory && !program.operation.singleton ? this.instances : [0];
  }
}
