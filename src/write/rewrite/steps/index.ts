/** Writes an operation's new steps in the form that its old ones have. */
import type { Operation } from "../../../model/design.js";
import type { Span } from "../../../model/source.js";
import { allSteps, type Step, type Steps } from "../../../model/steps.js";
import type { Document } from "../../../read/markdown/document.js";
import { titleKey } from "../../../read/merge/declarations.js";
import { operationName } from "../../../read/notations/steps-fence.js";
import type { TextEdit } from "../../../read/source.js";
import { parseSteps } from "../../../read/steps/index.js";
import type { Pair, Scalar } from "../../../read/yaml/node.js";
import type { Spelling } from "../../../sql/stores.js";
import type { ChangeOf } from "../../changes.js";
import type { Data } from "../../data.js";
import { linesOf, printSteps, type StepLine, withoutColon } from "../../steps.js";
import { type Pages, type ParsedDesignFile, pageAt, type Writing } from "../parsed-file.js";
import { applied, holds, linesAfter, replacement } from "../text.js";
import { expandAlias, isAlias, replaceValue } from "../yaml/edits.js";
import { reachOf } from "../yaml/entries.js";
import { isFlow } from "../yaml/values.js";
import { rewriteLines } from "./step-text.js";

type StepsChange = ChangeOf<"steps">;

function inLines(
  page: ParsedDesignFile,
  { before, after }: StepsChange,
  dialect: Spelling,
  isList = false,
): TextEdit[] | undefined {
  return rewriteLines({ text: page.text, dialect, isList, rangeOf: ({ span }) => span }, before.steps, after.steps);
}

/** The text of a quoted or folded value, changed line by line as any other is. */
function rewrittenValue(scalar: Scalar, { before, after }: StepsChange, dialect: Spelling): string | undefined {
  const text = `\n${scalar.text}`;
  const local = allSteps(parseSteps(text, (start, end) => ({ ...scalar.span, start, end })).steps);
  const own = allSteps(before.steps);
  const ranges = new Map(own.map((step, index) => [step, local[index]?.span]));
  const sheet = { text, dialect, isList: false, rangeOf: (step: Step) => ranges.get(step) ?? step.span };
  const edits = local.length === own.length ? rewriteLines(sheet, before.steps, after.steps) : undefined;
  return edits && applied(text, edits).slice(1);
}

/** Steps as nested lists. One that has not changed keeps its author's text. */
function listData(page: ParsedDesignFile, { before, after }: StepsChange, dialect: Spelling): Data {
  const written = new Map(
    linesOf(before.steps, dialect).flatMap(({ text, step }) => {
      const node = step && !("body" in step) ? page.trailTo(step.span).at(-1)?.node : undefined;
      return node?.kind === "scalar" && !node.text.trim().includes("\n") ? [[text, node.text]] : [];
    }),
  );
  const pending = linesOf(after.steps, dialect).reverse();
  const itemOf = ({ text, depth }: StepLine): Data =>
    (pending.at(-1)?.depth ?? 0) > depth ? { [withoutColon(text)]: block(depth + 1) } : (written.get(text) ?? text);
  const block = (depth: number): Data[] => {
    const items: Data[] = [];
    for (let line = pending.at(-1); line?.depth === depth; line = pending.at(-1))
      items.push(itemOf(pending.pop() ?? line));
    return items;
  };
  return block(0);
}

function inYaml(page: ParsedDesignFile, pair: Pair, change: StepsChange, dialect: Spelling): TextEdit[] {
  const { value } = pair;
  if (isAlias(pair)) return expandAlias(page, pair);
  if (value.kind !== "scalar") {
    const inPlace = isFlow(page, value) ? undefined : inLines(page, change, dialect, true);
    return inPlace ?? replaceValue(page, pair, listData(page, change, dialect));
  }
  const opening = page.text.charAt(value.span.start);
  const inPlace = opening === "|" ? inLines(page, change, dialect) : undefined;
  if (inPlace) return inPlace;
  const text = rewrittenValue(value, change, dialect) ?? printSteps(change.after.steps, dialect);
  if (opening === '"') return [replacement(value.span, JSON.stringify(text))];
  return replaceValue(page, pair, text.includes("\n") ? `${text.trimEnd()}\n` : text);
}

/** Adds lines after all that stands directly under the heading of a place. */
export function belowSection(
  page: ParsedDesignFile,
  document: Document,
  { start }: Span,
  lines: readonly string[],
): TextEdit {
  const heading = document.headings.findLast(({ span }) => span.start <= start);
  const own = document.blocks.filter((block) => block.headings[0] === heading);
  const end = Math.max(heading?.span.end ?? 0, ...own.map(({ span }) => span.end));
  return linesAfter(page.text, page.text[end - 1] === "\n" ? end - 1 : end, "", lines);
}

/** A `steps` fence below the prose, which stays. Where no heading names the operation, the fence gets one. */
function newFence(
  page: ParsedDesignFile,
  document: Document,
  { name, span }: Operation,
  steps: Steps,
  dialect: Spelling,
): TextEdit {
  const nearest = document.headings.findLast((heading) => heading.span.start <= span.start);
  const isNamed = nearest && titleKey(operationName(nearest.text)) === titleKey(name);
  const title = isNamed ? [] : ["", `${"#".repeat(Math.min(6, (nearest?.depth ?? 1) + 1))} ${name}`];
  const fence = ["", "```steps", ...printSteps(steps, dialect).split("\n"), "```"];
  return belowSection(page, document, span, [...title, ...fence]);
}

export function writeSteps(pages: Pages, change: StepsChange, dialect: Spelling, inPlace: boolean): Writing[] {
  const { before, after } = change;
  const path = ["operations", before.name];
  const span = before.steps[0]?.span ?? before.span;
  const page = pageAt(pages, span);
  const declared = reachOf(pages, { path: [...path, "steps"] });
  const isThere =
    declared?.pair && (declared.rest.length === 0 || (declared.rest.length === 1 && declared.node.kind !== "mapping"));
  if (declared?.pair && isThere && (holds(declared.node.span, span) || !before.steps.length)) {
    return [{ page: declared.page, edits: inYaml(declared.page, declared.pair, change, dialect) }];
  }
  const document = page.markdown;
  const fence = document?.all("fence").find((each) => each.language === "steps" && holds(each.span, span));
  if (fence) {
    const whole = printSteps(after.steps, dialect);
    return [{ page, edits: inLines(page, change, dialect) ?? [replacement(fence.body.trim().span, whole)] }];
  }
  if (document && inPlace) return [{ page, edits: [newFence(page, document, before, after.steps, dialect)] }];
  return [{ path: [...path, "steps"], value: `${printSteps(after.steps, dialect)}\n` }];
}
