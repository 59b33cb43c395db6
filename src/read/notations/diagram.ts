import type { Fence, Passage } from "../markdown/document.js";
import { isPlain } from "./blocks.js";

/** The text of a Mermaid or PlantUML block, with its comments and settings blanked. */
export interface Diagram {
  readonly language: "mermaid" | "plantuml";
  /** Mermaid's first word, in lower case and without a version. Empty for PlantUML, which has none. */
  readonly type: string;
  readonly title?: string;
  readonly body: Passage;
}

const MERMAID_SETTINGS = /^\s*---[ \t]*\n[\s\S]*?\n\s*---[ \t]*$|%%\{[^%]*\}%%|%%.*/gm;
/** A style that is put on a name, and the semicolon that may end a line, though not that of `&gt;` or `#59;`. */
const MERMAID_TRIMMINGS = /:::[\w-]+(?:,[\w-]+)*|(?<![&#]\w{1,8});(?=[ \t]*$)/gm;
const NEXT_TRANSITION = /;(?=\s*(?:\[\*\]|[\p{L}\p{N}_]{1,80})\s*-->)/gu;
const MERMAID_TYPE =
  /^\s*(stateDiagram|erDiagram|sequenceDiagram|classDiagram|flowchart|graph)(?:-v2|-elk)?(?![\w:.-])/i;
const PLANTUML_SETTINGS =
  /^[ \t]*(?:['!@].*|skinparam\b[^{\n]*\{[^{}]*\}|skinparam\b.*)|\/'(?:[^']|'(?!\/)){0,5000}'\//gim;
const PLANTUML_TAGS = new Set(["plantuml", "puml", "uml", "pu"]);

export function diagramOf(fence: Fence): Diagram | undefined {
  const { language, body } = fence;
  const isPlantUml = PLANTUML_TAGS.has(language) || (isPlain(fence) && /^\s*@startuml/.test(body.text));
  if (!isPlantUml && !isPlain(fence) && !language.includes("mermaid")) return undefined;
  const title = /^[ \t]*title\b:?[ \t]*["']?([^"'\n]+)/m.exec(body.text)?.[1];
  if (isPlantUml) return { language: "plantuml", type: "", title, body: body.blank(PLANTUML_SETTINGS) };
  const bare = body.blank(MERMAID_SETTINGS).blank(MERMAID_TRIMMINGS);
  const type = MERMAID_TYPE.exec(bare.text)?.[1]
    ?.toLowerCase()
    .replace(/^graph$/, "flowchart");
  return type ? { language: "mermaid", type, title, body: bare } : undefined;
}

const NOTE_START =
  /^(?:floating\s+)?(?:note\b(?![^"]*(?:[:"]|-+>))|legend\b|<style>|(?:header|footer|title)$|accDescr\s*\{)/i;
const NOTE_END = /^(?:end\s?(?:note|legend|header|footer|title)|<\/style>)/i;
const DECORATION =
  /^(?:note|classDef|class(?!.*(?:\{|>>)$)|style|click|direction|hide|show|scale|title|caption|header|footer|left to right|top to bottom|accTitle|accDescr|stateDiagram|erDiagram|classDiagram|allow_?mixing|set separator)(?:-v2)?(?:$|:|\s(?!\s*(?:[-<|}:]|\{$)))/;

/** The trimmed lines that say something, without notes and styling. */
export function statementsOf({ body, type }: Diagram): Passage[] {
  let noteEnd: RegExp | undefined;
  return body
    .lines()
    .flatMap((line) => (type === "statediagram" ? line.split(NEXT_TRANSITION) : line))
    .map((line) => line.trim())
    .filter(({ text }) => {
      if (noteEnd) noteEnd = noteEnd.test(text) ? undefined : noteEnd;
      else if (NOTE_START.test(text)) noteEnd = text.startsWith("accDescr") ? /\}/ : NOTE_END;
      else return text !== "" && !DECORATION.test(text) && !/^Note\s+(?:left|right|over)/.test(text);
      return false;
    });
}

/** A diagram's label as lines of plain text. */
export function labelLines(label: string): string[] {
  const lines = label.replace(/^\s*"(.*)"\s*$/s, "$1").split(/<br\s*\/?>|\\[nlr]|\n/i);
  return lines
    .map((line) => line.replace(/<\/?(?:[biu]|small|color|font|size)\b[^<>]*>|\*\*/g, "").trim())
    .filter(Boolean);
}
