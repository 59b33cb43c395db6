import { remembered } from "../../../model/collections.js";
import type { CodeUse } from "../../../model/scan.js";
import type { CodeRoutine } from "../../facts/program.js";

export interface TableUse extends CodeUse {
  /** Absent at the top level, and in a file of SQL. */
  readonly routine?: CodeRoutine;
}

export interface CodeColumn {
  readonly name: string;
  readonly at: CodeUse;
  readonly readers: TableUse[];
  /** The statements of SQL that set it. */
  readonly writers: TableUse[];
  /** It starts as null, by which its readers can tell that it was never set. */
  readonly isOptional: boolean;
  /** A query picks rows by it. */
  isSearched?: boolean;
  /** The database or the ORM fills it, or some other code may. */
  isWritten: boolean;
}

export interface CodeTable {
  /** As the database has it, where that is known. */
  readonly name: string;
  /** What the code calls it. */
  model?: string;
  /** Absent for one that is used, and declared in no file that was read. */
  declaredAt?: CodeUse;
  readonly columns: Map<string, CodeColumn>;
  readonly readers: TableUse[];
  readonly writers: TableUse[];
  readonly removers: CodeUse[];
  /** Rows may come by a way that was not followed. */
  mayGainRows?: boolean;
  /** Some write sets columns that it does not name. */
  hasLooseWrites?: boolean;
}

export class CodeTables {
  readonly byName = new Map<string, CodeTable>();

  named(name: string): CodeTable {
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

/** What the program works out itself, and no user sends. */
export function isTally(column: string): boolean {
  return /(count|total|counter|used|hit|view)s?$|^(num|total|last|used)./.test(columnKey(column));
}
