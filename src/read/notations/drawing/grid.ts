import stringWidth from "fast-string-width";
import type { Span } from "../../../model/source.js";
import type { Passage } from "../../markdown/document.js";

export type Direction = "up" | "down" | "left" | "right";

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** Words in a drawing: a state, or a label on a line. */
export interface Run {
  readonly text: string;
  readonly span: Span;
  readonly y: number;
  readonly left: number;
  readonly right: number;
}

export const OPPOSITE = { up: "down", down: "up", left: "right", right: "left" } as const;
const STEPS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;

/** The characters that have a line leaving in each direction. */
const ARMS: Readonly<Record<Direction, string>> = {
  up: "|│┃║┆┊+┼┴├┤└┘╰╯╚╝┗┛",
  down: "|│┃║┆┊+┼┬├┤┌┐╭╮╔╗┏┓",
  left: "-=─━═┄—+┼┬┴┤┐┘╮╯╗╝┓┛",
  right: "-=─━═┄—+┼┬┴├┌└╭╰╔╚┏┗",
};
const HEADS: Readonly<Record<Direction, string>> = { up: "^▲↑", down: "vV▼↓", left: "<◀◄←", right: ">▶►→" };
export const DIRECTIONS = ["up", "down", "left", "right"] as const;

/** Words one space apart, with their brackets. A `v` on its own is an arrowhead. */
const WORD = String.raw`(?![vV](?![\p{L}\p{N}_]))[[(（"'\p{L}\p{N}_*](?:[\p{L}\p{M}\p{N}_()（）[\]*"'.,:=!?&%]|[-/](?=[\p{L}\p{N}]))*`;
const RUN = new RegExp(`${WORD}(?: (?:[/&=+] )?${WORD})*`, "gu");

export function moved({ x, y }: Point, direction: Direction, distance = 1): Point {
  return { x: x + STEPS[direction][0] * distance, y: y + STEPS[direction][1] * distance };
}

/** A text drawing as it looks in a fixed-width font. */
export class Grid {
  readonly runs: Run[] = [];
  readonly heads: (Point & { readonly direction: Direction })[] = [];
  private readonly cells: (string | Run)[][];

  constructor(readonly lines: readonly Passage[]) {
    this.cells = lines.map((line, y) => this.rowOf(line, y));
  }

  private rowOf(line: Passage, y: number): (string | Run)[] {
    const row: (string | Run)[] = [];
    const draw = (text: string): void => {
      for (const char of text) {
        const direction = DIRECTIONS.find((each) => HEADS[each].includes(char));
        if (direction) this.heads.push({ x: row.length, y, direction });
        row.push(...Array<string>(direction ? 1 : stringWidth(char)).fill(char));
      }
    };
    let done = 0;
    for (const { 0: text, index } of line.text.matchAll(RUN)) {
      draw(line.text.slice(done, index));
      done = index + text.length;
      const run = {
        text,
        span: line.spanAt(index, done),
        y,
        left: row.length,
        right: row.length + stringWidth(text) - 1,
      };
      this.runs.push(run);
      row.push(...Array<Run>(run.right - run.left + 1).fill(run));
    }
    draw(line.text.slice(done));
    return row;
  }

  runAt({ x, y }: Point): Run | undefined {
    const cell = this.cells[y]?.[x];
    return typeof cell === "object" ? cell : undefined;
  }

  /** A space outside the drawing, and empty inside a run. */
  charAt({ x, y }: Point): string {
    const cell = this.cells[y]?.[x] ?? " ";
    return typeof cell === "string" ? cell : "";
  }

  headAt(point: Point): Direction | undefined {
    const char = this.charAt(point);
    return char ? DIRECTIONS.find((direction) => HEADS[direction].includes(char)) : undefined;
  }

  hasArm(point: Point, direction: Direction): boolean {
    const char = this.charAt(point);
    return char !== "" && ARMS[direction].includes(char);
  }
}
