import type { LifecycleDraft, StateList } from "../draft.js";
import type { Paragraph, Passage } from "../markdown/document.js";
import type { Known, Notation } from "./notation.js";
import { isInReleaseNotes } from "./placement.js";
import { hintsOf } from "./states/context.js";
import { saysReopenable } from "./states/vocabulary.js";

/** `@` stands for a run of states. */
const PHRASES: readonly (readonly ["initial" | "terminal", RegExp])[] = [
  [
    "terminal",
    /(?<!non-?|not (?:an? )?|(?:to|reach\w*|until) an? )\b(?:terminal|(?:final|end) (?=stat))(?: ?stat(?:es?|us(?:es)?))?(?: (?:is|are))?[\s:(—-]*@(\d+)/gi,
  ],
  [
    "terminal",
    /@(\d+)\s*(?:stat(?:es?|us(?:es)?) )?(?:(?:is|are) (?:both |all |the |an? |only |considered |\w+ly )*|\()(?:terminal|final|end stat|sinks?\b|absorbing)/gi,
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

function listsIn(sentence: Passage, paragraph: Paragraph, known: Known): StateList[] {
  const marked = sentence.text
    .replaceAll("@", " ")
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
      .map((name) => ({
        span,
        hints: hintsOf(paragraph),
        states: [{ name, span }],
        closed: false,
        [role]: [name],
        reopenable: role === "terminal" && saysReopenable(text) ? [name] : [],
      })),
  );
}

const TARGET =
  /\b(?:transition|move|go|goe|enter|switche?)s?(?: (?:in)?to)? (?:the |an? )?(?:`(\w{3,40})`|([A-Z]\w{2,40})) (?:state|phase|status)\b|\b(?:status|state) (?:becomes|is set to|changes to|moves to) `["']?(\w{3,40})["']?`/g;
const NOT_SO = /\b(?:never|cannot|no longer|future|later|could|would|previously)\b/i;

/** "Any job may move to the `paused` state", where the document's one lifecycle has no such state. */
function undrawnIn({ text, span }: Passage, drawn: LifecycleDraft, known: Known): StateList[] {
  const undrawn = [...text.matchAll(TARGET)]
    .map((match) => ({ name: match.slice(1).find(Boolean) ?? "", span }))
    .filter(({ name }) => !known.hasState(name));
  const states = drawn.transitions.slice(0, 2).map(({ to }) => ({ name: to, span }));
  return undrawn.length > 0 && !NOT_SO.test(text) ? [{ span, hints: drawn.hints, states, closed: false, undrawn }] : [];
}

/** Sentences that name initial, final or further states of a lifecycle that is given elsewhere. */
export const stateSentences: Notation = (document, known) => {
  const [drawn, ...others] = known.drafts.flatMap(({ lifecycles = [] }) => lifecycles);
  const stateLists = document
    .all("paragraph")
    .filter((paragraph) => !isInReleaseNotes(paragraph))
    .flatMap((paragraph) =>
      paragraph.sentences.flatMap((sentence) => [
        ...listsIn(sentence, paragraph, known),
        ...(drawn && others.length === 0 ? undrawnIn(sentence, drawn, known) : []),
      ]),
    );
  return stateLists.length > 0 ? [{ rank: "loose", stateLists }] : [];
};
