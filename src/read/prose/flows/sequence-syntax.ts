import type { Span } from "../../../model/source.js";
import type { Passage } from "../../markdown/document.js";
import { type Diagram, labelLines, statementsOf } from "../../notations/diagram.js";

export interface Participant {
  readonly id: string;
  label: string;
  /** `actor`, `database`, `queue` and so on, as the diagram declares it. */
  shape: string;
}

export interface Message {
  readonly kind: "message";
  readonly from: Participant;
  readonly to: Participant;
  readonly text: string;
  readonly dashed: boolean;
  readonly span: Span;
}

interface Section {
  readonly label: string;
  readonly span: Span;
  readonly items: Item[];
}

/** `alt`, `loop` and the like, with a section for each `else`. */
export interface Frame {
  readonly kind: "frame";
  readonly word: string;
  readonly sections: Section[];
}

export type Item = Message | Frame;

export interface Sequence {
  readonly items: readonly Item[];
  readonly messages: readonly Message[];
  /** The lines that are not part of the notation. */
  readonly strays: readonly Passage[];
}

const NAME = String.raw`"[^"]+"|[\p{L}\p{N}_](?:[\p{L}\p{N}_. ]|-(?=\p{L}{2}))*?`;
const ARROW = String.raw`<{0,2}-{1,2}(?:\[[^\]]*\]-?)?(?:>{1,2}[xo]?(?=\s)|>{1,2}|[x)]|[\\/]{1,2})|<{1,2}-{1,2}`;
const MESSAGE = new RegExp(
  String.raw`^(${NAME})\s*(${ARROW})\s*[+-]?\s*(${NAME})\s*(?:[-+*!]{2}\s*)*(?:#\w+\s*)?(?::\s*(.*))?$`,
  "u",
);
const DECLARATION =
  /^(?:create\s+)?(participant|actor|database|queue|boundary|control|entity|collections)\s+("[^"]+"|[^\s@]+(?: (?!as |order \d)\w+){0,4})(@\{.*\})?(?:\s+as\s+(.+?))?(?:\s+(?:#\w+|<<.*>>|order \d+))*$/i;
const FRAME = /^(alt|opt|loop|par|critical|break|rect|group|box)\b\s*(.*)$/i;
const IGNORED =
  /^(?:sequenceDiagram|autonumber|autoactivate|(?:de)?activate|destroy|create|links?|return|ref|newpage|==|\.\.\.|\|\|)/i;
const MAX_DEPTH = 30;
const MAX_LINE = 2000;

const unquoted = (text: string): string => text.trim().replace(/^"(.*)"$/, "$1");
const labelOf = (text = ""): string =>
  labelLines(text)
    .join(" ")
    .replace(/^\d+(?:\.\d+)*[.)]\s+/, "");

/** Both notations are read line by line, so that one bad line costs only itself. */
export function parseSequence(diagram: Diagram): Sequence {
  const participants = new Map<string, Participant>();
  const named = (written: string): Participant => {
    const id = unquoted(written);
    const participant = participants.get(id) ?? { id, label: id, shape: "" };
    participants.set(id, participant);
    return participant;
  };
  const top: Item[] = [];
  const open: Frame[] = [];
  const messages: Message[] = [];
  const strays: Passage[] = [];
  for (const line of statementsOf(diagram)) {
    const { text, span } = line;
    const items = open.at(-1)?.sections.at(-1)?.items ?? top;
    const [, from, arrow = "", to = "", label] = (text.length < MAX_LINE && MESSAGE.exec(text)) || [];
    const [, shape, first = "", config = "", second] = (text.length < MAX_LINE && DECLARATION.exec(text)) || [];
    const [, word, title] = FRAME.exec(text) ?? [];
    if (shape) {
      const isLabelFirst = diagram.language === "plantuml" && second !== undefined && !second.startsWith('"');
      const declared = {
        label: labelOf(isLabelFirst ? first : (second ?? first)),
        shape: /database|queue/.exec(config)?.[0] ?? shape.toLowerCase(),
      };
      Object.assign(named(isLabelFirst ? second : first), declared);
    } else if (word && open.length < MAX_DEPTH && !(from === word)) {
      const frame: Frame = {
        kind: "frame",
        word: word.toLowerCase(),
        sections: [{ label: labelOf(title), span, items: [] }],
      };
      items.push(frame);
      open.push(frame);
    } else if (/^(?:else|and|option)\b/.test(text))
      open.at(-1)?.sections.push({ label: labelOf(text.replace(/^\w+/, "")), span, items: [] });
    else if (from) {
      const ends = arrow.startsWith("<") && !arrow.includes(">") ? [to, from] : [from, to];
      const message: Message = {
        kind: "message",
        from: named(ends[0] ?? ""),
        to: named(ends[1] ?? ""),
        text: labelOf(label),
        dashed: /-.*-/.test(arrow),
        span,
      };
      items.push(message);
      messages.push(message);
    } else if (/^end\b/i.test(text)) open.pop();
    else if (!IGNORED.test(text)) strays.push(line);
  }
  return { items: top, messages, strays };
}
