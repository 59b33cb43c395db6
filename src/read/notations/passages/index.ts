/** Lists the passages that look like a flow or a rule, and that no notation has read. */
import type { Unread } from "../../../model/design.js";
import type { Span } from "../../../model/source.js";
import { allSteps } from "../../../model/steps.js";
import type { Draft } from "../../draft.js";
import type { Block, Document, ListItem } from "../../markdown/document.js";
import { excerpt, isInReleaseNotes, unreadProse } from "../blocks.js";
import type { Known } from "../notation.js";
import {
  type Background,
  changeCount,
  endpointsIn,
  foreignTest,
  guardIn,
  isHowTo,
  lookOf,
  type PassageShape,
  topicCount,
  WORKS_APART,
} from "./shapes.js";

/** Whole titles only, since "Test drive booking" and "Rejected orders" are design. */
const NO_DESIGN =
  /^\P{L}*(?:(?:local|project|development|unit|integration|manual|property-based) )?(?:install(?:ation|ing)?|set ?up|getting started|quick ?start|prerequisites|contributing|licen[cs]e|(?:table of )?contents|references|see also|glossary|test(?:s|ing)?|troubleshooting|deployment|roll-?out|roadmap|milestones|non-goals|out of scope|future(?: \w+)?|(?:(?:rejected|considered) )?alternatives?|rejected(?: (?:options|designs|approaches|ideas))?)(?: (?:strategy|plan|guide|notes|steps|instructions|considered|cases))?\P{L}*$/iu;

const MANUAL =
  /\b(?:npm i(?:nstall)?|(?:yarn|pnpm|cargo) add|(?:pip|gem) install|go get) [\w@-]|^#+ (?:licen[cs]e|usage)\s*$|shields\.io|badge\.svg/im;
/** So many subjects in its passages make a document a design, though none of them does alone. */
const DESIGN_TOPICS = 4;

type Noticed = PassageShape & { readonly block: Block };

function spansOf(draft: Draft): Span[] {
  const { entities = [], amendments = [], lifecycles = [], operations = [] } = draft;
  const facts = [draft.resources, draft.queues, draft.unstated, draft.assumptions, draft.unread, amendments];
  return [
    ...facts.flatMap((list): readonly { span: Span }[] => list ?? []),
    ...entities.flatMap(({ columns = [], references = [], keys = [] }) => [...columns, ...references, ...keys]),
    ...(draft.stateLists ?? []).flatMap(({ states }) => states),
    ...lifecycles.flatMap(({ transitions }) => transitions),
    ...operations.flatMap(({ steps = [] }) => allSteps(steps)),
  ].map(({ span }) => span);
}

function backgroundOf(document: Document, known: Known): Background {
  const cited = new Uint8Array(document.source.text.length);
  for (const { start } of known.drafts.flatMap(spansOf)) cited[start] = 1;
  // An answer that was written into the document is known from its question.
  const answers = new Set(
    known.drafts.flatMap(({ unstated = [] }) => unstated).flatMap(({ ifYes, ifNo }) => [ifYes, ifNo]),
  );
  for (const { text, span } of document.all("paragraph").flatMap(({ sentences }) => sentences))
    if (answers.has(text)) cited[span.start] = 1;
  const operations = known.drafts.flatMap(({ operations = [] }) => operations);
  const endpoints = new Set(operations.flatMap(({ name }) => endpointsIn(name)));
  const paragraphs = document.all("paragraph").map(({ body }) => body.text);
  return {
    isForeign: foreignTest(paragraphs.join(" ")),
    namesKnown: (text) => known.entitiesIn(text).length + known.statesIn(text).length > 0,
    hasSteps: (endpoint) => endpoints.has(endpoint),
    gaveFact: (start, end) => cited.subarray(start, end).includes(1),
  };
}

function isDesignSection(block: Block): boolean {
  return !isInReleaseNotes(block) && !block.headings.some(({ text, depth }) => depth > 1 && NO_DESIGN.test(text));
}

/** Whether a passage alone shows that its document describes a system. */
function showsDesign({ kind, text, isFlow, block }: Noticed, background: Background): boolean {
  if (kind === "sequence diagram") return true;
  if (!isFlow || isHowTo(text)) return false;
  if (endpointsIn(text).some((endpoint) => !endpoint.startsWith("GET"))) return true;
  if (block.kind === "fence" && !/[-=]>|[→↓▼▶►]|^\W*\d/m.test(text)) return topicCount(text) > 1;
  const openings = text.match(/(?<=^|[:：]\s)(?!.*(?:[:：]\s|\b(?:is|are)\b))\s*\S+(?: +\S+){0,5}/gm) ?? [];
  const acts = openings.some((opening) => changeCount(opening) > 0);
  return background.isForeign(text) || changeCount(text) > 1 || (acts && topicCount(text) > 0);
}

