import type { Unread } from "../../../../model/design.js";
import type { CheckConstraint, Column, Key, Reference } from "../../../../model/entity.js";
import type { Span } from "../../../../model/source.js";
import { column as columnNamed } from "../../../../sql/build.js";
import { keyOn } from "../../../../sql/parse/key-parts.js";
import { kindOfType } from "../../../../sql/parse/types.js";
import type { Draft, EntityDraft, EnumDraft } from "../../../draft.js";
import type { Passage } from "../../../markdown/document.js";
import { type Line, unreadPart } from "../../blocks.js";
import {
  actionsOf,
  type Declaration,
  declarationsOf,
  isEllipsis,
  nameAmongOthers,
  sqlIn,
  unreadGuard,
} from "../schema/code.js";
import { allowedOf, defaultOf } from "../schema/field.js";

interface Endpoint {
  /** With its schema, where one is written. */
  readonly table: string;
  readonly columns: readonly string[];
}

const MAX_LINE = 6000;
const NAME = String.raw`(?:"[^"]+"|[\p{L}\p{N}_]+)`;
const PATH = String.raw`${NAME}(?:\.${NAME})*`;
const ENDPOINT = String.raw`${PATH}(?:\.\([^()]*\))?`;
const HEAD = new RegExp(
  String.raw`^(table|tablepartial|enum|project|tablegroup)\s+(${PATH})(?:\s+as\s+(${NAME}))?\s*(?:\[.*\])?\s*\{?$`,
  "ius",
);
const COLUMN = new RegExp(
  String.raw`^(${NAME})\s+(${PATH}(?:\s?\([^()]*\))?(?:\[\])?)([\w\s]*)(?:\[(.*)\])?[,;]?$`,
  "us",
);
const RELATION = new RegExp(String.raw`^(${ENDPOINT})?\s*\??(<>|[<>-])\??\s*(${ENDPOINT})\s*(?:\[(.*)\])?;?$`, "u");

