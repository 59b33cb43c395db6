import { ENGINES } from "./engines/index.js";
import type { RedisCommand } from "./redis/commands.js";
import type { Span } from "./source.js";
import type { Control, Dialect, Expr, Isolation, Select, Statement } from "./sql.js";

export type Ending = "ok" | "rejected" | "failed";

/** A resource, or one entry of it. The key is empty for a single value. */
export interface Place {
  readonly resource: string;
  readonly key: readonly Expr[];
}

export interface NamedExpr {
  readonly name: string;
  readonly value: Expr;
}

/** With `redis` it is that command, and its other fields only say what the command is most like. */
export type Action = PlainAction & { readonly redis?: RedisCommand };

type PlainAction =
  | {
      readonly kind: "sql";
      readonly statement: Statement;
      readonly replica?: boolean;
      /** Marked `-- including deleted`. */
      readonly includingDeleted?: boolean;
    }
  | { readonly kind: "begin"; readonly isolation?: Isolation; readonly immediate?: true }
  | { readonly kind: "commit" }
  | { readonly kind: "rollback" }
  | { readonly kind: "control"; readonly control: Control }
  | { readonly kind: "require"; readonly condition: Expr }
  | { readonly kind: "end"; readonly ending: Ending }
  | { readonly kind: "let"; readonly name: string; readonly value: Expr }
  | { readonly kind: "pass" }
  | { readonly kind: "if"; readonly condition: Expr; readonly body: Steps; readonly otherwise: Steps }
  | {
      readonly kind: "forRows";
      readonly query: Select;
      readonly body: Steps;
      readonly replica?: boolean;
      readonly includingDeleted?: boolean;
    }
  | {
      readonly kind: "forEntries";
      readonly keyName: string;
      readonly valueName: string;
      readonly resource: string;
      readonly body: Steps;
    }
  | {
      readonly kind: "forItems";
      readonly name: string;
      /** The list. */
      readonly value: Expr;
      /** The fields of an item that the block uses. */
      readonly fields: readonly string[];
      /** The field that the list is sorted by first; empty for the item itself. */
      readonly orderBy?: string;
      readonly body: Steps;
    }
  | { readonly kind: "while"; readonly condition: Expr; readonly body: Steps }
  /** `tries` counts those after the first. */
  | { readonly kind: "retry"; readonly tries: number; readonly body: Steps }
  | { readonly kind: "again" }
  | { readonly kind: "try"; readonly body: Steps; readonly handlers: readonly Handler[] }
  | { readonly kind: "get"; readonly name: string; readonly place: Place }
  | {
      readonly kind: "set";
      readonly place: Place;
      readonly value: Expr;
      readonly ifAbsent: boolean;
      /** Milliseconds. Without it, the entry loses any lifetime that it had. */
      readonly lifetime?: number;
    }
  | { readonly kind: "add"; readonly place: Place; readonly value: Expr; readonly result?: string }
  | { readonly kind: "expire"; readonly place: Place; readonly lifetime: number }
  | { readonly kind: "remove"; readonly place: Place }
  | { readonly kind: "clear"; readonly resource: string }
  | { readonly kind: "atomic"; readonly body: Steps }
  | { readonly kind: "parallel"; readonly body: Steps }
  | { readonly kind: "lock"; readonly place: Place }
  /** `ifHeld` says that it checks whose lock it is. */
  | { readonly kind: "unlock"; readonly place: Place; readonly ifHeld?: true }
  | {
      readonly kind: "call";
      readonly external: string;
      readonly args: readonly Expr[];
      readonly result?: string;
      readonly key?: Expr;
    }
  | {
      readonly kind: "publish";
      readonly queue: string;
      readonly fields: readonly NamedExpr[];
      /** It is delivered no earlier than these milliseconds from now, or than the time `at`. */
      readonly delay?: number;
      readonly at?: Expr;
    }
  /** Takes back the waiting messages that have these fields. */
  | { readonly kind: "cancel"; readonly queue: string; readonly fields: readonly NamedExpr[] }
  /** `all` for the whole batch, from inside the loop over it. */
  | { readonly kind: "ack"; readonly all?: true }
  | { readonly kind: "forBatch"; readonly body: Steps }
  | { readonly kind: "show"; readonly label: string; readonly value: Expr }
  /** A step that was not understood or is not simulated. No check passes the operation that holds it. */
  | { readonly kind: "unread"; readonly text: string; readonly reason: string };

