/** Which blocks have the shape of a flow or a rule. Shape tells in any language; English text also needs its words. */
import { type Block, type Fence, type List, type Table, textOf } from "../../markdown/document.js";
import { diagramOf } from "../diagram.js";
import { rowText } from "../lines.js";
import { isPlain } from "../tags.js";
import {
  changeCount,
  endpointsIn,
  guardIn,
  isForeign,
  isHowTo,
  RULE_WORD,
  SEQUENCE_WORD,
  STEP_NUMBER,
  topicCount,
} from "./signs.js";

export interface Look {
  /** What to call it: "this drawing". */
  readonly what: string;
  readonly text: string;
  /** It shows steps in an order, and not just a rule. */
  readonly isFlow: boolean;
}

/** What the rest of the document tells. */
export interface Background {
  readonly isForeign: boolean;
  /** Whether a text names a table or a state that was read. */
  namesKnown(text: string): boolean;
  /** Whether an endpoint has steps that were read. */
  hasSteps(endpoint: string): boolean;
  /** Whether something was read from the text between two offsets. */
  gaveFact(start: number, end: number): boolean;
}

const DATA_TAG =
  /^(?:json\w*|ya?ml|toml|ini|xml|html|s?css|env|dotenv|properties|conf|hcl|csv|log|diff|md|markdown|front-matter|(?:ba|z|power)?sh(?:ell)?|console|docker(?:file)?|make(?:file)?|steps)$/;
