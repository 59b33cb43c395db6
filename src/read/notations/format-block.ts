import type { Draft } from "../draft.js";
import type { Fence } from "../markdown/document.js";
import type { Notation } from "./notation.js";

const isFormatBlock = ({ info }: Fence): boolean => /^(?:(?:ya?ml|json)\s+)?logic[-_]audit(?:\s|$)/i.test(info);
const isFrontMatter = ({ language, body }: Fence): boolean =>
  language === "front-matter" && body.text.includes("logic_audit");

/** The design format itself: fences tagged `yaml logic-audit`, and `logic_audit` in front matter. */
export const formatBlocks: Notation = async (document) => {
  const { source } = document;
  const fences = document.all("fence").filter((fence) => isFormatBlock(fence) || isFrontMatter(fence));
  if (fences.length === 0) return [];
  const { readFrontMatter, readYaml } = await import("../yaml/index.js");
  return fences.flatMap((fence): Draft[] => {
    document.markRead(fence);
    const { line, end } = fence.body.span;
    const range = { start: Math.min(source.lineRange(line).start, end), end: Math.min(end + 1, source.text.length) };
    if (!fence.body.text.trim()) return [];
    return isFrontMatter(fence) ? readFrontMatter(source, { ...range, end }) : readYaml(source, range);
  });
};