const isPlainFlow = ({ kind, text }: PassageShape): boolean =>
  kind === "sequence diagram" || kind === "endpoints" || (changeCount(text) > 1 && topicCount(text) > 1);

/** Whether the passages show it together. With no word list to go by, only signs of a how-to speak against it. */
function showDesign(passages: readonly Noticed[], { whole }: Document, background: Background): boolean {
  // The manual of a package has code and rules of its own, so only a flow that plainly stores things counts there.
  if (MANUAL.test(whole.text))
    return passages.some((look) => look.kind !== "code" && isPlainFlow(look) && showsDesign(look, background));
  const looks = passages.filter(({ text }) => !isHowTo(text));
  const topics = topicCount(looks.map(({ text }) => text).join("\n"));
  const steps = looks.flatMap(({ kind, text }) => (kind === "step" ? text : [])).join("\n");
  if (background.isForeign() && looks.length > 0 && (topics > 0 || !isHowTo(whole.text))) return true;
  return topics >= DESIGN_TOPICS || changeCount(steps) > 1 || passages.some((look) => showsDesign(look, background));
}

/** The words around exact steps explain those steps, and those above them sum them up, unless they add to them. */
function explainer(document: Document, { drafts }: Known): (block: Block, look: PassageShape) => boolean {
  const exact = document
    .all("fence")
    .filter(({ language, info }) => language === "steps" || info.includes("logic-audit"));
  const own = new Set(exact.map(({ headings }) => headings[0]));
  const declared = drafts.filter(({ rank }) => rank === "declared");
  const hasSteps = declared.some(({ operations = [] }) => operations.some(({ steps }) => steps));
  const above = new Set(hasSteps ? exact.flatMap(({ headings }) => headings.slice(1)) : []);
  const hasWorker = declared.some(({ operations = [] }) =>
    operations.some(({ trigger }) => trigger && trigger.kind !== "request"),
  );
  const hasRules = declared.some(({ invariants = [] }) => invariants.length > 0);
  return (block, { text }) => {
    const [heading] = block.headings;
    const addsWork = !hasWorker && WORKS_APART.test(text);
    if (own.has(heading)) return !addsWork;
    const isSummary = block.kind === "paragraph" || (block.kind === "list" && !block.ordered);
    if (!isSummary || !heading || !above.has(heading)) return false;
    const addsRule =
      !hasRules && block.kind === "paragraph" && /\b(?:must|never|at most|no two|only once)\b/i.test(text);
    return !addsRule && (heading.depth > 1 || !addsWork);
  };
}

function passagesIn(document: Document, blocks: readonly Block[], known: Known, background: Background): Noticed[] {
  const explains = explainer(document, known);
  const listed = new Set<ListItem>();
  const isListed = (item: ListItem | undefined): boolean => !!item && (listed.has(item) || isListed(item.parent));
  return blocks.flatMap((block): Noticed[] => {
    if ((block.kind === "paragraph" && block.item) || isListed(block.item) || !isDesignSection(block)) return [];
    const look = lookOf(block, background);
    if (!look || explains(block, look)) return [];
    if (block.kind === "list") for (const item of block.items) listed.add(item);
    return [{ ...look, block }];
  });
}

/** The headings that name an endpoint, under which nothing was read or listed. */
function silentEndpoints(document: Document, noticed: readonly Noticed[], background: Background): Unread[] {
  const covered = new Set(noticed.flatMap(({ block }) => block.headings));
  for (const block of document.blocks)
    if (document.isRead(block) && background.gaveFact(block.span.start, block.span.end))
      for (const heading of block.headings) covered.add(heading);
  return document.headings
    .filter((heading) => !covered.has(heading) && !endpointsIn(heading.text).every(background.hasSteps))
    .map(({ span, text }) => unreadProse(span, `no steps were read for ${excerpt(text)}`));
}

/** `blocks` are those that nothing has read or listed. A document that is no design has no such passages. */
export function unreadPassages(document: Document, blocks: readonly Block[], known: Known): Unread[] {
  const background = backgroundOf(document, known);
  const passages = passagesIn(document, blocks, known, background);
  const endpoints = silentEndpoints(document, passages, background);
  const isDesign = known.hasDesign || endpoints.length > 0 || showDesign(passages, document, background);
  const unread = passages.map(({ block: { span, headings }, kind, text }): Unread => {
    const start = text
      .replace(/^\s*(?:flowchart|graph|sequenceDiagram|@startuml).*/, "")
      .replace(/[─│┌┐└┘├┤┬┴═║|+-]{2,}/g, " ");
    const reason = `${kind === "steps" || kind === "endpoints" ? `these ${kind} are` : `this ${kind} is`} not read: ${excerpt(start)}`;
    const mayGuard = guardIn(`${headings[0]?.text}. ${text}`) ?? (background.isForeign(text) ? "safeguard" : undefined);
    return unreadProse(span, reason, mayGuard);
  });
  return isDesign ? [...unread, ...endpoints] : [];
}
