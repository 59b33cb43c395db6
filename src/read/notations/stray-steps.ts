/** Steps that their author meant to have run, and that no `steps` fence gives. */
import { groupBy } from "../../model/collections.js";
import type { Unread } from "../../model/design.js";
import { allSteps } from "../../model/steps.js";
import type { Draft } from "../draft.js";
import type { Document, Fence } from "../markdown/document.js";
import { parseSteps } from "../steps/index.js";
import { formatFences } from "./format-block.js";
import { blockNotation, type Notation } from "./notation.js";
import { isInReleaseNotes } from "./placement.js";
import { isPlain, isTaggedSql } from "./tags.js";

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
