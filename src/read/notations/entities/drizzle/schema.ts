import type { Unread } from "../../../../model/design.js";
import { DIALECTS } from "../../../../model/engines/index.js";
import type { Draft, EnumDraft } from "../../../draft.js";
import type { Passage } from "../../../markdown/document.js";
import { nameAmongOthers, withoutComments } from "../schema/code.js";
import { constantsIn, listAt, membersOf, stringIn } from "./code.js";
import { propertiesOf } from "./properties.js";
import { type SchemaScope, TableReader } from "./table.js";

const TABLE = /^(?:(\w*Table)(?:\.withRLS)?|(\w+)\.table)\s*(?=\()/;
const ENUM = /^(?:\w*Enum|\w+\.enum)\s*(?=\()/;
/** A comment that stands for columns which are left out. */
const SHORTENED = /\/[/*]\s*(?:\.{3}|…|other\b|more\b|existing\b)/i;

/** A schema may come in several parts, which refer to each other. */
export function readDrizzle(parts: readonly Passage[]): Draft {
  const constants = parts.flatMap((part) => constantsIn(withoutComments(part).code).map((each) => ({ ...each, part })));
  const values = new Map(constants.map(({ name, value }) => [name, value]));
  const constant = (name: string): Passage | undefined => values.get(name);
  const found = constants.flatMap(({ name: variable, head, value, part }) => {
    const [opening, , holder] = TABLE.exec(value.text) ?? [];
    const { items, end } = listAt(value.slice(opening?.length ?? value.text.length));
    const [name, columns, extras] = items;
    const written = stringIn(name);
    if (written === undefined) return [];
    const span = { ...head.span, end: value.slice(0, (opening?.length ?? 0) + end).span.end };
    const schema = /Schema\(\s*["'`](\w+)/.exec(constant(holder ?? "")?.text ?? "")?.[1];
    const from = part.text.indexOf(head.text);
    const isShortened = SHORTENED.test(part.text.slice(from, from + head.text.length + end));
    return [{ variable, written, schema, span, extras, isShortened, members: propertiesOf(columns, constant) }];
  });
  const names = found.map(({ written }) => written);
  const tables = new Map(
    found.map((table) => [table.variable, { ...table, name: nameAmongOthers(table.written, table.schema, names) }]),
  );
  const unread: Unread[] = [];
  const columnOf: SchemaScope["columnOf"] = (variable, property) => {
    const table = tables.get(variable);
    const member = table?.members.filter((each) => "calls" in each).find(({ key }) => key === property);
    return { table: table?.name ?? variable, column: member?.name ?? property };
  };
  const entities = [...tables.values()].map(({ name, span, members, extras, isShortened }) =>
    new TableReader(name, members, { columnOf, unread }).read(span, extras, isShortened),
  );
  const enums = constants.flatMap(({ name, head, value }): EnumDraft[] => {
    const opening = ENUM.exec(value.text)?.[0];
    const list = opening ? listAt(value.slice(opening.length)).items[1] : undefined;
    const members = membersOf(list) ?? membersOf(constant(list?.text ?? ""));
    return members ? [{ name, span: head.span, values: members.flatMap((each) => stringIn(each) ?? []) }] : [];
  });
  const maker = parts.map(({ text }) => /\b(pg|mysql|sqlite)(?:Table|Schema)/.exec(text)?.[1]).find(Boolean);
  const database = DIALECTS.find((name) => name === maker) ?? "postgres";
  return { rank: "exact", entities, enums, unread, ...(maker && { settings: { database } }) };
}
