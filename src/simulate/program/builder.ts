import type { Expr, Select, Statement, Value } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { lockFunction } from "../../sql/functions.js";
import { statementsIn, subExpressions, variablesIn } from "../../sql/walk.js";
import { featuresOf } from "../database/features.js";
import { INSERT_ID } from "../expression/compile.js";
import { compileExpression } from "../expression/index.js";
import type { Runtime } from "../runtime.js";
import type { Receive } from "../steps/sessions.js";
import type { Turn } from "../turn.js";
import { type Instruction, type Rescue, ROWS } from "./types.js";

/** An instruction with its code. Only `advance` runs one, so worlds and events need know nothing of turns. */
export interface CompiledInstruction extends Instruction {
  /** Runs with `turn.pc` already at the following instruction. */
  run(turn: Turn): void;
}

/** Compiles the sending of a statement that was lifted out of an expression. */
type Send = (builder: Builder, statement: Statement, replica: boolean, receive: Receive) => (turn: Turn) => void;

/** A place in the program, known once the code before it is built. */
interface Label {
  pc: number;
}

type Evaluate = (turn: Turn) => Value;

interface Draft {
  readonly visible?: boolean;
  readonly statement?: Statement;
  /** Every place that it may go to. Without them it falls through. */
  readonly jumps?: readonly Label[];
  readonly binds?: readonly number[];
  run(turn: Turn): void;
}

/** What the enclosing blocks mean for a step. */
interface Scope {
  readonly rescues: readonly (Omit<Rescue, "target"> & { readonly label: Label })[];
  readonly depth: number;
  readonly atomic: boolean;
  readonly parallel: boolean;
  /** It is inside the loop over a batch of messages. */
  readonly batch?: boolean;
  /** Where `again` goes, and whether the block that it repeats begins a transaction. */
  readonly retry?: { readonly label: Label; readonly depth: number; readonly begins: boolean };
}

function selectOf(expr: Expr, alias: string): Select {
  const items = [{ kind: "value", expr, alias } as const];
  return { kind: "select", with: [], distinct: false, items, from: [], groupBy: [], orderBy: [] };
}

/** Collects the instructions and variables of one program. */
export class Builder {
  readonly slots = new Map([["rows", ROWS]]);
  scope: Scope = { rescues: [], depth: 0, atomic: false, parallel: false };
  /** The step that is being compiled, as the author wrote it. */
  step: Step | undefined;
  private readonly emitted: { draft: Draft; step?: Step; scope: Scope; uses: number[] }[] = [];
  private uses: number[] = [];

  constructor(
    readonly machine: Runtime,
    readonly parameters: readonly string[],
    /** What each call may answer. */
    readonly answersTo: (variable: string) => readonly Value[],
    private readonly send: Send,
  ) {
    for (const name of parameters) this.slot(name);
  }

  slot(name: string): number {
    const slot = this.slots.get(name) ?? this.slots.size;
    this.slots.set(name, slot);
    return slot;
  }

  label(): Label {
    return { pc: -1 };
  }

  place(label: Label): void {
    label.pc = this.emitted.length;
  }

  within(change: Partial<Scope>, build: () => void): void {
    const { scope, step } = this;
    this.scope = { ...scope, ...change };
    build();
    this.scope = scope;
    this.step = step;
  }

  /** Notes that the next instruction reads the variables of `source`. */
  reads(source: Expr | Statement): void {
    this.uses.push(...variablesIn(source).map((name) => this.slot(name)));
    if (featuresOf(this.machine.design.operations).insertIds) this.uses.push(this.slot(INSERT_ID));
  }

  /** A step's expression. One that holds a subquery or takes a lock becomes a statement of its own, just before. */
  expression(source: Expr): Evaluate {
    const locks = subExpressions(source).some((part) => part.kind === "call" && lockFunction(part.name));
    const expr = locks || statementsIn(source).length > 0 ? this.lift(source) : source;
    this.reads(expr);
    const evaluate = compileExpression(expr);
    return (turn) => evaluate(turn);
  }

  private lift(source: Expr): Expr {
    const name = `$${this.slots.size}`;
    const slot = this.slot(name);
    const pending = this.uses;
    this.uses = [];
    const statement = selectOf(source, name);
    this.reads(statement);
    const run = this.send(this, statement, false, (turn, { rows }) => turn.bind(slot, rows[0]?.[name] ?? null));
    this.emit({ visible: true, statement, binds: [slot], run });
    this.uses = pending;
    return { kind: "variable", name };
  }

  emit(draft: Draft): void {
    this.emitted.push({ draft, step: this.step, scope: this.scope, uses: this.uses });
    this.uses = [];
  }

  jump(label: Label): void {
    this.emit({ jumps: [label], run: (turn) => turn.goTo(label.pc) });
  }

  finish(): CompiledInstruction[] {
    return this.emitted.map(({ draft, step, scope, uses }, pc) => ({
      step,
      statement: draft.statement,
      visible: draft.visible === true && (!scope.atomic || draft.statement !== undefined),
      rescues: scope.rescues.map(({ label, ...rescue }) => ({ ...rescue, target: label.pc })),
      next: draft.jumps?.map((label) => label.pc) ?? [pc + 1],
      uses,
      binds: draft.binds ?? [],
      run: draft.run,
    }));
  }
}
