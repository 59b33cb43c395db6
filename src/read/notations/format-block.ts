import type { Draft } from "../draft.js";
import type { Document, Fence } from "../markdown/document.js";
import type { Range } from "../source.js";
import { blockNotation, type Notation } from "./notation.js";

const isFormatBlock = ({ info }: Fence): boolean => /^(?:(?:ya?ml|json)\s+)?logic[-_]audit(?:\s|$)/i.test(info);
const isFrontMatter = ({ language, body }: Fence): boolean =>
  language === "front-matter" && body.text.includes("logic_audit");

const FORMAT_KEYS =
  /^(?:logic_audit:|entities:\s*\n\s+\w+:[\s\S]*?\b(?:fields|lifecycle):|operations:\n[\s\S]*\n\s+(?:require|SELECT|UPDATE) )/m;

function lacksFormatTag({ language, body }: Fence): boolean {
  return /^(?:ya?ml|text|)$/.test(language) && FORMAT_KEYS.test(body.text);
}

/** The design format itself: fences tagged `yaml logic-audit`, and `logic_audit` in front matter. */
export function formatFences(document: Document): Fence[] {
  return document.all("fence").filter((fence) => isFormatBlock(fence) || isFrontMatter(fence));
}

/** The whole lines of such a fence's body. */
export function formatRange(fence: Fence): Range {
  const { source, span } = fence.body;
  const end = isFrontMatter(fence) ? span.end : Math.min(span.end + 1, source.text.length);
  return { start: Math.min(source.lineRange(span.line).start, span.end), end };
}

export const formatBlocks: Notation = async (document) => {
  const fences = formatFences(document);
  if (fences.length === 0) return [];
  const { readFrontMatter, readYaml } = await import("../yaml/index.js");
  return fences.flatMap((fence): Draft[] => {
    document.markRead(fence);
    if (!fence.body.text.trim()) return [];
    return (isFrontMatter(fence) ? readFrontMatter : readYaml)(document.source, formatRange(fence));
  });
};

/** The format in a fence without the tag may be only an example. It is pointed out, and kept from looser notations. */
export const untaggedFormatBlocks: Notation = blockNotation("fence", (fence) => {
  const reason = "this looks like the design format; tag the fence `yaml logic-audit` to have it read";
  // Whatever else the document holds must not pass beside operations that were not run.
  const about = /^operations:/m.test(fence.body.text) ? "operation" : "other";
  return lacksFormatTag(fence) ? { rank: "loose", unread: [{ span: fence.span, about, reason }] } : undefined;
});
