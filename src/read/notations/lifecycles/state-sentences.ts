import type { LifecycleDraft, StateList } from "../../draft.js";
import type { Block } from "../../markdown/document.js";
import { isInReleaseNotes, type Line, leadOf, linesIn } from "../blocks.js";
import type { Known, Notation } from "../notation.js";
import { hintsOf } from "./states/names.js";
import { saysReopenable } from "./states/vocabulary.js";

/** `@` stands for a run of states. */
const PHRASES: readonly (readonly ["initial" | "terminal", RegExp])[] = [
  [
    "terminal",
    /(?<!non-?|not (?:an? )?|(?:to|reach\w*|until) an? )\b(?:terminal|(?:final|end) (?=stat))(?: ?(?:stat(?:es?|us(?:es)?)|phases?|outcomes?)(?: (?:of|for) (?:\w+ ){0,2}\w+)?)?(?: (?:is|are|include))?[\s:(|—–-]*@(\d+)/gi,
  ],
  [
    "terminal",
    /@(\d+)\s*(?:stat(?:es?|us(?:es)?) )?(?:(?:is|are) (?:both |all |the |an? |only |considered |\w+ly )*|\()(?:terminal|final|end stat|sinks?\b|absorbing)/gi,
  ],
  ["terminal", /@(\d+)[\s:|—–-]+(?:an? )?(?:terminal|final)(?: stat(?:es?|us(?:es)?)\b|\s*(?:$|[|.,;(]))/gi],
  ["terminal", /\b(?:no (?:transitions?|way) (?:leads? )?(?:out of|from|leaves?)|nothing leaves) @(\d+)(?! to\b)/gi],
  [
    "terminal",
    /@(\d+) (?:(?:has|have) no (?:outgoing|further) transitions|ends? the life ?cycle|(?:is|are) never left)/gi,
  ],
  ["terminal", /(?:终态|終態|最终状态|최종 상태|estados? finale?s?|endzust[aä]nde?)[\s:：(（是为]*@(\d+)/gi],
  ["terminal", /@(\d+)\s*(?:[是为均都]+|[(（은는])\s*(?:终态|終態|最终状态|(?:종결|최종|종료) 상태)/g],
  [
    "initial",
    /(?:\b(?:initial|starting|default) stat(?:e|us)(?: is)?|^initial|初始状态|초기 상태|estado inicial)[\s:：(是为]*@(\d+)/gi,
  ],
  [
    "initial",
    /\b(?:starts?|begins?|(?:is|are) (?:created|inserted)|inserts)(?: out| life| off)? (?:in|as|at|with)(?: the| an?)?(?: stat(?:e|us))? @(\d+)/gi,
  ],
  ["initial", /@(\d+)\s*(?:is the (?:initial|starting|default) stat|\(initial)/gi],
];

const ASSIGNMENT = /`?\bstat(?:e|us) ?[=:] ?["']?(\w{1,60})["']?`?/gi;
const WORD = /`([^`]{1,60})`|"([^"]{1,60})"|[A-Za-z][\w-]*|[\p{L}]+/gu;
const RUN = /\0[^\0]+\0(?:(?:[\s,/、，和与]|\band\b|\bor\b)+\0[^\0]+\0)*/g;

function listsIn(sentence: Line, block: Block, known: Known): StateList[] {
  const marked = sentence.text
    .replaceAll("@", " ")
    .replace(/`(\w+(?: ?[|/,] ?\w+)+)`/g, (_, names: string) => names.replace(/ ?[|/,] ?/g, ", "))
    .replace(ASSIGNMENT, "state `$1`")
    .replace(WORD, (word, code?: string, quoted?: string) => {
      const name = code ?? quoted ?? word;
      return known.hasDrawn(name) && !/^(?:initial|final|terminal|end|start)$/i.test(word) ? `\0${name}\0` : word;
    });
  const runs: string[][] = [];
  const text = marked.replace(RUN, (run) => `@${runs.push(run.split("\0").filter((_, index) => index % 2)) - 1}`);
  if (runs.length === 0) return [];
  const { span } = sentence;
  // One sentence may speak of several lifecycles, so each state finds its own.
  return PHRASES.flatMap(([role, phrase]) =>
    [...text.matchAll(phrase)]
      .flatMap(([, index]) => runs[Number(index)] ?? [])
      .map((name) => {
        const reopenable = role === "terminal" && saysReopenable(text) ? [name] : [];
        return { span, hints: hintsOf(block), states: [{ name, span }], closed: false, [role]: [name], reopenable };
      }),
  );
}

const TARGET =
  /\b(?:transition|move|go|goe|enter|switche?)s?(?: (?:in)?to)? (?:the |an? )?(?:`(\w{3,40})`|([A-Z]\w{2,40})) (?:state|phase|status)\b|\b(?:status|state) (?:becomes|is set to|changes to|moves to) `["']?(\w{3,40})["']?`/g;
const NOT_SO = /\b(?:never|cannot|no longer|future|later|could|would|previously)\b/i;

/** "Any job may move to the `paused` state", where the document's one lifecycle has no such state. */
function undrawnIn({ text, span }: Line, drawn: LifecycleDraft, known: Known): StateList[] {
  const undrawn = [...text.matchAll(TARGET)]
    .map((match) => ({ name: match.slice(1).find(Boolean) ?? "", span }))
    .filter(({ name }) => !known.hasState(name));
  const states = drawn.transitions.slice(0, 2).map(({ to }) => ({ name: to, span }));
  return undrawn.length > 0 && !NOT_SO.test(text) ? [{ span, hints: drawn.hints, states, closed: false, undrawn }] : [];
}

const TERMINAL_LABEL = /^\P{L}*(?:terminal|final|end)(?: (?:stat\w+|phases?|outcomes?)\b.{0,30}|\P{L}*)$/iu;

/** The parts of a block that may each say something of a state. Under "Terminal states", an item need only name one. */
function linesOf(block: Block): Line[] {
  if (block.kind !== "paragraph")
    return linesIn(block).filter(({ text }) => block.kind === "table" || !/->|→/.test(text));
  const isLabelled = [leadOf(block), block.headings[0]?.text ?? ""].some((label) => TERMINAL_LABEL.test(label));
  const [first] = block.sentences;
  const named = isLabelled && first && !/->|→|\b(?:not|non)\b/i.test(first.text.slice(0, 40));
  return [...block.sentences, ...(named ? [{ text: `terminal: ${first.text}`, span: first.span }] : [])];
}

/** Sentences that name initial, final or further states of a lifecycle that is given elsewhere. */
export const stateSentences: Notation = (document, known) => {
  const [drawn, ...others] = known.drafts.flatMap(({ lifecycles = [] }) => lifecycles);
  const stateLists = document.blocks
    .filter((block) => drawn && !isInReleaseNotes(block))
    .flatMap((block) =>
      linesOf(block).flatMap((line) => [
        ...listsIn(line, block, known),
        ...(drawn && others.length === 0 && block.kind === "paragraph" ? undrawnIn(line, drawn, known) : []),
      ]),
    );
  return stateLists.length > 0 ? [{ rank: "loose", stateLists }] : [];
};
