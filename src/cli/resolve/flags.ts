import { unique } from "../../model/collections.js";
import type { Finding, Report } from "../../model/report.js";
import { didYouMean } from "../../read/suggest.js";
import type { Decision } from "../../write/rewrite/index.js";
import { UsageError } from "../errors.js";
import { decisionOf, decisionToFix } from "./items.js";

/** One `--answer`, `--fix` or `--accept`. */
export interface FlagDecision {
  readonly id: string;
  /** Undefined when the report has no open item with this id. Throws when the item cannot be settled so. */
  decide(report: Report): Decision | undefined;
  /** The error for an id that names nothing. */
  unknown(report: Report): UsageError;
}

export interface OrderFlags {
  readonly answer?: readonly string[];
  readonly fix?: readonly string[];
  readonly accept?: readonly string[];
}

function split(flag: string, text: string, value: string): [id: string, value: string] {
  const at = text.indexOf("=");
  const parts: [string, string] = [text.slice(0, at).trim(), text.slice(at + 1).trim()];
  if (at > 0 && parts.every(Boolean)) return parts;
  throw new UsageError(`${flag} ${text} is not of the form ID=${value}.`, `Write: ${flag} ID=${value}`);
}

function unknownId(id: string, noun: string, items: readonly { readonly id: string }[]): UsageError {
  const ids = items.map((item) => item.id);
  const valid = ids.length ? `The valid ids are: ${ids.join(", ")}` : `The design has no ${noun}.`;
  return new UsageError(`No ${noun} has the id ${id}.`, [didYouMean(id, ids), valid].filter(Boolean).join(" "));
}

function answer(text: string): FlagDecision {
  const [id, key] = split("--answer", text, "KEY");
  return {
    id,
    decide({ questions }) {
      const question = questions.find((each) => each.id === id);
      if (!question) return undefined;
      const option = question.options.find((each) => each.key === key.toUpperCase());
      if (option) return decisionOf(question, option);
      const valid = question.options.map((each) => `${each.key} (${each.label})`).join(", ");
      throw new UsageError(`${id} has no option ${key}.`, `The valid keys are: ${valid}`);
    },
    unknown: ({ questions }) => unknownId(id, "open question", questions),
  };
}

function firstVerifiedFix(finding: Finding): Decision {
  const { edit, title = "" } = finding.fixes.find((fix) => fix.verified) ?? {};
  if (edit) return decisionToFix(finding, title, edit);
  throw new UsageError(
    `${finding.id} has no verified fix.`,
    "Edit the design by hand, answer the finding's question if it has one, or accept the risk with --accept.",
  );
}

function onFinding(id: string, decide: (finding: Finding) => Decision): FlagDecision {
  return {
    id,
    decide({ findings }) {
      const finding = findings.find((each) => each.id === id);
      return finding && decide(finding);
    },
    unknown: ({ findings }) => unknownId(id, "open finding", findings),
  };
}

function accept(text: string): FlagDecision {
  const [id, reason] = split("--accept", text, "REASON");
  return onFinding(id, () => ({ kind: "accept", finding: id, reason }));
}

/** Answers come first, since they decide what there is to fix. */
export function ordersOf(flags: OrderFlags): FlagDecision[] {
  const answers = unique(flags.answer ?? []).map(answer);
  const twice = answers.find(({ id }, index) => answers.findIndex((other) => other.id === id) < index);
  if (twice) throw new UsageError(`${twice.id} is answered twice.`, "Give each question one answer.");
  return [
    ...answers,
    ...unique(flags.fix ?? []).map((id) => onFinding(id, firstVerifiedFix)),
    ...(flags.accept ?? []).map(accept),
  ];
}
