import { createHash } from "node:crypto";
import type { Design, Note } from "../../model/design.js";
import { EVENT_FIELDS, type EventField } from "../../model/evidence/events.js";
import { isFields, unpacked } from "../../model/evidence/values.js";
import type { Span } from "../../model/source.js";
import { spellingKey } from "../names.js";
import { plainValue } from "../normalise.js";
import { nearest } from "../suggest.js";
import { EventStore } from "./event-store.js";
import { BadValue, type EvidenceRemarks } from "./remarks.js";
import { type ResultWords, resultReader } from "./results.js";
import { Clock } from "./time.js";

export type EventCells = Partial<Record<EventField, unknown>>;

const FIELDS_BY_KEY = new Map<string, EventField>([
  ...EVENT_FIELDS.map((field) => [spellingKey(field), field] as const),
  [spellingKey("state_object"), "entity"],
]);
const NOTHING = /^(?:null|\\N)?$/i;
const LONGEST_VALUE = 48;
const MOST_IGNORED_NAMES = 20;

/** The field that a header or key means, in any letter case: `Event ID` and `eventId` are `event_id`. */
export function fieldNamed(name: string): EventField | undefined {
  return FIELDS_BY_KEY.get(spellingKey(name));
}

export function readVersion(field: string, text: string): number {
  const version = /^v?-?\d+(?:\.0+)?$/i.test(text) ? Number(text.replace(/^v/i, "")) : Number.NaN;
  if (Number.isSafeInteger(version)) return version;
  const message = `\`${text.slice(0, 60)}\` in \`${field}\` is not a whole number of at most 15 digits`;
  throw new BadValue(message, "Give the version as a number, or leave it empty.");
}

/** Turns the rows of every kind of event file into one log. */
export class EventReader {
  readonly log = new EventStore();
  private readonly clocks: Record<"published_at" | "consumed_at", Clock>;
  private readonly stateFields: ReadonlySet<string>;
  private readonly meaningOf: (result: string) => string;
  private readonly misspelt: (Note & { readonly meant: string })[] = [];
  private readonly ignored = new Set<string>();
  private readonly knownKeys = new Map<string, EventField>();

  constructor(
    readonly remarks: EvidenceRemarks,
    design: Design | undefined,
    results: ResultWords,
  ) {
    this.meaningOf = resultReader(results);
    this.clocks = { published_at: new Clock(remarks), consumed_at: new Clock(remarks) };
    const lifecycles = design?.entities.flatMap((entity) => entity.lifecycles) ?? [];
    this.stateFields = new Set(lifecycles.map(({ field }) => field.toLowerCase()));
  }

  /** The field for a header or key. An unknown one gets a warning, since a misspelt `result` changes the findings. */
  fieldFor(name: string, span: Span): EventField | undefined {
    const field = this.knownKeys.get(name) ?? (this.ignored.has(name) ? undefined : fieldNamed(name));
    if (field) this.knownKeys.set(name, field);
    if (field || !name || this.ignored.has(name) || this.ignored.size >= MOST_IGNORED_NAMES) return field;
    this.ignored.add(name);
    const meant = name.startsWith("x-") ? undefined : nearest(name, EVENT_FIELDS);
    const hint = meant ? ` Did you mean \`${meant}\`?` : "";
    const text = `\`${name.slice(0, 60)}\` is no field of an event, and is ignored.${hint}`;
    if (meant) this.misspelt.push({ meant, span, text });
    if (!name.startsWith("x-")) this.remarks.warn(span, text);
    return undefined;
  }

  /** After the last event. A name that is nearly a field's hides that field's faults, unless the log has it too. */
  close(): void {
    for (const { meant, span, text } of this.misspelt) {
      if (!this.log.fields.has(meant as EventField)) this.remarks.unjudged.push({ span, text });
    }
  }

  addObject(object: Readonly<Record<string, unknown>>, span: Span): void {
    const cells: EventCells = {};
    for (const key of Object.keys(object)) {
      const field = this.fieldFor(key, span);
      if (field) cells[field] ??= object[key];
    }
    this.add(cells, span);
  }

  add(cells: EventCells, span: Span): void {
    this.remarks.attempt(span, () =>
      this.log.add(this.required(cells, "entity"), {
        file: span.file,
        line: span.line,
        id: this.required(cells, "event_id"),
        operation: this.text(cells, "operation"),
        worker: this.text(cells, "worker_id"),
        result: this.result(cells),
        previousValue: this.value(cells, "previous_value"),
        newValue: this.value(cells, "new_value"),
        previousVersion: this.version(cells, "previous_version"),
        newVersion: this.version(cells, "new_version"),
        publishedAt: this.time(cells, "published_at", span),
        consumedAt: this.time(cells, "consumed_at", span),
      }),
    );
  }

  private text(cells: EventCells, field: EventField): string | undefined {
    const cell = cells[field];
    if (cell === undefined || cell === null) return undefined;
    if (typeof cell === "object") throw new BadValue(`\`${field}\` is a list or a mapping`, "Give it one plain value.");
    const text = plainValue(String(cell));
    if (text.length <= 4 && NOTHING.test(text)) return undefined;
    this.log.fields.add(field);
    return text;
  }

  private result(cells: EventCells): string | undefined {
    const text = this.text(cells, "result");
    return text === undefined ? undefined : this.meaningOf(text);
  }

  private required(cells: EventCells, field: EventField): string {
    const text = this.text(cells, field);
    if (text !== undefined) return text;
    throw new BadValue(`this event has no ${field}`, "Give every event an event_id and an entity.");
  }

  private version(cells: EventCells, field: EventField): number | undefined {
    const text = this.text(cells, field);
    return text === undefined ? undefined : readVersion(field, text);
  }

  private time(cells: EventCells, field: "published_at" | "consumed_at", span: Span): number | undefined {
    const text = this.text(cells, field);
    return text === undefined ? undefined : this.clocks[field].read(field, text, span);
  }

  /** Of a long value the rules need only its states, and whether it equals another: the rest becomes a digest. */
  private value(cells: EventCells, field: EventField): string | undefined {
    const cell = cells[field];
    const text = this.text(typeof cell === "object" && cell ? { [field]: JSON.stringify(cell) } : cells, field);
    if (text === undefined || text.length <= LONGEST_VALUE) return text;
    const content = typeof cell === "object" ? cell : unpacked(text);
    if (!isFields(content) && this.stateFields.size && text.length <= LONGEST_VALUE * 4) return text;
    const digest = createHash("sha256").update(text).digest("base64url").slice(0, 8);
    if (!isFields(content)) return `${text.slice(0, 24)}…${digest}`;
    const states = Object.entries(content).filter(([key]) => this.stateFields.has(key.toLowerCase()));
    return JSON.stringify(Object.fromEntries([...states, ["…", digest]]));
  }
}
