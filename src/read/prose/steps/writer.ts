import type { Expr } from "../../../model/sql.js";
import { type Action, replaceSteps, type Step, type Steps } from "../../../model/steps.js";
import { bare, literal } from "../../../sql/build.js";
import { writesRows } from "../../../sql/writes.js";
import type { UnstatedDraft } from "../../draft.js";
import { NameIndex, spellingKey, wordsOf } from "../../names.js";
import { type Flow, remarkOn } from "../language/outline.js";
import { ANY_ROW } from "./statements.js";

const COUNTS_ROWS = /affected|row_?count|\b(?:0|zero|no) rows?\b|rows? (?:updated|changed|matched)/i;
const IGNORED = /\b(?:ignor\w+|regardless|(?:not|never|n't) (?:check|look|inspect)\w*|without)\b/i;

/** What a later sentence may ask about. Each arm of a branch starts from a copy. */
interface Latest {
  /** Whether the last lookup found something. */
  found?: () => Expr;
  /** Whether the last call or write worked. */
  worked?: () => Expr;
  /** The words of that step. */
  attempted?: string;
  /** Whether the last write changed a row, for a flow that looks at that itself. */
  counted?: () => Expr;
  /** What the last command of Redis answered. */
  answer?: () => Expr;
  /** The last check, which "otherwise" and "if not" are about. */
  question?: Expr;
  /** The last value that was read from a resource, the last count, and the last value that was worked out. */
  value?: Expr;
  count?: Expr;
  computed?: { readonly name: string; readonly value: Expr };
  inTransaction?: boolean;
}

/** The steps of one flow while they are written, with their names and the questions that they leave open. */
export class StepWriter {
  /** What the text leaves open, by name. */
  readonly silences = new Map<string, UnstatedDraft>();
  latest: Latest = {};
  /** The step whose row count `rows` holds. */
  counting?: Step;
  /** A row has been changed outside any transaction that the steps so far have opened. */
  hasWritten = false;
  /** The text that is being read. */
  at: Pick<Step, "span" | "prose">;
  /** The steps of the current block so far. */
  emitted: Step[] = [];
  private readonly revisions = new Map<Step, Steps>();
  private readonly taken = new Set<string>(["rows"]);
  private readonly bound = new NameIndex<string>(spellingKey);

  constructor(readonly flow: Flow) {
    this.at = { span: flow.span, prose: "" };
  }

  emit(action: Action): Step {
    const step = { ...action, ...this.at };
    this.emitted.push(step);
    if (action.kind === "sql") this.counting = step;
    if (action.kind === "sql" || action.kind === "call") this.latest.answer = undefined;
    this.hasWritten ||= writesRows(step) && !this.latest.inTransaction;
    return step;
  }

  /**
   * Emits a step that a later branch may ask about ("if the charge fails"). Only then is it put in a `try`: a free
   * true-or-false value would let the branch for failure run after a step that worked.
   */
  emitFallible(action: Action, verb: string): Step {
    const [step, at] = [this.emit(action), this.at];
    let flag: string | undefined;
    Object.assign(this.latest, { question: undefined, attempted: at.prose });
    this.latest.worked = () => {
      flag ??= this.bind(`${verb}_ok`);
      const name = flag;
      const result = (value: boolean): Step => ({ kind: "let", name, value: literal(value), ...at });
      const handler = { refusedOnly: action.kind === "call" || action.kind === "if", body: [result(false)] };
      this.revise(step, [{ kind: "try", body: [{ ...step }, result(true)], handlers: [handler] }]);
      return bare(name);
    };
    return step;
  }

  /** The last write worked if it changed a row. */
  countRows(isConditional: boolean): void {
    const remark = remarkOn(this.flow, COUNTS_ROWS);
    const refusal = (): Action =>
      remark
        ? { kind: "require", condition: ANY_ROW }
        : this.mayRefuse(ANY_ROW, "counts rows", "stop when a conditional write changes no row");
    const counted = this.guard(isConditional && !IGNORED.test(remark?.text ?? "") ? refusal() : undefined)(ANY_ROW);
    Object.assign(this.latest, { counted, worked: counted });
  }

  /** Emits a refusal that stands until a branch asks for one of the tests that are made with the result. */
  guard(refusal: Action | undefined): (test: Expr) => () => Expr {
    const step = refusal && this.emit(refusal);
    return (test) => () => {
      if (step) this.revise(step, []);
      return test;
    };
  }

  /** A later sentence can change what an earlier one meant. */
  revise(step: Step, actions: readonly Action[]): void {
    const steps = actions.map((action) => ({ span: step.span, prose: step.prose, ...action }));
    this.revisions.set(step, steps);
  }

  revised(steps: Steps): Steps {
    return replaceSteps(steps, (step) => this.revisions.get(step));
  }

  /** Notes the question whether this flow does `deed`, which starts with its verb. Gives the test of the answer. */
  leaveOpen(topic: string, deed: string, span = this.at.span): Expr {
    const subject = this.flow.name;
    const words = wordsOf(`${subject} ${topic}`).join("_");
    const name = words.replace(/^(?=\d)/, "flow_");
    const answers = { ifYes: `${subject} ${deed.replace(" ", "s ")}.`, ifNo: `${subject} does not ${deed}.` };
    if (!this.silences.has(name)) this.silences.set(name, { name, span, ask: `Does ${subject} ${deed}?`, ...answers });
    return bare(name);
  }

  /** A refusal that is made only if the author says that there is one. */
  mayRefuse(unless: Expr, topic: string, deed: string, span = this.at.span): Action {
    const body = [{ kind: "require", condition: unless, span } as const];
    return { kind: "if", condition: this.leaveOpen(topic, deed, span), body, otherwise: [] };
  }

  /** A name for a value that a step binds: the first of the wishes that is free. */
  bind(...wishes: readonly [string, ...string[]]): string {
    let name = wishes.find((wish) => !this.taken.has(spellingKey(wish)));
    for (let count = 2; name === undefined; count++) {
      if (!this.taken.has(spellingKey(`${wishes[0]}${count}`))) name = `${wishes[0]}_${count}`;
    }
    this.taken.add(spellingKey(name));
    this.bound.add(name, name);
    return name;
  }

  boundAs(name: string): string | undefined {
    return this.bound.get(name);
  }

  /** A value that the request brings. It never takes the name of a value that was read. */
  parameter(wish: string): Expr {
    const name = this.boundAs(wish) || wish === "rows" ? `new_${wish}` : wish;
    this.taken.add(spellingKey(name));
    return { kind: "variable", name };
  }
}
