import type { Unread } from "../../../../model/design.js";
import type { CheckConstraint, Column, Key, Reference } from "../../../../model/entity.js";
import type { Span } from "../../../../model/source.js";
import type { Expr } from "../../../../model/sql.js";
import { compact, literal, NOW, UUID } from "../../../../sql/build.js";
import { keyOn } from "../../../../sql/parse/key-parts.js";
import { kindOfType } from "../../../../sql/parse/types.js";
import { printLiteral, printName } from "../../../../sql/print/index.js";
import { caselessUnder } from "../../../../sql/schema/column.js";
import type { EntityDraft } from "../../../draft.js";
import type { Passage } from "../../../markdown/document.js";
import { actionsOf, isEllipsis, sqlIn, unreadGuard } from "../schema/code.js";
import { type BuilderCall, callsOf, membersOf, optionOf, propertyOf, stringIn } from "./code.js";
import type { Lookup, Property } from "./properties.js";

/** What the code around a table defines. */
export interface SchemaScope {
  /** The table that a variable holds, and the column of one of its properties. */
  columnOf(variable: string, property: string): { table: string; column: string };
  readonly unread: Unread[];
}

const COMPARISONS: Readonly<Record<string, string>> = { eq: "=", ne: "<>", gt: ">", gte: ">=", lt: "<", lte: "<=" };
const KEY_KINDS = new Map(
  Object.entries({ primaryKey: "primary", unique: "unique", uniqueIndex: "unique", index: "index" } as const),
);
const TYPES: Readonly<Record<string, string>> = { doublePrecision: "double precision", mysqlEnum: "text" };
/** These change only what the application sees, or how an index is stored. */
const WITHOUT_EFFECT = /^(\$type|asc|desc|nullsFirst|nullsLast|op|concurrently|with|algorithm|algorythm|lock)$/;

/** The marks whose arguments do not matter. What the application fills in counts as a default. */
function plainMark(name: string, fallback: Expr): Partial<Column> | undefined {
  if (/^(?:defaultNow|defaultRandom|\$default(?:Fn)?|\$onUpdate(?:Fn)?)$/.test(name)) return { default: fallback };
  if (/^(?:autoincrement|generated\w+AsIdentity)$/.test(name)) return { serial: true };
  if (name === "notNull") return { notNull: true };
  if (name === "onUpdateNow") return { stamped: true };
  return name === "array" || WITHOUT_EFFECT.test(name) ? {} : undefined;
}

export class TableReader {
  private readonly keys: Key[] = [];
  private readonly checks: CheckConstraint[] = [];
  private readonly references: Reference[] = [];
  private readonly properties: readonly Property[];

  constructor(
    private readonly name: string,
    private readonly members: readonly (Property | Passage)[],
    private readonly around: SchemaScope,
  ) {
    this.properties = members.filter((member) => "calls" in member);
  }

  read(span: Span, extras: Passage | undefined, isShortened: boolean): EntityDraft {
    const columns = this.properties.map((property) => this.column(property));
    const others = this.members.filter((member) => "text" in member);
    for (const line of others.filter(({ text }) => !/^(?:\.{3}|…)$/.test(text)))
      this.miss(line, "this member of a Drizzle table is not read");
    const listed = membersOf(extras);
    if (extras && !listed) this.miss(extras, "these constraints are not read");
    for (const line of listed?.filter((each) => !isEllipsis(each) || each.text.length > 3) ?? []) {
      if (!this.constraint(callsOf(propertyOf(line)?.value ?? line) ?? [], line.span))
        this.miss(line, "this constraint is not read");
    }
    const { name, keys, checks, references } = this;
    const isPartial = isShortened || others.length > 0 || !keys.some(({ kind }) => kind === "primary");
    return { name, span, columns, keys, checks, references, ...(isPartial && { sketched: true }) };
  }

  private miss(line: Passage, cause: string): void {
    const named = this.properties.filter(({ key }) => line.text.includes(key)).map(({ name }) => name);
    this.around.unread.push(unreadGuard(line, this.name, cause, named));
  }

