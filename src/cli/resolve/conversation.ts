import { confirm, intro, isCancel, log, outro, select, text } from "@clack/prompts";
import type { AuditOptions } from "../../audit/options.js";
import { InputError } from "../../model/source.js";
import { counted } from "../../model/wording.js";
import { printable } from "../../report/printable.js";
import { markedOptions } from "../../report/questions.js";
import { truncate, WIDTH, wrap } from "../../report/text/layout.js";
import { advice } from "../../report/wording.js";
import { type Decision, type DesignFiles, fileChangesBetween, rewrite } from "../../write/rewrite/index.js";
import { guessChangedBy } from "../../write/rewrite/steps/guesses.js";
import { save } from "../files/save.js";
import { styleOf } from "../terminal.js";
import { type AuditedVersion, auditedVersionOf, standing } from "./audited-version.js";
import { diffLines } from "./diff.js";
import { evidenceLines } from "./evidence.js";
import { type Choice, choicesOf, itemsOf, type OpenItem, recommendedKey } from "./items.js";

/** The columns that the prompts' own bar and marks take. */
const MARGIN = 3;
const NARROWEST = 40;

type Move = "accept" | "skip" | "back" | "quit";

/** An item that the user is past, and the design as it was then. */
interface Turn {
  readonly id: string;
  readonly stage: AuditedVersion;
  readonly skipped: boolean;
  /** Its change was written as a note below a guess, so the report still has it. */
  readonly isNoted?: boolean;
}

/** Saying no to a reading changes nothing. */
function leavesOpen(picked: Choice | Move | undefined): boolean {
  return typeof picked === "object" && picked.decision.kind === "confirm" && picked.decision.parts.length === 0;
}

class Conversation {
  private readonly turns: Turn[] = [];
  private readonly style = styleOf(process.stdout);
  private ended = false;

  constructor(
    private stage: AuditedVersion,
    private readonly options: AuditOptions & { readonly yes?: boolean },
  ) {}

  async run(): Promise<void> {
    intro(this.style.bold(printable(this.stage.report.file)));
    log.message(this.wrapped(standing(this.stage.report)));
    for (let open = this.open(); open[0] && !this.ended; open = this.open()) await this.discuss(open[0], open.length);
    const { report } = this.stage;
    const written = this.turns.filter(({ skipped }) => !skipped).length;
    log.message(this.wrapped(`${counted(written, "decision")} written. ${advice(report)}`));
    outro(standing(report));
  }

  private get width(): number {
    return Math.max(NARROWEST, Math.min(WIDTH, process.stdout.columns || WIDTH)) - MARGIN;
  }

  private wrapped(message: string): string {
    return wrap(message, "", this.width).join("\n");
  }

  private open(): OpenItem[] {
    const skipped = new Set(this.turns.filter((turn) => turn.skipped || turn.isNoted).map(({ id }) => id));
    return itemsOf(this.stage.report).filter(({ id }) => !skipped.has(id));
  }

  /** Ctrl-C or Escape at any prompt ends the conversation. */
  private async reply<T>(prompt: Promise<T>): Promise<Exclude<T, symbol> | undefined> {
    const value = await prompt;
    if (isCancel(value)) this.ended = true;
    return this.ended ? undefined : (value as Exclude<T, symbol>);
  }

  private async discuss(item: OpenItem, left: number): Promise<void> {
    const choices = choicesOf(item, this.stage.designFiles.design);
    log.step(this.style.bold(`${this.turns.length + 1} of ${this.turns.length + left}`));
    log.message(evidenceLines(item, choices, this.style, this.width));
    const count = this.turns.length;
    while (!this.ended && this.turns.length === count) {
      const picked = await this.pick(item, choices);
      if (picked === "quit") this.ended = true;
      else if (picked === "skip" || leavesOpen(picked))
        this.turns.push({ id: item.id, stage: this.stage, skipped: true });
      else if (picked === "back") await this.goBack();
      else if (picked === "accept") await this.accept(item);
      else if (picked) await this.decide(item, picked.decision);
    }
  }

  private pick(item: OpenItem, choices: readonly Choice[]): Promise<Choice | Move | undefined> {
    const labels = markedOptions(choices);
    const options: { value: Choice | Move; label: string }[] = [
      ...choices.map((value, index) => ({ value, label: truncate(labels[index] ?? "", this.width - 2) })),
      ...(item.finding ? [{ value: "accept" as const, label: "Accept the risk, with a reason" }] : []),
      { value: "skip", label: "Skip" },
      ...(this.turns.length ? [{ value: "back" as const, label: "Go back" }] : []),
      { value: "quit", label: "Quit" },
    ];
    const initialValue = choices.find(({ key }) => key === recommendedKey(item, choices)) ?? "skip";
    return this.reply(select<Choice | Move>({ message: "Your decision", options, initialValue }));
  }

  private async accept(item: OpenItem): Promise<void> {
    const reason = await this.reply(text({ message: "Why is this risk acceptable? Leave empty to choose again." }));
    if (reason?.trim()) await this.decide(item, { kind: "accept", finding: item.id, reason: reason.trim() });
  }

  private async decide(item: OpenItem, decision: Decision): Promise<void> {
    const before = this.stage;
    const after = await rewrite(before.designFiles, decision).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      for (const { message, mend } of error.problems) log.error(this.wrapped(`${message} ${mend}`));
    });
    if (!after || !(await this.write(after, "Write this change?"))) return;
    this.stage = auditedVersionOf(after, this.options);
    const isNoted = decision.kind === "edit" && guessChangedBy(before.designFiles.design, decision.edit) !== undefined;
    this.turns.push({ id: item.id, stage: before, skipped: false, isNoted });
  }

  private async goBack(): Promise<void> {
    const last = this.turns.at(-1);
    if (!last || !(last.skipped || (await this.write(last.stage.designFiles, "Take the last decision back?")))) return;
    this.stage = last.stage;
    this.turns.pop();
  }

  /** Shows the diff, and writes it with the user's consent. */
  private async write(next: DesignFiles, message: string): Promise<boolean> {
    const revisions = fileChangesBetween(this.stage.designFiles, next);
    log.message(diffLines(revisions, this.style, (process.stdout.columns || WIDTH) - MARGIN));
    if (!this.options.yes && !(await this.reply(confirm({ message })))) return false;
    await save(this.stage.designFiles.files, revisions);
    return true;
  }
}

/** Walks through the open items, writing each decision as it is made. */
export function converse(start: AuditedVersion, options: AuditOptions & { readonly yes?: boolean }): Promise<void> {
  return new Conversation(start, options).run();
}
