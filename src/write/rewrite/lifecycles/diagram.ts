/** Changes a lifecycle in the Mermaid or PlantUML state diagram that draws it. */
import type { Transition } from "../../../model/entity.js";
import { printDuration } from "../../../read/duration.js";
import type { Fence } from "../../../read/markdown/document.js";
import { spellingKey } from "../../../read/names.js";
import { diagramOf } from "../../../read/notations/diagram.js";
import { type DrawnEdge, StateDiagram } from "../../../read/notations/lifecycles/state-diagram/parse.js";
import type { Range, TextEdit } from "../../../read/source.js";
import type { Versions } from "../../changes.js";
import type { ParsedDesignFile } from "../parsed-file.js";
import { holds, indentAt, linesAfter, replacement, textIn, withoutLines } from "../text.js";
import type { Drawing } from "./drawing.js";

const EDGE = "[*]";

/** The event as a diagram or table gives it, with its delay. */
export function eventOf({ event, after }: Transition): string {
  const delay = after !== undefined && !/\d/.test(event ?? "") && `after ${printDuration(after)}`;
  return [event, delay].filter(Boolean).join(" ");
}

function labelOf(transition: Transition): string {
  const { guard, effects } = transition;
  return [eventOf(transition), guard && `[${guard}]`, effects.length > 0 && `/ ${effects.join(", ")}`]
    .filter(Boolean)
    .join(" ");
}

class DrawnLifecycle implements Drawing {
  constructor(
    private readonly page: ParsedDesignFile,
    private readonly diagram: StateDiagram,
    private readonly last: DrawnEdge,
  ) {}

  transitions(moves: readonly Versions<Transition>[]): TextEdit[] {
    return moves.flatMap(({ before, after }) => {
      const line = after ? this.arrow(this.idOf(after.from), this.idOf(after.to), labelOf(after)) : "";
      if (!before) return [this.add(line, (edge) => edge.from !== undefined && edge.to !== undefined)];
      if (!this.diagram.edges.some(({ span }) => span.start === before.span.start)) return [];
      return [after ? replacement(before.span, line) : withoutLines(this.page.text, before.span)];
    });
  }

  mark(list: "initial" | "terminal", state: string, isSet: boolean): TextEdit[] {
    const id = this.idOf(state);
    const [inner, outer] = list === "initial" ? (["to", "from"] as const) : (["from", "to"] as const);
    if (isSet)
      return [this.add(list === "initial" ? this.arrow(EDGE, id) : this.arrow(id, EDGE), (edge) => !edge[outer])];
    const edges = this.diagram.edges.filter((edge) => !edge[outer] && edge[inner]?.id === id);
    return edges.map(({ span }) => withoutLines(this.page.text, span));
  }

  mentions(range: Range): boolean {
    return [...this.diagram.states.values()].some(({ span }) => holds(span, range));
  }

  private idOf(state: string): string {
    const key = spellingKey(state);
    const drawn = [...this.diagram.states.values()].find(({ id, alias, description }) =>
      [id, alias, description].some((name) => name !== undefined && spellingKey(name) === key),
    );
    return drawn?.id ?? state.replace(/\s+/g, "_");
  }

  /** With the diagram's own spacing before a label. */
  private arrow(from: string, to: string, label = ""): string {
    const isSpaced = this.diagram.edges.some((edge) => edge.label && / :/.test(textIn(this.page, edge.span)));
    return `${from} --> ${to}${label && `${isSpaced ? " " : ""}: ${label}`}`;
  }

  /** Below the last line of its kind that stands outside every composite state. */
  private add(line: string, isLike: (edge: DrawnEdge) => boolean): TextEdit {
    const { span } = this.diagram.edges.findLast((edge) => !edge.scope && isLike(edge)) ?? this.last;
    return linesAfter(this.page.text, span.end, indentAt(this.page.text, span.start), [line]);
  }
}

export function drawnIn(page: ParsedDesignFile, fence: Fence): Drawing | undefined {
  const diagram = diagramOf(fence);
  if (!diagram || (diagram.language === "mermaid" && diagram.type !== "statediagram")) return undefined;
  const parsed = new StateDiagram(diagram);
  const last = parsed.edges.findLast(({ scope }) => !scope);
  return last && new DrawnLifecycle(page, parsed, last);
}
