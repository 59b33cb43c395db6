import { isLoop } from "../../../model/control.js";
import type { Operation } from "../../../model/design.js";
import type { Span } from "../../../model/source.js";
import type { Dialect } from "../../../model/sql.js";
import { mapBlocks, type Step, type Steps, transactionKept } from "../../../model/steps.js";
import type { Remarks } from "../remarks.js";

/** A span is that of the BEGIN whose transaction is open; `unsure` depends on a branch or on an unread step. */
type Phase = Span | "closed" | "unsure" | "ended";

function after(before: Phase, branches: readonly Phase[]): Phase {
  const [first = "ended", ...others] = branches.filter((phase) => phase !== "ended");
  if (others.every((phase) => typeof phase === typeof first && (phase === first || typeof first === "object")))
    return first;
  return typeof before === "object" && branches.includes(before) ? before : "unsure";
}

/** Follows the transaction through the steps. A reading of prose that leaves one open is taken to commit it. */
class Walk {
  phase: Phase = "closed";

  constructor(
    private readonly operation: Operation,
    private readonly database: Dialect,
    private readonly remarks: Remarks,
  ) {}

  block(steps: Steps): Steps {
    return steps.flatMap((step) => this.step(step));
  }

  /** What has to come before an ok ending. */
  endOk(span: Span, isReturn: boolean): Steps {
    const begin = this.phase;
    if (typeof begin !== "object") return [];
    if (this.operation.confidence === "suspected") return [{ kind: "commit", span }];
    const [message, mend] = isReturn
      ? [
          `\`return\` ends the request inside the transaction begun on line ${begin.line}`,
          "Put COMMIT or ROLLBACK before it.",
        ]
      : ["the request can end with this transaction still open", "Add COMMIT on every path after it."];
    this.remarks.report({ span: isReturn ? span : begin, message, mend });
    return [];
  }

  private step(step: Step): Steps {
    const before = this.phase;
    if (before === "ended") return [step];
    if (step.kind === "end") {
      const first = step.ending === "ok" ? this.endOk(step.span, true) : [];
      this.phase = "ended";
      return [...first, step];
    }
    if (step.kind === "again") this.phase = "ended";
    if (step.kind === "begin") this.phase = step.span;
    if (step.kind === "commit" || step.kind === "rollback") this.phase = "closed";
    // MySQL commits before it locks or unlocks tables.
    if (step.kind === "control" && step.control.kind.endsWith("tables") && this.database === "mysql")
      this.phase = "closed";
    if (step.kind === "unread" && typeof before === "object" && /\b(commit|end|rollback)/i.test(step.text))
      this.phase = "unsure";
    return "body" in step ? [this.branches(step, before)] : [step];
  }

  private branches(step: Step, before: Phase): Step {
    // A loop may not run at all, and a handler mostly starts after a rollback.
    const ends: Phase[] = [];
    const walked = mapBlocks(step, (block) => {
      const handler = step.kind === "try" ? step.handlers[ends.length - 1] : undefined;
      const mayGoOn = handler && step.kind === "try" && transactionKept(step, handler, this.database);
      this.phase = handler ? "closed" : before;
      if (mayGoOn) this.phase = "unsure";
      const steps = this.block(block);
      ends.push(this.phase);
      return steps;
    });
    this.phase = after(before, isLoop(step) ? [before, ...ends] : ends);
    return walked;
  }
}

/** Reports each way to end ok inside a transaction. */
export function checkTransactions(operation: Operation, database: Dialect, remarks: Remarks): Steps {
  const walk = new Walk(operation, database, remarks);
  const steps = walk.block(operation.steps);
  return [...steps, ...walk.endOk(steps.at(-1)?.span ?? operation.span, false)];
}
