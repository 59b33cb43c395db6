import { remembered } from "../../../model/collections.js";
import type { Use } from "../../../model/scan.js";

export interface Column {
  readonly name: string;
  readonly at: Use;
  readonly readers: Use[];
  /** The database or the ORM fills it, or some code may. */
  isWritten: boolean;
}

export interface Table {
  /** As the database has it, where that is known. */
  readonly name: string;
  /** What the code calls it. */
  model?: string;
  /** Absent for one that is used, and declared in no file that was read. */
  declaredAt?: Use;
  readonly columns: Map<string, Column>;
  readonly readers: Use[];
  readonly writers: Use[];
  readonly removers: Use[];
  /** Rows may come by a way that was not followed. */
  mayGainRows?: boolean;
  /** Some write sets columns that it does not name. */
  hasLooseWrites?: boolean;
}

export class Tables {
  readonly byName = new Map<string, Table>();

  named(name: string): Table {
    return remembered(this.byName, name.toLowerCase(), () => ({
      name,
      columns: new Map(),
      readers: [],
      writers: [],
      removers: [],
    }));
  }
}

/** `printCount` and `print_count` are one column. */
export function columnKey(name: string): string {
  return name.replaceAll("_", "").toLowerCase();
}
