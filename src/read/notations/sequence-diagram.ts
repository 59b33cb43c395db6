import { remembered } from "../../model/collections.js";
import type { Span } from "../../model/source.js";
import type { Passage } from "../markdown/document.js";
import { type Diagram, labelLines, statementsOf } from "./diagram.js";

export interface Participant {
  readonly id: string;
  label: string;
  /** `actor`, `database`, `queue` and so on, as the diagram declares it. */
  shape: string;
}

export interface SequenceMessage {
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
  readonly items: SequenceItem[];
}

/** `alt`, `loop` and the like, with a section for each `else`. */
export interface SequenceFrame {
  readonly kind: "frame";
  readonly word: string;
  readonly sections: Section[];
}

/** A note, or a divider with a title. */
export interface SequenceNote {
  readonly kind: "note";
  readonly text: string;
  readonly span: Span;
}

export type SequenceItem = SequenceMessage | SequenceFrame | SequenceNote;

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
const NOTE = /^note\s[^:]*:(.+)|^==(.+)==$/i;
const LONG_NOTE = /^[ \t]*[rh]?note\b[^:\n]*\n([\s\S]{1,2000}?)^[ \t]*end ?[rh]?note/gim;
const MAX_DEPTH = 30;
const MAX_LINE = 2000;

const unquoted = (text: string): string => text.trim().replace(/^"(.*)"$/, "$1");
const labelOf = (text = ""): string =>
  labelLines(text)
    .join(" ")
    .replace(/^\d+(?:\.\d+)*[.)]\s+/, "");

function notesIn({ body }: Diagram): SequenceNote[] {
  const short = body.lines().map((line) => [NOTE.exec(line.text.trim())?.slice(1).join(""), line.trim().span] as const);
  const long = [...body.text.matchAll(LONG_NOTE)].map(
    ({ 0: whole, 1: text, index }) => [text, body.spanAt(index, index + whole.length)] as const,
  );
  return [...short, ...long].flatMap(([text, span]) =>
    text ? { kind: "note" as const, text: labelOf(text), span } : [],
  );
}

/** Both notations are read line by line, so that one bad line costs only itself. */
export class SequenceDiagram {
  readonly items: SequenceItem[] = [];
  readonly messages: SequenceMessage[] = [];
  /** The lines that are not part of the notation. */
  readonly strays: Passage[] = [];
  private readonly participants = new Map<string, Participant>();
  private readonly open: SequenceFrame[] = [];

  constructor(private readonly diagram: Diagram) {
    const parts = [...statementsOf(diagram), ...notesIn(diagram)].sort((a, b) => a.span.start - b.span.start);
    for (const part of parts) {
      if ("kind" in part) this.add(part);
      else if (part.text.length >= MAX_LINE || !this.read(part)) this.strays.push(part);
    }
  }

  private read(line: Passage): boolean {
    if (this.readDeclaration(line) || this.readFrame(line) || this.readMessage(line)) return true;
    if (!/^end\b/i.test(line.text)) return IGNORED.test(line.text);
    this.open.pop();
    return true;
  }

  private readDeclaration({ text }: Passage): boolean {
    const [, shape, first = "", config = "", second] = DECLARATION.exec(text) ?? [];
    if (!shape) return false;
    const isLabelFirst = this.diagram.language === "plantuml" && second !== undefined && !second.startsWith('"');
    const participant = this.participant(isLabelFirst ? second : first);
    participant.label = labelOf(isLabelFirst ? first : (second ?? first));
    participant.shape = /database|queue/.exec(config)?.[0] ?? shape.toLowerCase();
    return true;
  }

  private readFrame({ text, span }: Passage): boolean {
    if (/^(?:else|and|option)\b/.test(text)) {
      this.open.at(-1)?.sections.push({ label: labelOf(text.replace(/^\w+/, "")), span, items: [] });
      return true;
    }
    const [, word, title] = FRAME.exec(text) ?? [];
    // A participant may be called "Group".
    if (!word || this.open.length >= MAX_DEPTH || MESSAGE.exec(text)?.[1] === word) return false;
    const sections = [{ label: labelOf(title), span, items: [] }];
    const frame: SequenceFrame = { kind: "frame", word: word.toLowerCase(), sections };
    this.add(frame);
    this.open.push(frame);
    return true;
  }

  private readMessage({ text, span }: Passage): boolean {
    const [, left, arrow = "", right = "", label] = MESSAGE.exec(text) ?? [];
    if (!left) return false;
    const [from, to] = arrow.startsWith("<") && !arrow.includes(">") ? [right, left] : [left, right];
    const ends = { from: this.participant(from), to: this.participant(to) };
    const dashed = /-.*-/.test(arrow);
    const message: SequenceMessage = { kind: "message", ...ends, text: labelOf(label), dashed, span };
    this.add(message);
    this.messages.push(message);
    return true;
  }

  private add(item: SequenceItem): void {
    (this.open.at(-1)?.sections.at(-1)?.items ?? this.items).push(item);
  }

  private participant(written: string): Participant {
    const id = unquoted(written);
    return remembered(this.participants, id, () => ({ id, label: id, shape: "" }));
  }
}
