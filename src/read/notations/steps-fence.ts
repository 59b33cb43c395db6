/** Fences tagged `steps`, and steps that their author meant to have run and that no such fence gives. */
import { groupBy } from "../../model/collections.js";
import type { Unread } from "../../model/design.js";
import { allSteps } from "../../model/steps.js";
import type { Draft } from "../draft.js";
import type { Document, Fence, Heading } from "../markdown/document.js";
import { titleKey } from "../merge/declarations.js";
import { type ParsedSteps, parseSteps } from "../steps/index.js";
import { isInReleaseNotes, isPlain, isTaggedSql } from "./blocks.js";
import { formatFences } from "./format-block.js";
import { blockNotation, type Notation } from "./notation.js";

/** A heading without its number and backticks. */
export function operationName(heading: string): string {
  return heading
    .replaceAll("`", "")
    .replace(/^\d+(?:\.\d+)*[.)]\s+|^\d+(?:\.\d+)+\s+/, "")
    .trim();
}

function parse({ body }: Fence): ParsedSteps {
  return parseSteps(body.text, (start, end) => body.spanAt(start, end));
}

/** As one text, so that a block can go on in the next fence. */
function parseJoined(fences: readonly Fence[]): ParsedSteps {
  let length = 0;
  const parts = fences.map(({ body }) => {
    length += body.text.length + 1;
    return { body, offset: length - body.text.length - 1 };
  });
  return parseSteps(fences.map(({ body }) => body.text).join("\n"), (start, end) => {
    const { body, offset } = parts.findLast((part) => part.offset <= start) ?? (parts[0] as (typeof parts)[0]);
    return body.spanAt(start - offset, end - offset);
  });
}

function parseAll(fences: readonly Fence[]): ParsedSteps {
  const each = fences.map(parse);
  const apart = { steps: each.flatMap(({ steps }) => steps), problems: each.flatMap(({ problems }) => problems) };
  // A fence that starts indented or with `else`, or ends with a block's header, makes no sense alone.
  const goesOn = apart.problems.length > 0 || fences.slice(1).some(({ body }) => /^\n*[ \t]/.test(body.text));
  const joined = fences.length > 1 && goesOn ? parseJoined(fences) : undefined;
  return joined && joined.problems.length === 0 ? joined : apart;
}

/** Headings that read the same, such as "Steps", are still different operations. The last keeps the bare name. */
function namesOf(headings: readonly Heading[]): Map<Heading, string> {
  const nameOf = (heading: Heading | undefined): string => operationName(heading?.text ?? "");
  const names = new Map<Heading, string>();
  for (const alike of groupBy(headings, (heading) => titleKey(nameOf(heading))).values()) {
    const byParent = new Set(alike.map(({ parent }) => titleKey(nameOf(parent)))).size === alike.length;
    for (const [index, heading] of alike.entries()) {
      const [own, parent] = [nameOf(heading), nameOf(heading.parent)];
      const longer = byParent && parent ? `${parent}: ${own}` : `${own} (${index + 1})`;
      names.set(heading, index === alike.length - 1 ? own : longer);
    }
  }
  return names;
}

function draftsOf(fences: readonly Fence[], heading: Heading | undefined, name: string | undefined): Draft[] {
  const { steps, problems } = parseAll(fences);
  if (!heading || !name) {
    const mend = "Put a heading that names the operation above it, such as `## POST /orders`.";
    const unnamed = fences.map(({ span }) => ({ span, message: "These steps stand under no heading.", mend }));
    return [{ rank: "declared", problems: [...unnamed, ...problems] }];
  }
  const operations = [{ name, span: heading.span, confidence: "confirmed" as const, steps }];
  return fences.map(({ span }, index) => ({ rank: "declared", span, ...(index === 0 && { operations, problems }) }));
}

