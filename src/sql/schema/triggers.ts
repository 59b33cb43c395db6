/** Triggers, their functions, and the other things that act on a table's writes. */
import type { Span } from "../../model/source.js";
import type { RowEvent } from "../../model/trigger.js";
import { compact } from "../build.js";
import { attempt, SqlError } from "../error.js";
import { Cursor, qualified } from "../parse/cursor.js";
import { expression } from "../parse/expression.js";
import { mapExpr, sameName } from "../walk.js";
import { dropTrigger } from "./alterations.js";
import type { SchemaCommand } from "./catalog.js";
import { attributes } from "./constraint.js";
import type { DeclaredTrigger } from "./parts.js";
import { asVariables, builtInRoutine, routineBody, withWholeRows } from "./routine.js";

/** A function matters only once a trigger calls it: a step that calls one is not read. */
export function createFunction(cursor: Cursor): SchemaCommand | [] {
  const name = cursor.qualifiedName("the function's name").toLowerCase();
  const after = (word: string): string | undefined =>
    cursor.tokens.find((_, at) => cursor.tokens[at - 1]?.key === word)?.value;
  if (after("returns")?.toLowerCase() !== "trigger") return [];
  const read = (): ReturnType<typeof routineBody> => {
    if (after("language")?.toLowerCase() !== "plpgsql") cursor.unsupported("A trigger that is not written in PL/pgSQL");
    return routineBody(new Cursor(after("as") ?? ""));
  };
  return (catalog) => catalog.routines.set(name, () => attempt(read));
}

/** The order in which PostgreSQL fires them. */
function byName(a: DeclaredTrigger, b: DeclaredTrigger): number {
  return a.name < b.name ? -1 : 1;
}

function routineOf(cursor: Cursor): DeclaredTrigger["routine"] {
  if (!cursor.take("execute function", "execute procedure")) return attempt(() => routineBody(cursor));
  const name = cursor.qualifiedName("a function").toLowerCase();
  const args = cursor.tokens.slice(cursor.position).filter(({ kind }) => kind !== "symbol");
  return (
    builtInRoutine(
      name,
      args.map(({ value }) => value),
    ) ?? name
  );
}

/** One that is not read must not hide the function after it. */
function conditionOf(cursor: Cursor): Pick<DeclaredTrigger, "when" | "obstacle"> {
  const inner = withWholeRows(cursor);
  const when = attempt(() => expression(inner));
  while (!cursor.done && !cursor.at("execute", "begin")) cursor.skip();
  return when instanceof SqlError ? { obstacle: when } : { when: mapExpr(when, asVariables([])) };
}

/** Reads what follows CREATE TRIGGER. */
export function createTrigger(cursor: Cursor, span: Span): SchemaCommand {
  cursor.take("if not exists");
  const name = cursor.qualifiedName("the trigger's name");
  const timing = cursor.take("before", "after", "instead of");
  const events: RowEvent[] = [];
  let columns: string[] | undefined;
  do {
    const event = cursor.take("insert", "update", "delete", "truncate") ?? cursor.expected("INSERT, UPDATE or DELETE");
    if (event !== "truncate") events.push(event);
    if (cursor.take("of")) columns = cursor.list(() => cursor.name("a column"));
  } while (cursor.take("or"));
  cursor.expect("on");
  const target = qualified(cursor, "a table");
  if (cursor.take("from")) cursor.qualifiedName("a table");
  const { deferred } = attributes(cursor);
  if (cursor.take("referencing")) while (!cursor.done && !cursor.at("for", "execute")) cursor.next();
  const isForRows = cursor.take("for each row", "for row", "for each statement", "for statement")?.endsWith("row");
  const order = cursor.take("follows", "precedes");
  const neighbour = order && cursor.name("a trigger");
  const condition = cursor.take("when") && conditionOf(cursor);
  const unusual = attempt(() => {
    // SQLite has only row triggers, and need not say so.
    if (!isForRows && !cursor.at("begin")) cursor.unsupported("A trigger that fires once for each statement");
    if (deferred === "commit") cursor.unsupported("A trigger that fires at commit");
  });
  const trigger: DeclaredTrigger = compact({
    ...{ name, span, timing: timing === "after" ? "after" : "before", events, columns, ...condition },
    ...{ routine: routineOf(cursor), ...(unusual instanceof SqlError && { obstacle: unusual }) },
  });
  return (catalog) =>
    catalog.amend(target, {
      span,
      alter: (table, dialect) => {
        const others = dropTrigger(name)(table, dialect).attached ?? [];
        const at = others.findIndex((each) => each.name === neighbour);
        const attached = others.toSpliced(at < 0 ? others.length : at + Number(order === "follows"), 0, trigger);
        return {
          ...table,
          attached: dialect === "postgres" ? attached.sort(byName) : attached,
        };
      },
    });
}

/** A policy that asks who the user is decides about access, and every request is taken to have that. */
const ABOUT_ACCESS = /\b(current_setting|current_user|session_user|current_role|auth\b|pg_has_role)|\(\s*true\s*\)/i;

/** Reads what follows CREATE RULE or CREATE POLICY. Neither is simulated. */
export function createHook(cursor: Cursor, span: Span, what: "rule" | "policy"): SchemaCommand | [] {
  const name = cursor.name("a name");
  const text = cursor.text.slice(cursor.end, cursor.tokens.at(-1)?.end);
  if (what === "policy" ? ABOUT_ACCESS.test(text) : cursor.at("as on select")) return [];
  while (!cursor.done && !cursor.take(what === "rule" ? "to" : "on")) cursor.next();
  const target = qualified(cursor, "a table");
  const failure = {
    span,
    kind: "unsupported",
    message: `A ${what} is not simulated.`,
    mend: "Write what it does as steps.",
  } as const;
  return (catalog) => catalog.amend(target, { span, opaque: [{ ...failure, name, sort: "trigger" }] });
}

/** Reads what follows ALTER FUNCTION. Only a new name matters. */
export function alterFunction(cursor: Cursor): SchemaCommand | [] {
  const old = cursor.qualifiedName("the function's name").toLowerCase();
  if (cursor.at("(")) cursor.skip();
  if (!cursor.take("rename to")) return [];
  const name = cursor.name("the new name").toLowerCase();
  return (catalog) => {
    const routine = catalog.routines.get(old);
    if (routine) catalog.routines.set(name, routine);
    for (const entry of catalog.made) {
      const attached = entry.table.attached?.map((each) => (each.routine === old ? { ...each, routine: name } : each));
      entry.table = { ...entry.table, attached };
    }
  };
}

/** Reads what follows ALTER TRIGGER. */
export function alterTrigger(cursor: Cursor, span: Span): SchemaCommand {
  const old = cursor.name("the trigger's name");
  cursor.expect("on");
  const target = qualified(cursor, "a table");
  if (!cursor.take("rename to")) cursor.unsupported("This ALTER TRIGGER");
  const name = cursor.name("the new name");
  const renamed = (each: DeclaredTrigger): DeclaredTrigger => (sameName(each.name, old) ? { ...each, name } : each);
  return (catalog) =>
    catalog.amend(target, {
      span,
      alter: (table) => ({ ...table, attached: table.attached?.map(renamed).sort(byName) }),
    });
}
