import { groupBy } from "../../model/collections.js";
import type { Draft } from "../draft.js";
import type { Fence, Heading } from "../markdown/document.js";
import { titleKey } from "../merge/declarations.js";
import { type ParsedSteps, parseSteps } from "../steps/index.js";
import type { Notation } from "./notation.js";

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