/** The fences tagged `steps` under one heading are, in their order, the operation that it names. */
export const stepsFences: Notation = (document) => {
  const fences = document.unread("fence").filter(({ language }) => language === "steps");
  for (const fence of fences) document.markRead(fence);
  const sections = groupBy(fences, ({ headings: [heading] }) => heading);
  const names = namesOf(
    [...sections.keys()].flatMap((heading) => (heading && operationName(heading.text) ? heading : [])),
  );
  return [...sections].flatMap(([heading, own]) => draftsOf(own, heading, heading && names.get(heading)));
};

const NEAR_TAG = /^(?:[\w-]+\s+)?(?:logic-audit-)?steps?(?![\w=])/i;
const WRITE_START = /^[ \t]*(?:insert\s+into|update\s+\S+\s+set|delete\s+from)/im;
const QUERY_START = /^[ \t]*(?:replica +)?select\s/im;
/** What steps have and SQL has not. */
const OWN_START = /^[ \t]*(?:require +[^\s"'(]|call +[\w.]+\(|publish +\w|(?:get|set|add|remove) +[\w.:-]+\[)/m;
const REASON = "these look like steps; tag the fence `steps` to have them read";

function strayIn(fence: Fence): Unread | undefined {
  const { body, span, info } = fence;
  const [isMeant, hasOwn] = [NEAR_TAG.test(info), OWN_START.test(body.text)];
  const mayBeSteps = isMeant || hasOwn || WRITE_START.test(body.text) || QUERY_START.test(body.text);
  if (!mayBeSteps || isInReleaseNotes(fence)) return undefined;
  const { steps, problems } = parseSteps(body.text, (start, end) => body.spanAt(start, end));
  const all = allSteps(steps);
  if (!isMeant && all.filter(({ kind }) => kind !== "unread").length * 2 <= all.length) return undefined;
  // Only what can be nothing but steps fails a run.
  const isExact = problems.length === 0 && (isMeant || (hasOwn && all.length > 1));
  return { span, about: "operation", reason: REASON, isExact };
}

const squeezed = (text: string): string => text.toLowerCase().replace(/[\s;]+/g, "");

/** What comes before a `steps` fence is what that replaces. What follows it, and says more, is lost. */
function goesOnFrom(fence: Fence, exact: readonly Fence[]): boolean {
  const { text } = fence.body;
  if (!exact[0] || exact[0].span.start > fence.span.start || !(WRITE_START.test(text) || OWN_START.test(text)))
    return false;
  return !squeezed(exact.map(({ body }) => body.text).join("")).includes(squeezed(text));
}

function withLinesLeftOut(document: Document, fences: readonly Fence[]): Unread[] {
  return fences.flatMap(({ span }): Unread | [] => {
    const line = document.tooDeep.find(({ start }) => span.start <= start && start < span.end)?.line;
    return line ? { span, about: "operation", reason: `these steps are read without line ${line}`, isExact: true } : [];
  });
}

/** Runs before the reader of prose, which would take these for a loose telling of something else. */
export const straySteps: Notation = (document): Draft[] => {
  const exact = document.all("fence").filter(({ language }) => language === "steps");
  const byHeading = groupBy(exact, ({ headings }) => headings[0]);
  const unread = document.unread("fence").flatMap((fence) => {
    const goesOn = goesOnFrom(fence, byHeading.get(fence.headings[0]) ?? []);
    const stray =
      goesOn || NEAR_TAG.test(fence.info) || (isTaggedSql(fence) && OWN_START.test(fence.body.text))
        ? strayIn(fence)
        : undefined;
    if (!stray || !(goesOn || stray.isExact)) return [];
    document.markRead(fence);
    return [stray];
  });
  return [{ rank: "loose", unread: [...unread, ...withLinesLeftOut(document, [...exact, ...formatFences(document)])] }];
};

/** Runs after it, for steps under a tag that says they are something else. */
export const mistaggedSteps: Notation = blockNotation("fence", (fence, known) => {
  const isLeft = (isPlain(fence) || isTaggedSql(fence)) && !OWN_START.test(fence.body.text);
  const stray = isLeft ? undefined : strayIn(fence);
  // A query alone does not make a README a design.
  return stray && (stray.isExact || known.hasDesign) ? { rank: "loose", unread: [stray] } : undefined;
});
