import { groupBy } from "../../../model/collections.js";
import type { Draft } from "../../draft.js";
import { type Block, type Document, type Fence, type Paragraph, textOf } from "../../markdown/document.js";
import { isPlain } from "../diagram.js";
import type { Known, Notation } from "../notation.js";
import { areStates, hintsOf, listsForbidden } from "../states/context.js";
import { lifecycleOfMoves, type Move, namesIn, statesOf } from "../states/moves.js";
import { stateTest } from "../states/names.js";
import { FORBIDDEN, saysTerminal } from "../states/vocabulary.js";
import { unreadPart } from "../unread.js";
import { chainsOf } from "./branches.js";
import { ARROW, type Chain, movesOf } from "./chain.js";

const hasArrow = (block: Fence | Paragraph): boolean => block.body.text.search(ARROW) >= 0;

/** The blocks that are read together: a fence, a paragraph, or the items of a list. */
function groupsOf(document: Document): { block: Block; parts: (Fence | Paragraph)[] }[] {
  return document.blocks.flatMap((block) => {
    if (block.kind === "table" || document.isRead(block)) return [];
    if (block.kind === "fence" && !isPlain(block)) return [];
    if (block.kind === "paragraph" && block.item?.blocks[0] === block) return [];
    const parts = (block.kind === "list" ? block.items.flatMap((item) => textOf(item) ?? []) : [block]).filter(
      hasArrow,
    );
    return parts.length > 0 ? [{ block, parts }] : [];
  });
}

function chainsIn(part: Fence | Paragraph, known: Known): Chain[] {
  // "a → b, c → d" is two chains.
  const isJoined = (text: string): boolean => /(?:→|->)[^,;，；]+[,;，；][^,;，；]+(?:→|->)/.test(text.slice(0, 2000));
  const lines = part.body
    .lines()
    .flatMap((line) =>
      isJoined(line.text) ? line.split(/[,;，；](?![^(（]{0,200}[)）])(?=[^,;，；]{1,80}(?:→|->))/g) : [line],
    );
  return chainsOf(lines, known);
}

function draftOf(block: Block, chains: readonly Chain[], known: Known): Draft | undefined {
  const written = chains.flatMap(({ stops }) => stops.flatMap((stop) => namesIn(stop.end)));
  const isState = stateTest(written, known);
  const read = chains.map((chain) => {
    const forbidden =
      listsForbidden(block) ||
      FORBIDDEN.test(chain.lead) ||
      /^\W*(?:is |are )?(?:not|never|invalid|illegal|forbidden|disallowed)|[❌✗🚫]|禁止|不允许/iu.test(chain.remark);
    return { chain, moves: movesOf(chain.stops, chain.remark, isState).map((move): Move => ({ ...move, forbidden })) };
  });
  const moves = read.flatMap((line) => line.moves);
  const lead = chains[0]?.lead.replace(/[\s:：]+$/, "") ?? "";
  const names = statesOf(moves);
  const stops = chains.flatMap((chain) => chain.stops).filter((stop) => stop.text);
  const stateStops = stops.filter(({ end }) => end && namesIn(end).every(isState));
  if (stateStops.length < stops.length / 2 || !areStates(names, block, known, lead)) return undefined;
  const terminal = read.flatMap(({ chain, moves }) =>
    chain.remark.length < 20 && saysTerminal(chain.remark) ? namesIn(moves.at(-1)?.to) : [],
  );
  const lifecycle = lifecycleOfMoves(moves, block.span);
  const hints = hintsOf(block, lead.length < 40 ? lead : "");
  const unread = read
    .filter(({ moves }) => moves.length === 0 && block.kind === "fence")
    .map(({ chain }) => unreadPart(chain.line, "lifecycle", "this arrow does not join two states"));
  return {
    rank: "loose",
    lifecycles: [{ ...lifecycle, terminal: [...(lifecycle.terminal ?? []), ...terminal], hints }],
    unread,
  };
}

/** `pending -> paid -> shipped`, in a plain fence, a list or a paragraph, where the context shows states. */
export const arrowLines: Notation = (document, known) => {
  const found = groupsOf(document).flatMap(({ block, parts }) => {
    const draft = draftOf(
      block,
      parts.flatMap((part) => chainsIn(part, known)),
      known,
    );
    return draft ? [{ block, draft, transitions: draft.lifecycles?.[0]?.transitions ?? [] }] : [];
  });
  return [...groupBy(found, ({ block }) => block.headings[0]).values()].flatMap((section) => {
    const transitions = section.flatMap((entry) => entry.transitions);
    // One arrow on its own is a mention, and no lifecycle.
    if (transitions.length < 2 && !transitions.every(({ from, to }) => known.hasDrawn(from) && known.hasDrawn(to)))
      return [];
    for (const { block } of section) if (block.kind === "fence") document.markRead(block);
    return section.map(({ draft }) => draft);
  });
};
