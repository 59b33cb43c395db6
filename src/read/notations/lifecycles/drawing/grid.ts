import stringWidth from "fast-string-width";
import type { Passage } from "../../../markdown/document.js";

export type Direction = "up" | "down" | "left" | "right";

export interface Point {
  readonly x: number;
  readonly y: number;
}

interface Area {
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

/** Words in a drawing, a state or a label on a line, with the box around them if they have one. */
export interface DrawnWords extends Area {
  readonly text: string;
  readonly boxed?: boolean;
}

export const OPPOSITE = { up: "down", down: "up", left: "right", right: "left" } as const;
const CORNER = /[+┌┐└┘╭╮╰╯╔╗╚╝┏┓┗┛]/;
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
const RUN_OR_CHARACTER = new RegExp(`(${WORD}(?: (?:[/&=+] )?${WORD})*)|.`, "gu");

export function moved({ x, y }: Point, direction: Direction, distance = 1): Point {
  return { x: x + STEPS[direction][0] * distance, y: y + STEPS[direction][1] * distance };
}

function contains({ left, right, top, bottom }: Area, { x, y }: Point): boolean {
  return x >= left && x <= right && y >= top && y <= bottom;
}

/** A text drawing as it looks in a fixed-width font. */
export class Grid {
  readonly words: DrawnWords[] = [];
  readonly heads: (Point & { readonly direction: Direction })[] = [];
  /** Empty where words stand. */
  private readonly cells: string[][];

  constructor(readonly lines: readonly Passage[]) {
    const runs: DrawnWords[] = [];
    this.cells = lines.map(({ text: line }, y) => {
      const row: string[] = [];
      for (const [text, run] of line.matchAll(RUN_OR_CHARACTER)) {
        const direction = run ? undefined : DIRECTIONS.find((each) => HEADS[each].includes(text));
        const width = direction ? 1 : stringWidth(text);
        if (direction) this.heads.push({ x: row.length, y, direction });
        if (run) runs.push({ text, left: row.length, right: row.length + width - 1, top: y, bottom: y });
        row.push(...Array<string>(width).fill(run ? "" : text));
      }
      return row;
    });
    // The other lines of text in a box only describe it.
    for (const run of runs) if (!this.wordsAt({ x: run.left, y: run.top })) this.words.push(this.boxed(run));
  }

  /** How far it is from `start` to the first piece of line. */
  private reach(start: Point, direction: Direction, limit: number): number {
    const isLine = (point: Point): boolean => DIRECTIONS.some((each) => this.hasArm(point, each) || this.headAt(point));
    return Array.from({ length: limit }, (_, at) => moved(start, direction, at + 1)).findIndex(isLine) + 1;
  }

  private boxed(run: DrawnWords): DrawnWords {
    const start = { x: run.left, y: run.top };
    const left = run.left - this.reach(start, "left", 30);
    const right = run.right + this.reach({ ...start, x: run.right }, "right", 30);
    const [top, bottom] = [run.top - this.reach(start, "up", 2), run.top + this.reach(start, "down", 8)];
    // Hand-drawn boxes are often a column out.
    const hasCorner = (y: number): boolean => [-1, 0, 1].some((off) => CORNER.test(this.charAt({ x: left + off, y })));
    const hasSides = [left, right].every(
      (x) => this.hasArm({ ...start, x }, "up") && this.hasArm({ ...start, x }, "down"),
    );
    return hasSides && hasCorner(top) && hasCorner(bottom)
      ? { text: run.text, boxed: true, left, right, top, bottom }
      : run;
  }

  wordsAt(point: Point): DrawnWords | undefined {
    return this.words.find((words) => contains(words, point));
  }

  charAt({ x, y }: Point): string {
    return this.cells[y]?.[x] ?? " ";
  }

  headAt(point: Point): Direction | undefined {
    return DIRECTIONS.find((direction) => HEADS[direction].includes(this.charAt(point) || " "));
  }

  hasArm(point: Point, direction: Direction): boolean {
    return ARMS[direction].includes(this.charAt(point) || " ");
  }
}
