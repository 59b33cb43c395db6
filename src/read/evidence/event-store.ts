import type { EventField, EventLog, LoggedEvent } from "../../model/evidence/events.js";
import { EventPage, PackedEvent, ROWS_PER_PAGE } from "./event-page.js";

/**
 * Exports come in any order, so every event is kept until the last is read. The rows of an entity form a ring, from
 * its last row round to its first.
 */
export class EventStore implements EventLog {
  size = 0;
  readonly fields = new Set<EventField>();
  private readonly pages: EventPage[] = [];
  private readonly lastRows = new Map<string, number>();

  add(entity: string, event: LoggedEvent): void {
    const row = this.size++;
    if (row % ROWS_PER_PAGE === 0) this.pages.push(new EventPage(this.pages.at(-1)));
    this.pageOf(row).set(row % ROWS_PER_PAGE, event);
    const last = this.lastRows.get(entity);
    this.link(row, last === undefined ? row : this.nextOf(last));
    if (last !== undefined) this.link(last, row);
    this.lastRows.set(entity, row);
  }

  *byEntity(): Iterable<readonly [string, readonly LoggedEvent[]]> {
    for (const [entity, last] of this.lastRows) {
      const events: LoggedEvent[] = [];
      let row = last;
      do {
        row = this.nextOf(row);
        events.push(new PackedEvent(this.pageOf(row), row % ROWS_PER_PAGE));
      } while (row !== last);
      yield [entity, events];
    }
  }

  private pageOf(row: number): EventPage {
    const page = this.pages[Math.floor(row / ROWS_PER_PAGE)];
    if (!page) throw new RangeError(`No event ${row}`);
    return page;
  }

  private link(row: number, next: number): void {
    this.pageOf(row).links[row % ROWS_PER_PAGE] = next;
  }

  private nextOf(row: number): number {
    return this.pageOf(row).links[row % ROWS_PER_PAGE] ?? row;
  }
}