const DRAWING_TAG = /^(?:dot|graphviz|d2|ditaa|svgbob|bpmn|flow|sequence|zenuml)$|mermaid/;
const DESCRIBED_FLOW = /^\s*"?(?:paths|StartAt|steps|rules|transitions)"?\s*:/m;
const LOGIC =
  /\b(?:if|unless|return|await|for|while|raise|throw|rpc|Mutation|Given|When|Then)\b|:=|[-+]=|\w\.\w+[(!]|\|>|\w ?= ?\w+\(/;
const ARROW = /[-=]>|<-|[→←↓↑▼▶►⇒➜]|^\s*[v|│]\s*$/gm;
const NUMBERED_LINE = /^[\s│|├└─*-]*(?:\[?\(?\d{1,2}[.)\]、]|[①-⑳]|step \d)/gim;
const FILE_LINE = /^[\s│|├└─`+-]*[\w.<>[\]-]+(?:\/[\w./<>-]*|\.[a-z]{1,5})\s*(?:(?:#|\/\/|←|<-|[-–—]\s).*)?$/gm;
const DECISION = /\?|\w\{[^{}]+\}|\bif\b/i;
const RULE_HEADER =
  /\b(?:conditions?|when|if|then|rules?|actions?|triggers?|scenarios?|case|situation|failure|behaviou?r|outcome|effects?|steps?|guards?|invariants?|mitigation|handling|policy|limits?|allowed)\b/i;
const LONG_ENOUGH = 60;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
const hasSign = (text: string): boolean => changeCount(text) + topicCount(text) > 0;

function hasOpenEndpoint(text: string, background: Background): boolean {
  return endpointsIn(text).some((endpoint) => !background.hasSteps(endpoint));
}

/** A sentence that says what must hold, or what is done to something stored. */
function isTelling(text: string, background: Background): boolean {
  const isOfState = topicCount(text) > 0 || background.namesKnown(text);
  if (background.isForeign || isForeign(text)) return isOfState || Buffer.byteLength(text) > LONG_ENOUGH;
  if (guardIn(text)) return true;
  // "Mark where it starts" speaks to the writer.
  const changes = changeCount(text.replace(/^\w+ (?:where|what|how)\b/, ""));
  if (RULE_WORD.test(text)) return isOfState || changes > 0;
  return SEQUENCE_WORD.test(text) ? changes + Number(isOfState) > 1 : isOfState && changes + topicCount(text) > 1;
}

function ofFence(fence: Fence, background: Background): Look | undefined {
  const { text } = fence.body;
  const as = (what: string): Look => ({ what, text, isFlow: true });
  if (DATA_TAG.test(fence.language))
    return /^(?:json|ya?ml)/.test(fence.language) && DESCRIBED_FLOW.test(text) ? as("this definition") : undefined;
  const isDiagram = diagramOf(fence) !== undefined || DRAWING_TAG.test(fence.language);
  if (/^\s*(?:gantt|pie|gitGraph|mindmap|timeline|classDiagram)/.test(text) && isDiagram) return undefined;
  if (!isDiagram && count(text, FILE_LINE) * 2 > text.split("\n").length) return undefined;
  if (diagramOf(fence)?.type === "sequencediagram") return as("this sequence diagram");
  const mayBeDrawn = isDiagram || isPlain(fence);
  if (mayBeDrawn && (isDiagram || count(text, ARROW) + count(text, NUMBERED_LINE) > 1)) {
    // Boxes that only name the parts of a system tell of no behaviour.
    const isOfSteps = changeCount(text) > 0 || DECISION.test(text) || count(text, NUMBERED_LINE) > 1;
    const isAnnounced = /flow|sequence|process/i.test(fence.headings[0]?.text ?? "");
    return isOfSteps || isAnnounced || background.isForeign || isForeign(text) ? as("this drawing") : undefined;
  }
  if (hasOpenEndpoint(text, background)) return as("these endpoints");
  const isData = /^\s*[{[]/.test(text) && isPlain(fence);
  const isCode = LOGIC.test(text) || (changeCount(text) > 0 && topicCount(text) > 0) || /\b[A-Z]{3,} \S+:\S/.test(text);
  return isCode && !isData ? as("this code") : undefined;
}

function ofTable({ header, rows }: Table, background: Background): Look | undefined {
  const lines = rows.map(rowText);
  const text = lines.join("\n");
  if (endpointsIn(text).length > 0 && !RULE_HEADER.test(rowText(header)))
    return hasOpenEndpoint(text, background) ? { what: "these endpoints", text, isFlow: true } : undefined;
  const isOfRules =
    RULE_HEADER.test(rowText(header)) || background.isForeign || lines.some((line) => isTelling(line, background));
  return isOfRules ? { what: "this table", text, isFlow: false } : undefined;
}

/** The text of each item, with that of the lists under it. */
function linesOf({ items }: List, isOpen: (item: List["items"][number]) => boolean): string[] {
  return items.filter(isOpen).flatMap((item) =>
    item.blocks.flatMap((block) => {
      if (block.kind === "list") return linesOf(block, isOpen);
      return block.kind === "paragraph" ? block.body.text : [];
    }),
  );
}

function ofList(list: List, background: Background): Look | undefined {
  if (list.items.every((item) => /^\[[^\]]*\]\([^)]*\)$/.test(textOf(item)?.raw.text ?? ""))) return undefined;
  const lines = linesOf(list, ({ span }) => !background.gaveFact(span.start, span.end));
  const text = lines.join("\n");
  if (list.ordered && lines.length > 1 && (hasSign(text) || !isHowTo(text)))
    return { what: "these steps", text, isFlow: true };
  if (hasOpenEndpoint(text, background)) return { what: "these endpoints", text, isFlow: true };
  const isOfActs = lines.filter((line) => changeCount(line.split(" ", 3).join(" ")) > 0).length > 1;
  return isOfActs || lines.some((line) => isTelling(line, background))
    ? { what: "this list", text, isFlow: isOfActs }
    : undefined;
}

export function lookOf(block: Block, background: Background): Look | undefined {
  if (block.kind === "fence") return ofFence(block, background);
  if (block.kind === "table") return ofTable(block, background);
  if (block.kind === "list") return ofList(block, background);
  const sentences = block.sentences.filter(({ span }) => !background.gaveFact(span.start, span.end));
  const text = sentences.map((sentence) => sentence.text).join(" ");
  // A short line before a colon only leads into the next block.
  if (/^.{0,80}[:：]$/.test(text) || /^\[?!\[|^<(?!table)/.test(block.raw.text)) return undefined;
  const isStep = STEP_NUMBER.test(text) || /^step \d/i.test(block.headings[0]?.text ?? "");
  if (isStep && text && !/^(?:figure|table|note|version)/i.test(text)) return { what: "this step", text, isFlow: true };
  const isStory = sentences.length > 1 && changeCount(text) > 1 && SEQUENCE_WORD.test(text);
  const isFlow = isStory || count(text, ARROW) > 1 || hasOpenEndpoint(text, background);
  return isFlow || sentences.some((sentence) => isTelling(sentence.text, background))
    ? { what: "this text", text, isFlow }
    : undefined;
}
