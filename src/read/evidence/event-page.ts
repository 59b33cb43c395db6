import type { LoggedEvent } from "../../model/evidence/events.js";

export const ROWS_PER_PAGE = 8192;

const NUMBERS = ["previousVersion", "newVersion", "publishedAt", "consumedAt"] as const;
const TEXTS = ["id", "file", "operation", "worker", "result", "previousValue", "newValue"] as const;
/** Names of workers, operations and states repeat. Past this many in one field, its texts are taken to be unique. */
const MOST_SHARED = 1000;
const MOST_BYTES_PER_UNIT = 3;
/** Ends a text. UTF-8 never uses this byte. */
const END = 0xff;

/** The texts that repeat in one field, each kept once. */
class SharedTexts {
  readonly texts: string[] = [];
  private readonly positions = new Map<string, number>();

  positionOf(text: string): number | undefined {
    const known = this.positions.get(text);
    if (known !== undefined || this.texts.length >= MOST_SHARED) return known;
    this.positions.set(text, this.texts.length);
    return this.texts.push(text) - 1;
  }
}

/** Events in columns, outside the garbage-collected heap, which would grow to several times their size. */
export class EventPage {
  readonly lines = new Uint32Array(ROWS_PER_PAGE);
  /** For each row, the next row of its entity in the whole log. */
  readonly links = new Uint32Array(ROWS_PER_PAGE);
  /** NaN stands for an absent number. */
  private readonly numbers = new Float64Array(ROWS_PER_PAGE * NUMBERS.length);
  /** 0 for an absent text, below 0 for a shared one, and otherwise where it starts in `bytes`. */
  private readonly texts = new Int32Array(ROWS_PER_PAGE * TEXTS.length);
  private readonly shared: readonly SharedTexts[];
  private bytes: Buffer;
  private used = 1;

  constructor(previous?: EventPage) {
    this.shared = previous?.shared ?? TEXTS.map(() => new SharedTexts());
    this.bytes = Buffer.alloc(Math.ceil((previous?.used ?? ROWS_PER_PAGE) * 1.05));
  }

  set(row: number, event: LoggedEvent): void {
    this.lines[row] = event.line;
    NUMBERS.forEach((field, column) => {
      this.numbers[row * NUMBERS.length + column] = event[field] ?? Number.NaN;
    });
    TEXTS.forEach((field, column) => {
      const text = event[field];
      if (text === undefined) return;
      const position = this.shared[column]?.positionOf(text);
      this.texts[row * TEXTS.length + column] = position === undefined ? this.append(text) : ~position;
    });
  }

  numberAt(row: number, field: (typeof NUMBERS)[number]): number | undefined {
    const number = this.numbers[row * NUMBERS.length + NUMBERS.indexOf(field)];
    return Number.isNaN(number) ? undefined : number;
  }

  textAt(row: number, field: (typeof TEXTS)[number]): string | undefined {
    const column = TEXTS.indexOf(field);
    const start = this.texts[row * TEXTS.length + column];
    if (!start) return undefined;
    if (start < 0) return this.shared[column]?.texts[~start];
    let end = start;
    while (this.bytes[end] !== END) end++;
    return this.bytes.toString("utf8", start, end);
  }

  private append(text: string): number {
    const start = this.used;
    const most = start + text.length * MOST_BYTES_PER_UNIT + 1;
    if (most > this.bytes.length) this.bytes = Buffer.concat([this.bytes], Math.ceil(most * 1.25));
    this.used += this.bytes.write(text, start);
    this.bytes[this.used++] = END;
    return start;
  }
}

/** Reads each field from its page when asked, so that a million events of one entity fit in memory. */
export class PackedEvent implements LoggedEvent {
  declare readonly id: string;
  declare readonly file: string;

  static {
    const define = (field: string, get: (this: PackedEvent) => unknown): unknown =>
      Object.defineProperty(PackedEvent.prototype, field, { get });
    for (const field of TEXTS) {
      define(field, function () {
        return this.page.textAt(this.row, field);
      });
    }
    for (const field of NUMBERS) {
      define(field, function () {
        return this.page.numberAt(this.row, field);
      });
    }
  }

  constructor(
    private readonly page: EventPage,
    private readonly row: number,
  ) {}

  get line(): number {
    return this.page.lines[this.row] ?? 1;
  }
}
