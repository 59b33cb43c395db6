import { groupBy } from "../../../model/collections.js";
import type { Block, Document, Heading } from "../../markdown/document.js";
import { captionOf } from "../../markdown/document.js";
import type { Flow } from "../outline.js";

export const ENDPOINT = /\b(GET|POST|PUT|PATCH|DELETE)`?\s+`?(\/[\w\-./:{}<>]*)/;
const FLOW_WORD =
  /\b(?:flows?|workflow|sequence|algorithm|logic|steps|process(?:ing)?|procedure|handler|consumer|worker|use case|scenario|(?:happy|write|read) path|how it works|pseudo-?code|transaction|does the following|implementation)\b|流程|흐름|플로우|フロー|ablauf|flujo|fluxo/i;
const NO_FLOW =
  /\b(?:install\w*|set ?up|getting started|quick ?start|migrations?|roll ?out|back ?fill|seed\w*|fixtures?|sample data|clean-?up script|one-off|deploy\w*|test(?:s|ing)?|to-?do|tasks|plan|roadmap|milestones?|requirements?|criteria|goals?|alternatives?|rejected|change ?log|release|features|contribut\w+|troubleshoot\w*|debug\w*|monitor\w*|faq|questions|risks?|benefits|pros|cons|consequences|principles|recommendations?|best practices|next steps|future|checklist|table of contents|references|prerequisites|summary)\b/i;
/** A title that says only that steps follow. */
const BARE_TITLE =
  /^(?:(?:the|main|basic|business|processing|request|operational)\s+)*(?:flow|steps|logic|algorithm|behaviou?r|process|implementation|sequence(?: diagram)?|pseudo-?code|sql|quer(?:y|ies)|details?|diagram)$/i;
const MAX_CONTEXT = 4000;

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

/** Where a block stands in its document: what it is called, and what is said around it. */
export class Surroundings {
  private readonly sections: Map<Heading | undefined, Block[]>;
  private readonly texts = new Map<Heading | undefined, string>();
  /** Sentences such as "every request runs in one transaction". */
  private readonly general: string;

  constructor(document: Document) {
    const paragraphs = document.all("paragraph");
    this.sections = groupBy<Block, Heading | undefined>(paragraphs, (block) => block.headings[0]);
    const sentences = paragraphs.flatMap((block) => block.sentences.map(({ text }) => text));
    this.general = sentences
      .filter((text) =>
        /\b(?:all|any|every|each)\s+(?:\w+\s+)?(?:writes?|requests?|operations?|mutations?|handlers?|endpoints?)\b/i.test(
          text,
        ),
      )
      .join(" ")
      .slice(0, MAX_CONTEXT);
  }

  /** The section's prose, without the sentences that deny something. */
  contextOf({ headings }: Block): string {
    const [heading] = headings;
    if (!this.texts.has(heading)) {
      const sentences = (this.sections.get(heading) ?? []).flatMap((block) =>
        block.kind === "paragraph" ? block.sentences : [],
      );
      const affirmed = sentences
        .map(({ text }) => text)
        .filter((text) => !/\b(?:not|no|without|non)[ -](?:\w+\s){0,3}(?:atomic|transaction|lock)/i.test(text));
      this.texts.set(
        heading,
        `${headings
          .slice(0, 2)
          .map(({ text }) => text)
          .join(". ")}. ${affirmed.join(" ").slice(0, MAX_CONTEXT)} ${this.general}`,
      );
    }
    return this.texts.get(heading) ?? "";
  }

  /** Undefined where steps are instructions to people: installing, migrating, planning. */
  place(block: Block, ownTitle = ""): Pick<Flow, "name" | "standing" | "context"> | undefined {
    const caption = captionOf(block)?.body.text ?? "";
    const headings = block.headings.map(({ text }) => text);
    const endpoint = [caption, ...headings.slice(0, 3)].map(endpointIn).find(Boolean);
    const isLabel = caption.length < 60 && !/\.\s|\.$|following/.test(caption);
    const titles = [ownTitle, isLabel ? caption : "", ...headings].map(tidy).filter(Boolean);
    const near = block.headings.filter(({ depth }, at) => at === 0 || (depth > 1 && at < 3)).map(({ text }) => text);
    const isExcluded = (title: string): boolean => NO_FLOW.test(title) && !endpointIn(title);
    if ([isLabel ? caption : "", ...(endpoint ? near.slice(0, 1) : near)].some(isExcluded)) return undefined;
    const [nearest, parent] = headings.map(tidy).filter((title) => !BARE_TITLE.test(title));
    const heading =
      parent && /^(?:caller|handler|client|server|success|failure|happy path)$/i.test(nearest ?? "")
        ? `${parent}: ${nearest}`
        : nearest;
    const own =
      ownTitle ||
      (block.item || /^\*\*/.test(captionOf(block)?.raw.text ?? "")
        ? titles.find((title) => !BARE_TITLE.test(title))
        : undefined);
    const isNamed =
      [caption.slice(-80), ...headings.slice(0, 2)].some((title) => FLOW_WORD.test(title)) ||
      /^\w+ing (?:an?|the) /i.test(heading ?? "");
    const standing = endpoint ? "certain" : isNamed ? "named" : "possible";
    return { name: endpoint ?? (own || heading || titles[0] || "flow"), standing, context: this.contextOf(block) };
  }
}
