import { remembered } from "../../../../model/collections.js";
import type { Unread } from "../../../../model/design.js";
import type { Span } from "../../../../model/source.js";
import type { Passage } from "../../../markdown/document.js";
import { unreadPart } from "../../blocks.js";
import { type Diagram, labelLines, statementsOf } from "../../diagram.js";
import { isNoState } from "../states/names.js";

export interface DrawnState {
  readonly id: string;
  readonly span: Span;
  /** From `state "label" as id`. */
  alias?: string;
  /** From `id : description`. */
  description?: string;
  /** From `<<choice>>` and the like. */
  stereotype?: string;
  parent?: DrawnState;
  /** Its parts run side by side. */
  concurrent?: boolean;
}

/** An end that is undefined is `[*]`, the start or end of `scope`. */
export interface DrawnEdge {
  readonly from?: DrawnState;
  readonly to?: DrawnState;
  readonly label: string;
  /** `a --> [deleted]`, which ends the lifecycle only where `a` has no other way out. */
  readonly isRemoval: boolean;
  readonly scope?: DrawnState;
  readonly span: Span;
}

const END_MARK = /^\[(?:end|gone|(?:delete|remove|purge)d?)\]$/i;
const MAX_LINE = 2000;
const MAX_NESTING = 30;
const ID = String.raw`(?:\[\*\]|\[[\p{L}\p{N}_ ]+\]|"[^"]+"|[\p{L}\p{M}\p{N}_.]+(?:[-/][\p{L}\p{M}\p{N}_.]+)*?\/?(?:\[H\*?\])?)`;
const STYLE = String.raw`(?::::[\w-]+)?(?:\s*<<\w+>>)?`;
/** Wikis and word processors turn `--` into a dash. */
const SHAFT = String.raw`[-–—]+(?:\[[^\]]*\])?(?:(?:up|down|left|right|do|le|ri|[udlr])(?:\[[^\]]*\])?-)?-*`;
const EDGE = new RegExp(
  String.raw`^(${ID})${STYLE}\s*(?:${SHAFT}>|(<)${SHAFT})\s*(${ID})${STYLE}\s*;?\s*(?:[:：](.*))?$`,
  "u",
);
const DECLARATION = new RegExp(
  String.raw`^state\s+(${ID})(?:\s+as\s+(${ID}))?(?::::[\w-]+)?\s*(?:<<(\w+)>>|\[\[(\w+)\]\])?\s*(?:#[^\s{]+\s*)*(?:(\{)\s*(\})?|:(.*))?$`,
  "u",
);
const MENTION = new RegExp(String.raw`^(${ID})${STYLE}\s*(?:[:：](.*))?$`, "u");

/** Mermaid took its state syntax from PlantUML, so one line-by-line parser reads both, and a bad line costs itself. */
export class StateDiagram {
  readonly states = new Map<string, DrawnState>();
  readonly edges: DrawnEdge[] = [];
  readonly unread: Unread[] = [];
  private readonly open: DrawnState[] = [];

  constructor(diagram: Diagram) {
    for (const line of statementsOf(diagram)) {
      if (line.text.length <= MAX_LINE && this.read(line)) continue;
      this.unread.push(unreadPart(line, "lifecycle", "this line of a state diagram is no state or transition"));
    }
  }

  private read(line: Passage): boolean {
    const scope = this.open.at(-1);
    if (/^(?:\}|end state)$/.test(line.text)) this.open.pop();
    else if (scope && /^(?:--+|\|\|)$/.test(line.text)) scope.concurrent = true;
    else return this.readEdge(line) || this.readDeclaration(line) || this.readMention(line);
    return true;
  }

  private readEdge({ text, span }: Passage): boolean {
    const [, left, isReversed, right, label = ""] = EDGE.exec(text) ?? [];
    if (!left || !right) return false;
    // What leads back from there is no start, and no state to start from either.
    if (END_MARK.test(isReversed ? right : left)) return false;
    const isMark = (id: string): boolean => id.startsWith("[") && (isNoState(id) || END_MARK.test(id));
    const ends = [left, right].map((id) => (isMark(id) ? undefined : this.state(id, span)));
    const [from, to] = isReversed ? ends.reverse() : ends;
    const isRemoval = !to && /^\[(?!end)\w/i.test(right);
    this.edges.push({ from, to, label: labelLines(label).join(" "), isRemoval, scope: this.open.at(-1), span });
    return true;
  }

  private readDeclaration({ text, span }: Passage): boolean {
    const [, first, second, stereotype, oldStereotype, opens, closes, description] = DECLARATION.exec(text) ?? [];
    if (!first || this.open.length > MAX_NESTING) return false;
    const [id, alias] = second && !second.startsWith('"') ? [second, first] : [first, second];
    const state = this.state(id, span);
    state.alias ??= alias && labelLines(alias)[0];
    state.description ??= description && labelLines(description)[0];
    state.stereotype ??= (stereotype ?? oldStereotype)?.toLowerCase();
    if (opens && !closes) this.open.push(state);
    return true;
  }

  private readMention({ text, span }: Passage): boolean {
    const [, id, description] = MENTION.exec(text) ?? [];
    if (!id || /^\.+$/.test(id)) return false;
    if (!id.startsWith("[")) this.state(id, span).description ??= description && labelLines(description)[0];
    return true;
  }

  private state(written: string, span: Span): DrawnState {
    const id = written.replace(/^"|"$|\[H\*?\]$/g, "").replace(/^\[(.*)\]$/, "$1");
    return remembered(this.states, id, () => ({ id, span, parent: this.open.at(-1) }));
  }
}