/** `catch:`, or `catch refused:`. The first that fits runs. */
export interface Handler {
  readonly refusedOnly: boolean;
  readonly body: Steps;
}

export type Step = Action & {
  /** Of the step itself; for a block, of its first line. A step that an edit adds borrows a neighbour's. */
  readonly span: Span;
  /** The prose that this step is a reading of. */
  readonly prose?: string;
};

export type Steps = readonly Step[];

export type StepOf<Kind extends Step["kind"]> = Extract<Step, { kind: Kind }>;

export type OutwardStep = StepOf<"call" | "publish">;

/** It sends something to another system, so no rollback takes it back. */
export function isOutwardStep(step: Step): step is OutwardStep {
  return step.kind === "call" || step.kind === "publish";
}

export function blocksOf(step: Step): readonly Steps[] {
  if (step.kind === "if") return [step.body, step.otherwise];
  if (step.kind === "try") return [step.body, ...step.handlers.map((handler) => handler.body)];
  return "body" in step ? [step.body] : [];
}

/** Every step in the order written, each block's header before its body. */
export function allSteps(steps: Steps): Step[] {
  const all: Step[] = [];
  const add = (step: Step): void => {
    all.push(step);
    for (const block of blocksOf(step)) block.forEach(add);
  };
  steps.forEach(add);
  return all;
}

/** The step with each of its blocks changed; the same object when no block changes. */
export function mapBlocks(step: Step, change: (block: Steps) => Steps): Step {
  const before = blocksOf(step);
  const after = before.map(change);
  if (after.every((block, index) => block === before[index])) return step;
  const [body = [], ...rest] = after;
  if (step.kind === "if") return { ...step, body, otherwise: rest[0] ?? [] };
  if (step.kind === "try") {
    return { ...step, body, handlers: step.handlers.map((handler, i) => ({ ...handler, body: rest[i] ?? [] })) };
  }
  return "body" in step ? { ...step, body } : step;
}

/** Replaces each step, at any depth, for which `replace` gives a list. Untouched steps keep their identity. */
export function replaceSteps(steps: Steps, replace: (step: Step) => Steps | undefined): Steps {
  const result = steps.flatMap((step) => replace(step) ?? [mapBlocks(step, (block) => replaceSteps(block, replace))]);
  return result.length === steps.length && result.every((step, index) => step === steps[index]) ? steps : result;
}

/** The statement that a step sends to the database, if any. */
export function statementOf(step: Action): Statement | undefined {
  if (step.kind === "sql") return step.statement;
  return step.kind === "forRows" ? step.query : undefined;
}

/** The resource that a step names, if any. */
export function resourceOf(step: Step): string | undefined {
  if ("place" in step) return step.place.resource;
  return "resource" in step ? step.resource : undefined;
}

/** A step's own expressions: not those of its SQL statement or its blocks. */
export function expressionsOfStep(step: Step): readonly Expr[] {
  if (step.redis) return step.redis.args;
  if (step.kind === "call") return step.key ? [...step.args, step.key] : step.args;
  if (step.kind === "cancel") return step.fields.map((field) => field.value);
  if (step.kind === "publish") return [...step.fields.map((field) => field.value), ...(step.at ? [step.at] : [])];
  if ("condition" in step) return [step.condition];
  return [...("place" in step ? step.place.key : []), ...("value" in step ? [step.value] : [])];
}

/**
 * Whether a handler goes on inside the transaction that was open around its `try`. It does when it rolls back to a
 * savepoint, and on MySQL and SQLite, where a refused statement undoes only itself, when it can still reach a COMMIT.
 */
export function transactionKept(
  { body }: StepOf<"try">,
  handler: Handler,
  database: Dialect,
): "always" | "if refused" | undefined {
  const own = allSteps(handler.body);
  if (own.some((step) => step.kind === "control" && step.control.kind === "rollback to")) return "always";
  if (!ENGINES[database].survivesRefusal || allSteps(body).some(({ kind }) => kind === "begin" || kind === "commit"))
    return undefined;
  return handler.body.at(-1)?.kind !== "end" || own.some(({ kind }) => kind === "commit") ? "if refused" : undefined;
}

/** All that a step itself evaluates: its statement and its expressions. */
export function sqlOfStep(step: Step): (Statement | Expr)[] {
  return [statementOf(step) ?? [], ...expressionsOfStep(step)].flat();
}
