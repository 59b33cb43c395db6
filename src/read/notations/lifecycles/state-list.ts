import type { Span } from "../../../model/source.js";
import type { Draft } from "../../draft.js";
import { Columns } from "../../markdown/columns.js";
import { type Block, type ListBlock, type Paragraph, type TableBlock, textOf } from "../../markdown/document.js";
import { leadOf, rowLine } from "../blocks.js";
import type { Known, Notation } from "../notation.js";
import { areStates, hintsOf, stateName, stateNames } from "./states/names.js";
import { isTick, STATE_WORD, saysInitial, saysReopenable, saysTerminal } from "./states/vocabulary.js";

interface Entry {
  readonly name: string;
  readonly span: Span;
  /** What the row or item says about the state. */
  readonly remarks: readonly string[];
  /** The columns in which its row has a tick. */
  readonly ticked?: readonly string[];
}

const ROLES = [
  ["terminal", /^(?:is )?(?:terminal|final|end)(?: stat\w+)?$|终态|최종|종료/i],
  ["initial", /^(?:is )?(?:initial|start)(?: stat\w+)?$|初始/i],
  ["state", new RegExp(`^(?!.*(?:code|码|코드|http))(?=.{1,24}$).*(?:${STATE_WORD.source}|phase|stage)`, "iu")],
  ["value", /^(?:value|name|enum|code|key|值|枚举值?|값|valor)$/i],
] as const;

/** A heading or caption that promises all the states, not just those to which something applies. */
const ALL_STATES =
  /(?:states|statuses|phases|estados|zustände|états|stat(?:e|us) (?:definitions?|values|descriptions?|enum|list|machine|semantics|meanings?)|life-?cycle|[状狀][态態](?:定义|说明|语义|列表|枚举|值|机)?|상태(?: ?(?:정의|목록|값|설명))?)[^\p{L}]*$/iu;
const SOME_STATES =
  /\b(?:terminal|final|end|initial|active|error|failure|intermediate|transient|new|other|additional|\w+able) (?:stat|phases)|候选|新增|终态/i;
const MEANING = /description|meaning|definition|semantic|descrip|bedeutung|说明|含义|描述|意味|설명|의미/i;

function tableEntries(table: TableBlock, known: Known): (Entry | undefined)[] {
  const columns = new Columns(table, ROLES);
  const isKnown = (at: number): boolean =>
    table.rows.every((row) => known.hasState(stateName(row.cells[at]?.text ?? "", known) ?? ""));
  const isPromised = ALL_STATES.test(table.headings[0]?.text ?? "") && MEANING.test(rowLine(table.header).text);
  const headed = [columns.indexOf("state"), columns.indexOf("value")].filter((at) => at >= 0);
  // "Status" after the first column is usually that of the thing in the first: a task, a test, a feature.
  const at = headed.find(isKnown) ?? headed.find((each) => each === 0 || isPromised);
  if (at === undefined) return [];
  return table.rows.map((row) => {
    const name = stateName(row.cells[at]?.text ?? "", known);
    const ticked = (["terminal", "initial"] as const).filter((role) => isTick(columns.text(row, role)));
    return name ? { name, span: row.span, remarks: row.cells.map((cell) => cell.text), ticked } : undefined;
  });
}

function listEntries(list: ListBlock, known: Known): (Entry | undefined)[] {
  return list.items.map((item) => {
    const text = textOf(item)?.body.text ?? "";
    const [head = ""] = text.split(/[:：\n]|\s[-–—=]+\s|—|(?<=^`[^`]+`)\s/);
    const name = /→|->/.test(head) || /^`[^`]+`\s*(?:→|-+>)/.test(text) ? undefined : stateName(head, known);
    return name
      ? { name, span: item.span, remarks: [text.slice(head.length).replace(/^[\s:：–—-]+/, ""), head] }
      : undefined;
  });
}

function draftOf(block: Block, found: readonly (Entry | undefined)[], known: Known): Draft | undefined {
  const entries = found.filter((entry) => entry !== undefined);
  const names = entries.map((entry) => entry.name);
  const header = block.kind === "table" ? rowLine(block.header).text : "";
  const lead = leadOf(block);
  const label = lead.length < 80 && STATE_WORD.test(lead) ? lead : (block.headings[0]?.text ?? "");
  if (entries.length < 0.75 * found.length || new Set(names).size < names.length) return undefined;
  if (!STATE_WORD.test(`${label} ${header}`) && !ALL_STATES.test(label)) return undefined;
  if (!areStates(names, block, known, header)) return undefined;
  const saying = (test: (text: string) => boolean, column = ""): string[] =>
    entries.flatMap(({ name, remarks, ticked }) =>
      ticked?.includes(column) || remarks.some((text) => text !== name && test(text)) ? name : [],
    );
  const isOfTerminals = saysTerminal(label) && !/\band\b|&/.test(label);
  const isWhole = (ALL_STATES.test(label.replace(/[(（].*/, "")) || MEANING.test(header)) && !SOME_STATES.test(label);
  const list = {
    span: block.span,
    hints: hintsOf(block),
    states: entries.map(({ name, span }) => ({ name, span })),
    closed: isWhole && entries.length === found.length,
    initial: saying(saysInitial, "initial"),
    terminal: isOfTerminals ? names : saying(saysTerminal, "terminal"),
    reopenable: saying((text) => saysTerminal(text) && saysReopenable(text)),
  };
  return { rank: "exact", stateLists: [list] };
}

/** "Statuses: `new`, `paid`, `sent`" */
function inlineDraft(paragraph: Paragraph, known: Known): Draft | undefined {
  const { body, span } = paragraph;
  const [, label = "", rest = ""] = /^([^:：]{1,60})[:：](.*)$/s.exec(body.text) ?? [];
  const names = ALL_STATES.test(label) && !SOME_STATES.test(label) ? stateNames(rest, known) : undefined;
  if (!names || !areStates(names, paragraph, known, "states")) return undefined;
  const states = names.map((name) => ({ name, span }));
  return { rank: "exact", stateLists: [{ span, states, closed: true, hints: hintsOf(paragraph, label) }] };
}

/** Tables and lists of states, with their "terminal" and "initial" marks. They stay open to the other notations. */
export const stateLists: Notation = (document, known) =>
  document.blocks.flatMap((block): Draft | [] => {
    if (block.kind === "table") return draftOf(block, tableEntries(block, known), known) ?? [];
    if (block.kind === "list") return draftOf(block, listEntries(block, known), known) ?? [];
    return block.kind === "paragraph" ? (inlineDraft(block, known) ?? []) : [];
  });
