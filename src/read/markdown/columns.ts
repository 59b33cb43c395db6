import type { TableBlock, TableRow } from "./document.js";

/** Finds the columns of a table by what their headers say. The first role that fits a header takes it. */
export class Columns<Role extends string> {
  private readonly indexes = new Map<Role, number>();

  constructor(table: TableBlock, roles: readonly (readonly [Role, RegExp])[]) {
    for (const [index, cell] of table.header.cells.entries()) {
      const header = cell.text
        .replace(/[`?*:]/g, "")
        .replace(/[_\s]+/g, " ")
        .trim()
        .slice(0, 80);
      const role = roles.find(([name, pattern]) => !this.indexes.has(name) && pattern.test(header))?.[0];
      if (role) this.indexes.set(role, index);
    }
  }

  has(role: Role): boolean {
    return this.indexes.has(role);
  }

  indexOf(role: Role): number {
    return this.indexes.get(role) ?? -1;
  }

  /** Empty when the table has no such column. */
  text(row: TableRow, role: Role): string {
    return row.cells[this.indexOf(role)]?.text ?? "";
  }
}
