import { groupBy } from "../../../../model/collections.js";
import type { Draft } from "../../../draft.js";
import { type Block, captionOf, type Fence, type ListBlock, type Passage, textOf } from "../../../markdown/document.js";
import { isPlain, unreadPart } from "../../blocks.js";
import { diagramOf } from "../../diagram.js";
import type { Known, Notation } from "../../notation.js";
import { type DrawnMove, lifecycleOfMoves, namesIn, statesOf } from "../states/moves.js";
import { announcement, areStates, hintsOf, listsForbidden, stateTest } from "../states/names.js";
import { FORBIDDEN, isCommonState, LIFECYCLE_NAME, saysTerminal } from "../states/vocabulary.js";
import { chainsOf } from "./branches.js";
import { ARROW, type Chain, movesOf } from "./chain.js";

const WORDED_ARROW =
  /(?<=^(?:from )?(?:`[^`]{1,60}`|[\w-]{1,60}))\s(?:(?:(?:can|may) (?:only )?)?(?:transitions?|moves?|go(?:es)?|changes?) to:?\s|to (?=`))/i;

const hasArrow = ({ text }: Passage): boolean => text.search(ARROW) >= 0;

/** An unknown tag hides nothing when most of the lines are arrows. */
function isOfArrows(fence: Fence): boolean {
  const lines = fence.body.lines().filter(({ text }) => text.trim());
  const arrows = lines.filter((line) => hasArrow(line) && !/[{};=]|\w\(/.test(line.text));
  return !diagramOf(fence) && (isPlain(fence) || arrows.length > lines.length * 0.6);
}

function textsOfList(list: ListBlock): Passage[] {
  const texts = list.items.flatMap((item) => textOf(item)?.body ?? []);
  if (announcement(list) !== "lifecycle") return texts;
  return texts.map((text) => text.rewritten(text.text.replace(WORDED_ARROW, (words) => " →".padEnd(words.length))));
}

/** The lines that are read together: those of a fence, a paragraph, or the items of a list. */
function linesOf(block: Block): Passage[] {
  if (block.kind === "table" || (block.kind === "fence" && !isOfArrows(block))) return [];
  if (block.kind === "paragraph" && block.item?.blocks[0] === block) return [];
  const texts = (block.kind === "list" ? textsOfList(block) : [block.body]).filter(hasArrow);
  // Items that start with an arrow lead on from the item or label above them.
  const head = block.kind === "list" && texts[0]?.text.search(ARROW) === 0 ? captionOf(block)?.body : undefined;
  // "a → b, c → d" is two chains.
  const isJoined = (text: string): boolean => /(?:→|->)[^,;，；]+[,;，；][^,;，；]+(?:→|->)/.test(text.slice(0, 2000));
  return texts
    .flatMap((text) => [...(head ? [head] : []), ...text.lines()])
    .flatMap((line) =>
      isJoined(line.text) ? line.split(/[,;，；](?![^(（]{0,200}[)）])(?=[^,;，；]{1,80}(?:→|->))/g) : [line],
    );
}

/** "Order: a → b → c" above "Refund: d → e → f" is two lifecycles. */
function byOwner(chains: readonly Chain[]): Chain[][] {
  const statesIn = (group: readonly Chain[]): string[] =>
    group.flatMap(({ stops }) => stops.flatMap(({ end }) => namesIn(end)));
  const states = new Set(statesIn(chains));
  const groups: Chain[][] = [];
  for (const chain of chains) {
    const owner = /^\W*(\p{L}+(?: stat(?:e|us))?)\s*[:：]/iu.exec(chain.lead)?.[1];
    if (groups.length === 0 || (owner && !isCommonState(owner) && !states.has(owner) && !FORBIDDEN.test(owner)))
      groups.push([]);
    groups.at(-1)?.push(chain);
  }
  return groups.every((group) => statesIn(group).length > 2) ? groups : [[...chains]];
}

function isForbidden({ line, lead, remark }: Chain): boolean {
  const isDenied = /^\W*(?:is |are )?(?:not|never|invalid|illegal|forbidden|disallowed)|禁止|不允许/iu.test(remark);
  return isDenied || /[❌✗🚫⛔]/u.test(line.text) || FORBIDDEN.test(lead);
}

function draftOf(block: Block, chains: readonly Chain[], known: Known): Draft | undefined {
  const written = chains.flatMap(({ stops }) => stops.flatMap((stop) => namesIn(stop.end)));
  const isState = stateTest(written, known);
  const read = chains.map((chain) => {
    const forbidden = listsForbidden(block) || isForbidden(chain);
    return {
      chain,
      moves: movesOf(chain.stops, chain.remark, isState).map((move): DrawnMove => ({ ...move, forbidden })),
    };
  });
  const moves = read.flatMap((line) => line.moves);
  const lead = chains[0]?.lead.replace(/[\s:：]+$/, "") ?? "";
  const names = statesOf(moves);
  const title = block.kind === "fence" || block.kind === "paragraph" ? LIFECYCLE_NAME.exec(block.body.text)?.[0] : "";
  const cue = `${lead} ${title ?? ""}`;
  const stops = chains.flatMap((chain) => chain.stops).filter((stop) => stop.text);
  const stateStops = stops.filter(({ end }) => end && namesIn(end).every(isState));
  if (stateStops.length < stops.length / 2 || !areStates(names, block, known, cue)) return undefined;
  const terminal = read.flatMap(({ chain, moves }) =>
    chain.remark.length < 20 && saysTerminal(chain.remark) ? namesIn(moves.at(-1)?.to) : [],
  );
  const lifecycle = lifecycleOfMoves(moves, block.span, terminal);
  const hints = hintsOf(block, lead.length < 40 ? lead : "");
  const unread = read
    .filter(({ moves }) => moves.length === 0 && block.kind === "fence")
    .map(({ chain }) => unreadPart(chain.line, "lifecycle", "this arrow does not join two states"));
  return { rank: "loose", lifecycles: [{ ...lifecycle, hints }], unread };
}

/** `pending -> paid -> shipped`, in a plain fence, a list or a paragraph, where the context shows states. */
export const arrowLines: Notation = (document, known) => {
  const found = document.blocks.flatMap((block) =>
    byOwner(document.isRead(block) ? [] : chainsOf(linesOf(block), known)).flatMap((chains) => {
      const draft = draftOf(block, chains, known);
      return draft ? [{ block, draft, transitions: draft.lifecycles?.[0]?.transitions ?? [] }] : [];
    }),
  );
  return [...groupBy(found, ({ block }) => block.headings[0]).values()].flatMap((section) => {
    const transitions = section.flatMap((entry) => entry.transitions);
    // One arrow on its own is a mention, and no lifecycle.
    const states = section.flatMap(({ draft }) => draft.lifecycles?.[0]?.states ?? []);
    if (transitions.length < 2 && !states.every(({ name }) => known.hasDrawn(name))) return [];
    for (const { block } of section) if (block.kind === "fence") document.markRead(block);
    return section.map(({ draft }) => draft);
  });
};