const partsOf = (path: string): string[] =>
  (path.match(/"[^"]+"|\([^()]*\)|[^.]+/g) ?? []).map((part) => part.replaceAll('"', ""));
const lastOf = (path: string): string => partsOf(path).at(-1) ?? path;
const namesIn = (list: string): string[] => settingsOf(list.replace(/[()"]/g, ""));
const settingsOf = (text = ""): string[] =>
  (text.match(/(?:'[^']*'|"[^"]*"|`[^`]*`|\([^()]*\)|[^,])+/g) ?? []).map((setting) => setting.trim());

function endpointOf(path: string): Endpoint {
  const parts = partsOf(path);
  return { table: parts.slice(0, -1).join("."), columns: namesIn(parts.at(-1) ?? "") };
}

/** The SQL between a pair of backticks. */
const quotedSql = (text: string): string | undefined => /^\s*`([^`]*)`/.exec(text)?.[1];

const KNOWN_SETTING =
  /^(?:(?:pk|primary key|not null|null|unique|increment|unsigned|)$|(?:default|note|ref|check)\s*:)/i;

interface Table {
  readonly name: string;
  readonly span: Span;
  readonly columns: Column[];
  readonly keys: Key[];
  readonly checks: CheckConstraint[];
  readonly references: Reference[];
  sketched?: boolean;
}

/** Line by line, because the DBML library gives no table at all after one bad line. */
class DbmlReader {
  readonly tables: Table[] = [];
  readonly enums: EnumDraft[] = [];
  readonly unread: Unread[] = [];
  readonly amendments: EntityDraft[] = [];
  private readonly byName = new Map<string, Table>();
  private readonly relations: { text: string; span: Span; own?: Endpoint }[] = [];
  private readonly names: string[] = [];
  private readonly partials = new Map<string, readonly Passage[]>();

  constructor(declarations: readonly Declaration[]) {
    for (const { head, members } of declarations) {
      const [, keyword, path = ""] = HEAD.exec(head.text) ?? [];
      if (keyword?.toLowerCase() === "table") this.names.push(lastOf(path));
      if (keyword?.toLowerCase() === "tablepartial") this.partials.set(`~${lastOf(path)}`, members);
    }
    for (const declaration of declarations) this.read(declaration);
    for (const relation of this.relations) {
      if (!this.relate(relation)) this.unread.push(unreadPart(relation, "schema", "this is not a DBML reference"));
    }
  }

  private read({ head, members, span }: Declaration): void {
    const [, keyword = "", path = "", alias] = HEAD.exec(head.text) ?? [];
    if (/^table$/i.test(keyword)) {
      const name = nameAmongOthers(lastOf(path), partsOf(path).at(-2), this.names);
      const table: Table = { name, span, columns: [], keys: [], checks: [], references: [] };
      this.tables.push(table);
      for (const each of [name, ...(alias ? [lastOf(alias)] : [])]) this.byName.set(each.toLowerCase(), table);
      const lines = members.flatMap((member) => this.partials.get(member.text) ?? member);
      this.readMembers(table, lines);
    } else if (/^enum$/i.test(keyword)) {
      const values = members.flatMap(
        ({ text }) => text.replace(/\[.*/s, "").match(/"[^"]+"|'[^']+'|[\p{L}\p{N}_-]+/gu) ?? [],
      );
      this.enums.push({ name: lastOf(path), span, values: values.map((value) => value.replace(/["']/g, "")) });
    } else if (/^ref\b/i.test(head.text)) {
      const lines = members.length > 0 ? members : [head.slice(head.text.indexOf(":") + 1).trim()];
      this.relations.push(...lines);
    } else if (!keyword && !/^(?:note|records|#)/i.test(head.text) && /[{[]|\w\.\w/.test(head.text)) {
      this.unread.push(unreadPart(head, "schema", "this DBML line stands outside any table"));
    }
  }

  private readMembers(table: Table, members: readonly Passage[]): void {
    let nested = "";
    for (const line of members) {
      if (line.text.endsWith("{") || line.text === "}") nested = line.text.replace(/\W/g, "").toLowerCase();
      else if (nested === "indexes") this.readIndex(table, line);
      else if (nested === "checks") this.readCheck(table, line, line.text);
      else if (nested && nested !== "note")
        this.unread.push(unreadGuard(line, table.name, `the block ${nested} is not read`));
      else if (!nested && !/^note\s*:/i.test(line.text) && !this.readColumn(table, line)) {
        table.sketched = true;
        if (!isEllipsis(line))
          this.unread.push(unreadGuard(line, table.name, `this is not a DBML column of ${table.name}`));
      }
    }
  }

  private readCheck(table: Table, line: Line, written: string): void {
    const condition = sqlIn(quotedSql(written));
    if (condition) table.checks.push({ span: line.span, condition });
    else this.unread.push(unreadGuard(line, table.name, "this check is not read"));
  }

  private readIndex(table: Table, { text, span }: Passage): void {
    const [, list = "", written] = /^((?:`[^`]*`|[^[`])*)(?:\[(.*)\])?/s.exec(text) ?? [];
    const settings = settingsOf(written?.toLowerCase());
    const secondary = settings.includes("unique") ? "unique" : "index";
    const kind = settings.includes("pk") ? "primary" : secondary;
    const items = settingsOf(list.trim().replace(/^\((.*)\)$/s, "$1"));
    const parts = items.flatMap((item) =>
      item.startsWith("`") ? (sqlIn(quotedSql(item)) ?? []) : columnNamed(item.replaceAll('"', "")),
    );
    const unknown = settings.find((each) => !/^(?:unique$|pk$|(?:name|type|note)\s*:)/.test(each));
    const key = parts.length === items.length && !unknown ? keyOn(parts) : undefined;
    if (key && (kind !== "index" || !key.parts)) table.keys.push({ kind, span, ...key });
    else if (kind !== "index") this.unread.push(unreadGuard({ text, span }, table.name, "this key is not read"));
  }

  private readColumn(table: Table, { text, span }: Passage): boolean {
    const [, written, typed = "", bare = "", listed] = (text.length < MAX_LINE && COLUMN.exec(text)) || [];
    if (!written) return false;
    const settings = [bare.trim(), ...settingsOf(listed)];
    const isUnsigned = settings.some((setting) => /^unsigned$/i.test(setting));
    const [name, type] = [lastOf(written), typed.replaceAll('"', "") + (isUnsigned ? " unsigned" : "")];
    const has = (pattern: RegExp): boolean => settings.some((setting) => pattern.test(setting));
    const values = (key: RegExp): string[] =>
      settings.filter((each) => key.test(each)).map((each) => each.replace(key, ""));
    const isPrimary = has(/^(?:pk|primary key)$/i);
    const fallback = defaultOf(values(/^default\s*:/i)[0] ?? "");
    const allowed = /^enum/i.test(type) && allowedOf({ name, span, type, marks: "" });
    table.columns.push({
      ...{ name, span, type, kind: kindOfType(type), notNull: isPrimary || has(/^not null$/i) },
      ...(fallback && { default: fallback }),
      ...(allowed && { allowed }),
      ...((has(/^increment$/i) || /serial/i.test(type)) && { serial: true }),
    });
    if (isPrimary) {
      const at = table.keys.findIndex((key) => key.kind === "primary");
      const [earlier] = at < 0 ? [] : table.keys.splice(at, 1);
      table.keys.push({ kind: "primary", span: earlier?.span ?? span, columns: [...(earlier?.columns ?? []), name] });
    } else if (has(/^unique$/i)) table.keys.push({ kind: "unique", span, columns: [name] });
    for (const check of values(/^check\s*:/i)) this.readCheck(table, { text, span }, check);
    const unknown = settings.find((setting) => !KNOWN_SETTING.test(setting));
    if (unknown)
      this.unread.push(unreadGuard({ text, span }, table.name, `\`${unknown.slice(0, 40)}\` is no setting of DBML`));
    for (const relation of values(/^ref\s*:\s*/i))
      this.relations.push({ text: relation, span, own: { table: table.name, columns: [name] } });
    return true;
  }

  private relate({ text, span, own }: { text: string; span: Span; own?: Endpoint }): boolean {
    const [, leftPath, operator, rightPath, settings = ""] = (text.length < MAX_LINE && RELATION.exec(text)) || [];
    const left = leftPath ? endpointOf(leftPath) : own;
    if (!left || !rightPath) return false;
    const right = endpointOf(rightPath);
    // Many to many: the table between them is not in the design.
    if (operator === "<>") return true;
    const isRightChild =
      operator === "<" || (operator === "-" && !own && !(this.isPrimary(right) && !this.isPrimary(left)));
    const [child, parent] = isRightChild ? [right, left] : [left, right];
    const reference = {
      ...{ span, columns: child.columns, parentColumns: parent.columns, enforced: true },
      parent: this.tableNamed(parent.table)?.name ?? lastOf(parent.table),
      ...actionsOf(/\bdelete\s*:([^,]*)/i.exec(settings)?.[1], /\bupdate\s*:([^,]*)/i.exec(settings)?.[1]),
    };
    const table = this.tableNamed(child.table);
    if (table) table.references.push(reference);
    else if (child.table) this.amendments.push({ name: lastOf(child.table), span, references: [reference] });
    return Boolean(child.table && parent.table);
  }

  private tableNamed(path: string): Table | undefined {
    return this.byName.get(path.toLowerCase()) ?? this.byName.get(lastOf(path).toLowerCase());
  }

  private isPrimary({ table, columns }: Endpoint): boolean {
    const keys = this.tableNamed(table)?.keys ?? [];
    return keys.some((key) => key.kind === "primary" && key.columns.join() === columns.join());
  }
}

/** A schema may come in several parts, which refer to each other. */
export function readDbml(parts: readonly Passage[]): Draft {
  const { tables, amendments, enums, unread } = new DbmlReader(parts.flatMap((part) => declarationsOf(part, HEAD)));
  const engine = parts.map(({ text }) => /database_type\s*:\s*['"](mysql|postgres)/i.exec(text)?.[1]).find(Boolean);
  const settings = engine ? ({ database: /^m/i.test(engine) ? "mysql" : "postgres" } as const) : undefined;
  return { rank: "exact", entities: tables, amendments, enums, unread, ...(settings && { settings }) };
}
