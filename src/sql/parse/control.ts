/** Savepoints, table locks and SET TRANSACTION. */
import { type Control, type Dialect, type Isolation, TABLE_LOCK_MODES, type TableLock } from "../../model/sql.js";
import { printName } from "../print/expression.js";
import { type Cursor, qualified } from "./cursor.js";

export function isolationLevel(cursor: Cursor): Isolation | undefined {
  if (cursor.at("read uncommitted")) cursor.unsupported("READ UNCOMMITTED", "Use READ COMMITTED.");
  return cursor.take("read committed", "repeatable read", "serializable");
}

function setIsolation(cursor: Cursor, session: boolean): Control {
  if (!cursor.take("isolation level")) cursor.unsupported("This SET TRANSACTION", "Give it an ISOLATION LEVEL.");
  const level = isolationLevel(cursor) ?? cursor.expected("READ COMMITTED, REPEATABLE READ or SERIALIZABLE");
  while (cursor.take(",", "read only", "read write", "not deferrable"));
  return { kind: "isolation", level, session };
}

/** A mode that begins as a shorter one does is tried first. */
const POSTGRES_MODES = TABLE_LOCK_MODES.slice(0, -2).toSorted((a, b) => b.length - a.length);

function lockTables(cursor: Cursor): Control {
  const named = cursor.list(() => {
    cursor.take("only");
    const { schema, name } = qualified(cursor, "a table");
    if (cursor.take("as") || ["read", "write"].includes(cursor.peek(1).key)) cursor.next();
    const mode = cursor.take("read", "write");
    cursor.take("local");
    return { table: schema === undefined ? name : `${schema}.${name}`, mode };
  });
  const shared = cursor.take("in") && (cursor.take(...POSTGRES_MODES) ?? cursor.expected("a lock mode"));
  if (shared) cursor.expect("mode");
  const locks = named.map(({ table, mode }): TableLock => ({ table, mode: mode ?? shared ?? "access exclusive" }));
  return { kind: "lock tables", locks, nowait: cursor.take("nowait") !== undefined };
}

export function pragma(cursor: Cursor): Extract<Control, { kind: "pragma" }> {
  cursor.expect("pragma");
  const setting = cursor.qualifiedName("the setting's name").toLowerCase();
  const opening = cursor.take("=", "(");
  const value = opening ? (cursor.take("-") ?? "") + cursor.next().value.toLowerCase() : "";
  if (opening === "(") cursor.expect(")");
  return { kind: "pragma", setting, value };
}

/** What a statement sets `PRAGMA foreign_keys` to, if it does. */
export function foreignKeysSetBy(statement: Control): boolean | undefined {
  if (statement.kind !== "pragma" || statement.setting !== "foreign_keys" || !statement.value) return undefined;
  return ["on", "1", "true", "yes"].includes(statement.value);
}

/** Undefined, with nothing taken, where another statement or step stands. */
export function control(cursor: Cursor): Control | undefined {
  const savepoint = (kind: "savepoint" | "rollback to" | "release"): Control => {
    if (cursor.peek(1).kind !== "end" && cursor.peek(1).key !== ";") cursor.take("savepoint");
    return { kind, name: cursor.name("the savepoint's name").toLowerCase() };
  };
  if (cursor.at("pragma") && cursor.peek(1).kind === "word") return pragma(cursor);
  if (cursor.take("savepoint")) return savepoint("savepoint");
  if (cursor.take("rollback to", "rollback work to", "rollback transaction to")) return savepoint("rollback to");
  if (cursor.take("release")) return savepoint("release");
  // A resource may be called `table` or `transaction` too.
  const goesOn = cursor.peek(2).kind === "word" || cursor.peek(2).kind === "quoted";
  if (goesOn && cursor.take("set transaction", "set local transaction")) return setIsolation(cursor, false);
  if (cursor.take("set session transaction", "set session characteristics as transaction"))
    return setIsolation(cursor, true);
  if (goesOn && cursor.take("lock table", "lock tables")) return lockTables(cursor);
  if (
    cursor.at("lock") &&
    cursor.tokens.some(({ key }, at) => key === "mode" && cursor.tokens[at - 1]?.kind === "word" && at > 3)
  ) {
    cursor.next();
    return lockTables(cursor);
  }
  return cursor.peek(2).key !== "[" && cursor.take("unlock tables") ? { kind: "unlock tables" } : undefined;
}

export function isMysqlLock({ mode }: TableLock): boolean {
  return mode === "read" || mode === "write";
}

export function printControl(
  statement: Control,
  dialect: Dialect,
  name = (each: string): string => printName(each, dialect),
): string {
  switch (statement.kind) {
    case "isolation": {
      const scope = dialect === "mysql" ? "SESSION " : "SESSION CHARACTERISTICS AS ";
      return `SET ${statement.session ? scope : ""}TRANSACTION ISOLATION LEVEL ${statement.level.toUpperCase()}`;
    }
    case "pragma":
      return `PRAGMA ${statement.setting}${statement.value && ` = ${statement.value.toUpperCase()}`}`;
    case "reserve":
      return "BEGIN IMMEDIATE";
    case "unlock tables":
      return "UNLOCK TABLES";
    case "lock tables": {
      const { locks, nowait } = statement;
      if (locks.some(isMysqlLock))
        return `LOCK TABLES ${locks.map(({ table, mode }) => `${name(table)} ${mode.toUpperCase()}`).join(", ")}`;
      const tables = locks.map(({ table }) => name(table)).join(", ");
      return `LOCK TABLE ${tables} IN ${locks[0]?.mode.toUpperCase()} MODE${nowait ? " NOWAIT" : ""}`;
    }
    default:
      return `${statement.kind === "savepoint" ? "" : `${statement.kind.toUpperCase()} `}SAVEPOINT ${name(statement.name)}`;
  }
}
