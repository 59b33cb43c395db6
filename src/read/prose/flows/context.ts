import { groupBy } from "../../../model/collections.js";
import { type Block, captionOf, type Document, type Heading, type Paragraph } from "../../markdown/document.js";
import type { Flow } from "../outline.js";

export const ENDPOINT = /\b(GET|POST|PUT|PATCH|DELETE)`?\s+`?(\/[\w\-./:{}<>]*)/;
const FLOW_WORD =
  /\b(?:flows?|workflow|sequence|algorithm|logic|steps|process(?:ing)?|procedure|handler|consumer|worker|use case|scenario|(?:happy|write|read) path|how it works|pseudo-?code|transaction|does the following|implementation)\b|流程|흐름|플로우|フロー|ablauf|flujo|fluxo/i;
const NO_FLOW =
  /\b(?:install\w*|set ?up|getting started|quick ?start|migrations?|roll ?out|back ?fill|seed\w*|fixtures?|sample data|clean-?up script|one-off|deploy\w*|test(?:s|ing)?|to-?do|roadmap|milestones?|requirements?|criteria|goals?|alternatives?|rejected|change ?log|contribut(?:e|ing|ors?)|troubleshoot\w*|debug\w*|monitor\w*|faq|risks?|benefits|pros|cons|consequences|principles|recommendations?|best practices|next steps|future|checklist|table of contents|references|prerequisites|summary)\b/i;
/** These are also things that a system keeps, so "Plan upgrade flow" is a flow. */
const RARELY_FLOW = /\b(?:tasks|plan|release|features|questions)\b(?!.*\bflow\b)/i;
/** A title that says only that steps follow. */
const BARE_TITLE =
  /^(?:(?:the|main|basic|business|processing|request|operational)\s+)*(?:flow|steps|logic|algorithm|behaviou?r|process|implementation|sequence(?: diagram)?|pseudo-?code|sql|quer(?:y|ies)|details?|diagram)$/i;
const MAX_CONTEXT = 4000;
const MAX_BLOCKS_BACK = 12;

function tidy(title: string): string {
  return title
    .replaceAll("`", "")
    .replace(/^\W*(?:(?:step|flow|use case)\s*\d*\s*:|\d+(?:\.\d+)*[.)]?\s)\s*/i, "")
    .replace(/[\s:：]+$/, "")
    .trim();
}

export function endpointIn(text: string): string | undefined {
  const [, method, path] = ENDPOINT.exec(text) ?? [];
  return method && `${method} ${path?.replace(/[.:]$/, "")}`;
}

export type Placement = Pick<Flow, "name" | "standing" | "context" | "endpoint">;

const OF_ALL_FLOWS =
  /\b(?:all|any|every|each)\s+(?:\w+\s+)?(?:writes?|requests?|operations?|mutations?|handlers?|endpoints?)\b/i;
const DENIAL = /\b(?:not|no|without|non)[ -](?:\w+\s){0,3}(?:atomic|transaction|lock)/i;

function sentencesOf(paragraphs: readonly Paragraph[], test: (text: string) => boolean): string {
  const sentences = paragraphs.flatMap((block) => block.sentences.map(({ text }) => text));
  return sentences.filter(test).join(" ").slice(0, MAX_CONTEXT);
}

/** Steps under such titles are instructions to people: installing, migrating, planning. */
function isForPeople({ headings }: Block, label: string, hasEndpoint: boolean): boolean {
  const near = headings.filter(({ depth }, at) => at === 0 || (depth > 1 && at < 3 && !hasEndpoint));
  return [label, ...near.map(({ text }) => text)].some(
    (title) => (NO_FLOW.test(title) || RARELY_FLOW.test(title)) && !endpointIn(title),
  );
}

/** The nearest heading that says what a flow is. One that names only a case is joined to the one above it. */
function headingName({ headings }: Block): string | undefined {
  const [nearest = "", parent] = headings.map(({ text }) => tidy(text)).filter((title) => !BARE_TITLE.test(title));
  const isCase = /^(?:caller|handler|client|server|success|failure|happy path)$/i.test(nearest);
  return parent && isCase ? `${parent}: ${nearest}` : nearest;
}

/** The endpoint that opens an earlier block of the section, as API references give it before the request's body. */
function endpointBefore(block: Block): string | undefined {
  let before = block.previous;
  for (let count = 0; before && count < MAX_BLOCKS_BACK; count++, before = before.previous) {
    const text = before.kind === "paragraph" || before.kind === "fence" ? before.body.text.slice(0, 200) : "";
    if (/^(?:(?:endpoint|route|url)\W+)?`?(?:GET|POST|PUT|PATCH|DELETE)\b/i.test(text)) return endpointIn(text);
  }
  return undefined;
}

/** Where a block stands in its document: what it is called, and what is said around it. */
export class Surroundings {
  private readonly sections = new Map<Heading | undefined, string>();
  /** Sentences such as "every request runs in one transaction". */
  private readonly general: string;

  constructor(document: Document) {
    const paragraphs = document.all("paragraph");
    this.general = sentencesOf(paragraphs, (text) => OF_ALL_FLOWS.test(text));
    for (const [heading, own] of groupBy(paragraphs, (block) => block.headings[0])) {
      this.sections.set(
        heading,
        sentencesOf(own, (text) => !DENIAL.test(text)),
      );
    }
  }

  /** The section's prose, without the sentences that deny something. */
  contextOf({ headings }: Block): string {
    const titles = headings.slice(0, 2).map(({ text }) => text);
    return `${titles.join(". ")}. ${this.sections.get(headings[0]) ?? ""} ${this.general}`;
  }

  /** Undefined where steps are no flow of the system. */
  place(block: Block, ownTitle = ""): Placement | undefined {
    const lead = captionOf(block);
    const caption = lead?.body.text ?? "";
    const label = caption.length < 60 && !/\.\s|\.$|following/.test(caption) ? caption : "";
    const headings = block.headings.map(({ text }) => text);
    const endpoint = [caption, ...headings.slice(0, 3)].map(endpointIn).find(Boolean);
    if (isForPeople(block, label, endpoint !== undefined)) return undefined;
    const context = this.contextOf(block);
    if (endpoint) return { name: endpoint, standing: "certain", context };
    const titles = [label, ...headings].map(tidy).filter(Boolean);
    const heading = headingName(block);
    const isLabelled = block.item !== undefined || lead?.raw.text.startsWith("**");
    const own = ownTitle || (isLabelled ? titles.find((title) => !BARE_TITLE.test(title)) : undefined);
    const isNamed =
      [caption.slice(-80), ...headings.slice(0, 2)].some((title) => FLOW_WORD.test(title)) ||
      /^\w+ing (?:an?|the) /i.test(heading ?? "");
    return {
      name: own || heading || titles[0] || "flow",
      standing: isNamed ? "named" : "possible",
      context,
      endpoint: isNamed ? endpointBefore(block) : undefined,
    };
  }
}
