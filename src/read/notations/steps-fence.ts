import type { Draft } from "../draft.js";
import type { Fence } from "../markdown/document.js";
import { parseSteps } from "../steps/index.js";
import { blockNotation, type Notation } from "./notation.js";

/** A heading without its number and backticks. */
export function operationName(heading: string): string {
  return heading
    .replaceAll("`", "")
    .replace(/^\d+(?:\.\d+)*[.)]\s+|^\d+(?:\.\d+)+\s+/, "")
    .trim();
}

function draftOf({ headings: [heading], body, span }: Fence): Draft {
  const { steps, problems } = parseSteps(body.text, (start, end) => body.spanAt(start, end));
  const name = operationName(heading?.text ?? "");
  if (heading && name) {
    return {
      rank: "declared",
      span,
      operations: [{ name, span: heading.span, confidence: "confirmed", steps }],
      problems,
    };
  }
  const mend = "Put a heading that names the operation above it, such as `## POST /orders`.";
  return { rank: "declared", problems: [{ span, message: "These steps stand under no heading.", mend }, ...problems] };
}

/** A fence tagged `steps` is the operation that its heading names. */
export const stepsFences: Notation = blockNotation("fence", (fence) =>
  fence.language === "steps" ? draftOf(fence) : undefined,
);