  /** A value, a column, a `sql` template or one of Drizzle's operators, as SQL. */
  private sqlOf(code: Passage | undefined): string | undefined {
    const text = code?.text.replace(/^\(\)\s*(?::\s*SQL\s*)?=>\s*/, "") ?? "";
    const template = /^sql(?:<[^`]*>)?`([^`]*)`$/s.exec(text)?.[1];
    if (template !== undefined)
      return template.replace(/\$\{([^{}]*)\}/g, (whole, inner: string) => this.ownColumn(inner.trim()) ?? whole);
    const quoted = stringIn(code);
    if (quoted !== undefined) return printLiteral(quoted);
    if (/^(?:-?[\d._]+|true|false|null)$/.test(text)) return text.replaceAll("_", "");
    const [call, ...marks] = (code && callsOf(code)) ?? [];
    if (!call || WITHOUT_EFFECT.test(call.name)) return this.ownColumn(/^\w+\.[\w$]+/.exec(text)?.[0] ?? text);
    const args = call.args.map((arg) => this.sqlOf(arg));
    if (marks.length > 0 || args.includes(undefined)) return undefined;
    if (call.name === "and" || call.name === "or") return `(${args.join(` ${call.name} `)})`;
    if (call.name === "isNull" || call.name === "isNotNull")
      return `${args[0]} IS ${call.name === "isNull" ? "" : "NOT "}NULL`;
    return Object.hasOwn(COMPARISONS, call.name)
      ? `${args[0]} ${COMPARISONS[call.name]} ${args[1]}`
      : `${call.name}(${args.join(", ")})`;
  }

  private ownColumn(path: string): string | undefined {
    const name = this.properties.find(({ key }) => key === path.replace(/^\w+\./, ""))?.name;
    return name && printName(name, "postgres");
  }

  private expression(code: Passage | undefined): Expr | undefined {
    const indexed = /^(\w+\.[\w$]+)(?:\.(?:asc|desc|nullsFirst|nullsLast|op)\([^()]*\))+$/.exec(code?.text ?? "")?.[1];
    return sqlIn(indexed ? this.ownColumn(indexed) : this.sqlOf(code));
  }

  private column({ name, line, calls: [builder, ...marks] }: Property): Column {
    const { span } = line;
    const options = builder?.args.find(({ text }) => text.startsWith("{"));
    const [precision, scale] = [optionOf(options, "precision")?.text, optionOf(options, "scale")?.text];
    const [written = "", collation = ""] = builder?.name.split(/ collate /i) ?? [];
    const base = TYPES[written] ?? written;
    const sized = kindOfType(base) === "decimal" && precision ? `${base}(${precision}, ${scale ?? 0})` : base;
    const type =
      sized +
      (optionOf(options, "unsigned")?.text === "true" ? " unsigned" : "") +
      (marks.some((mark) => mark.name === "array") ? "[]" : "");
    const allowed =
      builder?.name === "mysqlEnum"
        ? membersOf(builder.args.at(-1))?.flatMap((each) => stringIn(each) ?? [])
        : undefined;
    const serial = /serial$/i.test(base) || undefined;
    const column: Column = { name, span, type, kind: kindOfType(type), notNull: !!serial, serial, allowed };
    for (const mark of marks) {
      const facts = this.mark(mark, column);
      if (facts) Object.assign(column, facts);
      else this.miss(line, `.${mark.name}() on this column is not read`);
    }
    return compact({ ...column, caseless: caselessUnder(collation) });
  }

  /** Undefined for one that is not understood. */
  private mark({ name, args: [first, second] }: BuilderCall, column: Column): Partial<Column> | undefined {
    const { span } = column;
    const columns = [column.name];
    const fresh = column.kind === "time" ? NOW : UUID;
    switch (name) {
      case "primaryKey":
        this.keys.push({ kind: "primary", span, columns });
        return { notNull: true, ...(optionOf(first, "autoIncrement") && { serial: true }) };
      case "unique": {
        const nullsEqual = /not distinct/.test(second?.text ?? "") || undefined;
        this.keys.push(compact({ kind: "unique", span, columns, name: stringIn(first), nullsEqual }));
        return {};
      }
      case "references":
        return this.refer(span, columns, first ? [first] : [], (action) => optionOf(second, action)) ? {} : undefined;
      case "generatedAlwaysAs": {
        const computed = stringIn(first) === undefined ? this.expression(first) : sqlIn(stringIn(first));
        return computed && { computed };
      }
      case "default":
        return {
          default: this.expression(first) ?? (first?.text.startsWith("sql") ? fresh : literal(first?.text ?? "")),
        };
      default:
        return plainMark(name, column.default ?? fresh);
    }
  }

  /** `actionOf` gives the argument of `onDelete` or `onUpdate`. */
  private refer(span: Span, columns: readonly string[], targets: readonly Passage[], actionOf: Lookup): boolean {
    const parents = targets.flatMap(({ text }) => {
      const [, variable = "", property] = /([\w$]+)\.([\w$]+)$/.exec(text) ?? [];
      const own = /^(?:t|table|self)$/.test(variable) && this.properties.find(({ key }) => key === property);
      return property ? [own ? { table: this.name, column: own.name } : this.around.columnOf(variable, property)] : [];
    });
    if (!parents[0] || parents.length !== columns.length) return false;
    const parentColumns = parents.map(({ column }) => column);
    const actions = actionsOf(actionOf("onDelete")?.text, actionOf("onUpdate")?.text);
    this.references.push({ span, columns, parent: parents[0].table, parentColumns, ...actions, enforced: true });
    return true;
  }

  /** False for one that is not understood. */
  private constraint([first, ...marks]: readonly BuilderCall[], span: Span): boolean {
    const argsOf = (...names: string[]): readonly Passage[] | undefined =>
      marks.find(({ name }) => names.includes(name))?.args;
    if (first?.name === "check") {
      const condition = this.expression(first.args[1]);
      if (condition) this.checks.push(compact({ span, condition, name: stringIn(first.args[0]) }));
      return condition !== undefined;
    }
    const named = membersOf(optionOf(first?.args[0], "columns")) ?? argsOf("on", "onOnly");
    const listed = named ?? argsOf("using")?.slice(1) ?? first?.args ?? [];
    const parts = listed.flatMap((each) => this.expression(each) ?? []);
    const isWhole = parts.length === listed.length && parts.length > 0;
    if (first?.name === "foreignKey") {
      const targets = membersOf(optionOf(first.args[0], "foreignColumns")) ?? [];
      return isWhole && this.refer(span, keyOn(parts).columns, targets, (action) => argsOf(action)?.[0]);
    }
    const kind = KEY_KINDS.get(first?.name ?? "");
    const [condition] = argsOf("where") ?? [];
    const where = this.expression(condition);
    const isKnown = ({ name }: BuilderCall): boolean =>
      /^(?:on|onOnly|using|where|nullsNotDistinct)$/.test(name) || WITHOUT_EFFECT.test(name);
    // An index that is not unique changes no answer.
    if (!kind || !isWhole || (condition && !where) || !marks.every(isKnown)) return kind === "index";
    const nullsEqual = argsOf("nullsNotDistinct") && true;
    const key = { kind, span, ...keyOn(parts), where, nullsEqual, name: stringIn(first?.args[0]) };
    if (kind !== "index" || !key.parts) this.keys.push(compact(key));
    return true;
  }
}
