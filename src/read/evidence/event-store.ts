import type { EventField, EventLog, LoggedEvent } from "../../model/evidence-events.js";

const ROWS_PER_PAGE = 8192;
const NUMBERS = { next: 0, line: 1, previousVersion: 2, newVersion: 3, publishedAt: 4, consumedAt: 5 } as const;
const TEXTS = { file: 0, id: 1, operation: 2, worker: 3, result: 4, previousValue: 5, newValue: 6 } as const;
const [NUMBERS_PER_ROW, TEXTS_PER_ROW] = [Object.keys(NUMBERS).length, Object.keys(TEXTS).length];
/** Names of workers, operations and states repeat. Past this many, texts are taken to be unique. */
const MOST_SHARED_TEXTS = 10_000;

interface Page {
  /** NaN stands for an absent number. */
  readonly numbers: Float64Array;
  readonly texts: (string | undefined)[];
}

/**
 * Exports come in any order, so every event is kept until the last is read. Packed in columns, one takes about a
 * third of the memory of an object. The rows of an entity form a ring, from its last row round to its first.
 */
export class EventStore implements EventLog {
  size = 0;
  readonly fields = new Set<EventField>();
  private readonly pages: Page[] = [];
  private readonly lastRows = new Map<string, number>();
  private readonly shared = new Map<string, string>();

  add(entity: string, event: LoggedEvent): void {
    const row = this.size++;
    if (row % ROWS_PER_PAGE === 0) {
      const texts = new Array<string | undefined>(ROWS_PER_PAGE * TEXTS_PER_ROW);
      this.pages.push({ numbers: new Float64Array(ROWS_PER_PAGE * NUMBERS_PER_ROW), texts });
    }
    const last = this.lastRows.get(entity);
    const first = last === undefined ? row : this.nextOf(last);
    const { line, previousVersion, newVersion, publishedAt, consumedAt } = event;
    const numbers = [first, line, previousVersion, newVersion, publishedAt, consumedAt];
    this.setNumbers(
      row,
      numbers.map((number) => number ?? Number.NaN),
    );
    if (last !== undefined) this.setNumbers(last, [row]);
    this.lastRows.set(entity, row);
    const { file, id, operation, worker, result, previousValue, newValue } = event;
    const { texts } = this.pageOf(row);
    let at = (row % ROWS_PER_PAGE) * TEXTS_PER_ROW;
    texts[at++] = file;
    texts[at++] = id;
    for (const text of [operation, worker, result, previousValue, newValue]) texts[at++] = text && this.share(text);
  }

  *byEntity(): Iterable<readonly [string, readonly LoggedEvent[]]> {
    for (const [entity, last] of this.lastRows) {
      const events: LoggedEvent[] = [];
      let row = last;
      do {
        row = this.nextOf(row);
        events.push(this.unpack(row));
      } while (row !== last);
      yield [entity, events];
    }
  }

  private share(text: string): string {
    const known = this.shared.get(text);
    if (known === undefined && this.shared.size < MOST_SHARED_TEXTS) this.shared.set(text, text);
    return known ?? text;
  }

  private pageOf(row: number): Page {
    const page = this.pages[Math.floor(row / ROWS_PER_PAGE)];
    if (!page) throw new RangeError(`No event ${row}`);
    return page;
  }

  private setNumbers(row: number, numbers: readonly number[]): void {
    this.pageOf(row).numbers.set(numbers, (row % ROWS_PER_PAGE) * NUMBERS_PER_ROW);
  }

  private numberAt(row: number, column: number): number | undefined {
    const number = this.pageOf(row).numbers[(row % ROWS_PER_PAGE) * NUMBERS_PER_ROW + column];
    return Number.isNaN(number) ? undefined : number;
  }

  private nextOf(row: number): number {
    return this.numberAt(row, NUMBERS.next) ?? row;
  }

  private unpack(row: number): LoggedEvent {
    const { texts } = this.pageOf(row);
    const at = (row % ROWS_PER_PAGE) * TEXTS_PER_ROW;
    return {
      file: texts[at + TEXTS.file] ?? "",
      line: this.numberAt(row, NUMBERS.line) ?? 1,
      id: texts[at + TEXTS.id] ?? "",
      operation: texts[at + TEXTS.operation],
      worker: texts[at + TEXTS.worker],
      result: texts[at + TEXTS.result],
      previousValue: texts[at + TEXTS.previousValue],
      newValue: texts[at + TEXTS.newValue],
      previousVersion: this.numberAt(row, NUMBERS.previousVersion),
      newVersion: this.numberAt(row, NUMBERS.newVersion),
      publishedAt: this.numberAt(row, NUMBERS.publishedAt),
      consumedAt: this.numberAt(row, NUMBERS.consumedAt),
    };
  }
}
