import { groupBy } from "../../../model/collections.js";
import { type Block, captionOf, type Document, type Heading, type Paragraph } from "../../markdown/document.js";
import type { Line } from "../../notations/blocks.js";
import type { Flow } from "../language/outline.js";

const ENDPOINT = /\b(GET|POST|PUT|PATCH|DELETE)`?\s+`?(\/[\w\-./:{}<>]*)/;
const FLOW_WORD =
  /\b(?:flows?|workflow|sequence|algorithm|logic|steps|process(?:ing)?|procedure|handler|consumer|worker|use case|scenario|(?:happy|write|read) path|how it works|pseudo-?code|transaction|does the following|implementation)\b|流程|흐름|플로우|フロー|ablauf|flujo|fluxo/i;
const NO_FLOW =
  /\b(?:install\w*|set ?up|getting started|quick ?start|migrations?|roll ?out|back ?fill|seed\w*|fixtures?|sample data|clean-?up script|one-off|deploy\w*|test(?:s|ing)?|to-?do|roadmap|milestones?|requirements?|criteria|goals?|alternatives?|rejected|change ?log|contribut(?:e|ing|ors?)|troubleshoot\w*|debug\w*|monitor\w*|faq|risks?|benefits|pros|cons|consequences|principles|recommendations?|best practices|next steps|future|checklist|table of contents|references|prerequisites|summary)\b/i;
/** These are also things that a system keeps, so "Plan upgrade flow" is a flow. */
const RARELY_FLOW = /\b(?:tasks|plan|release|features|questions)\b(?!.*\bflow\b)/i;
/** A title that says only that steps follow. */
const BARE_TITLE =
  /^(?:(?:the|main|basic|business|processing|request|operational)\s+)*(?:flow|steps|logic|algorithm|behaviou?r|process|implementation|sequence(?: diagram)?|pseudo-?code|sql|quer(?:y|ies)|details?|diagram)$/i;
const MAX_REMARKS = 60;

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

export type Placement = Pick<Flow, "name" | "endpoint" | "standing" | "remarks">;

const OF_ALL_FLOWS =
  /\b(?:all|any|every|each)\s+(?:\w+\s+)?(?:writes?|requests?|operations?|mutations?|handlers?|endpoints?)\b/i;

/** Steps under such titles are instructions to people: installing, migrating, planning. */
function isForPeople({ headings }: Block, label: string, hasEndpoint: boolean): boolean {
  const near = headings.filter(({ depth }, at) => at === 0 || (depth > 1 && at < 3 && !hasEndpoint));
  return [label, ...near.map(({ text }) => text)].some(
    (title) => (NO_FLOW.test(title) || RARELY_FLOW.test(title)) && !endpointIn(title),
  );
}

/** Where a block stands in its document: what it is called, and what is said around it. */
export class FlowContext {
  private readonly sections: ReadonlyMap<Heading | undefined, Paragraph[]>;
  /** Sentences such as "every request runs in one transaction". */
  private readonly general: readonly Line[];

  constructor(document: Document) {
    const paragraphs = document.all("paragraph");
    this.sections = groupBy(paragraphs, (block) => block.headings[0]);
    this.general = paragraphs
      .flatMap(({ sentences }) => sentences)
      .filter(({ text }) => OF_ALL_FLOWS.test(text))
      .slice(0, MAX_REMARKS);
  }

  remarksOn({ headings }: Block): Line[] {
    const paragraphs = this.sections.get(headings[0])?.slice(0, MAX_REMARKS) ?? [];
    const own = paragraphs.flatMap(({ sentences }) => sentences);
    return [...headings.slice(0, 2), ...own.slice(0, MAX_REMARKS), ...this.general];
  }

  /** Undefined where steps are no flow of the system. */
  place(block: Block, ownTitle = ""): Placement | undefined {
    const lead = captionOf(block);
    const caption = lead?.body.text ?? "";
    const label = caption.length < 60 && !/\.\s|\.$|following/.test(caption) ? caption : "";
    const headings = block.headings.map(({ text }) => text);
    const endpoint = [caption, ...headings.slice(0, 3)].map(endpointIn).find(Boolean);
    if (isForPeople(block, label, endpoint !== undefined)) return undefined;
    const remarks = this.remarksOn(block);
    if (endpoint) return { name: endpoint, endpoint, standing: "certain", remarks };
    const titles = [label, ...headings].map(tidy).filter(Boolean);
    const heading = headings.map(tidy).find((title) => !BARE_TITLE.test(title));
    const isLabelled = block.item !== undefined || lead?.raw.text.startsWith("**");
    const own = ownTitle || (isLabelled ? titles.find((title) => !BARE_TITLE.test(title)) : undefined);
    const isNamed =
      [caption.slice(-80), ...headings.slice(0, 2)].some((title) => FLOW_WORD.test(title)) ||
      /^\w+ing (?:an?|the) /i.test(heading ?? "");
    const name = own || heading || titles[0] || "flow";
    return { name, standing: isNamed ? "named" : "possible", remarks };
  }
}
