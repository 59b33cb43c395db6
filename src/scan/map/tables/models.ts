import pluralize from "pluralize";
import type { CodeUse } from "../../../model/scan.js";
import type { CallNode, CodeNode, EntryNode, FieldNode } from "../../code.js";
import type { CodeProgram, Declared, Owner, Unit, Variable } from "../../facts/program.js";
import { contains, isMemberOf, lastName, NONE, namesAlong, spelled, textOf } from "../../nodes.js";
import { wordsOf } from "../../words.js";
import { type CodeTable, type CodeTables, columnKey } from "./table.js";

/** A class or a variable that stands for a table. */
export interface OrmModel {
  readonly table: CodeTable;
  readonly declared: Declared;
  /** Every row is made by a call or a literal of the class, so that its columns can be followed. */
  readonly isMadeByCall: boolean;
}

const COLUMN_CALL = /^(Column|mapped_column|\w+Field)$/;
const COLUMN_TAG = /\b(gorm|bun):"|@\w*Column\b|@Property\b/;
const RELATION = /ManyToMany|OneToMany|ManyToOne|relationship|foreignKey|many2many|gorm:"-/;
const FILLS =
  /primary|autoincrement|auto_now|onupdate|computed|identity|generated|DateColumn|auto(Create|Update)Time|serial|default(Now|Random|Fn)|^(id|(created|updated|deleted)_?at)$/i;
const TABLE_CALL = /^(pgTable|mysqlTable|sqliteTable|Table)$/;

function placeOf(unit: Unit, line: number): CodeUse {
  return { file: unit.file, line, in: "" };
}

/** Whether the database or the ORM gives it values that differ from row to row. */
function isFilled(value: CodeNode | undefined): boolean {
  const isVarying = ({ name, value: given }: EntryNode): boolean =>
    FILLS.test(name ?? "") ||
    (/default/.test(name ?? "") && given.kind !== "literal" && !/^(list|dict)$/.test(lastName(given)));
  const fills = (node: CodeNode): boolean =>
    node.kind === "call" &&
    (FILLS.test(lastName(node)) ||
      node.named.some(isVarying) ||
      (lastName(node) === "default" && node.args[0]?.kind !== "literal"));
  return !!value && contains(value, fills);
}

/** It has no default and may be null, in the words of any of these ORMs. */
function isOptional({ value, tags = "", type }: FieldNode): boolean {
  const says = (node: CodeNode): boolean =>
    node.kind === "call" &&
    (/^(default|notNull)$/.test(lastName(node)) ||
      node.named.some(
        ({ name = "", value: given }) =>
          (/default/.test(name) && spelled(given) !== "None") || (name === "nullable" && spelled(given) === "false"),
      ));
  if (value) return !contains(value, says);
  return (!!type?.isPointer || /nullable:\s*true/.test(tags)) && !/default/.test(tags);
}

function addColumn(table: CodeTable, field: FieldNode, unit: Unit): void {
  const { name, value, tags = "", line } = field;
  if (RELATION.test(`${tags} ${lastName(value)}`)) return;
  // A reference is set through its relation.
  const isWritten =
    isFilled(value) ||
    FILLS.test(name) ||
    FILLS.test(tags) ||
    /(_id|Id|ID)$/.test(name) ||
    (!!value && contains(value, (part) => lastName(part).startsWith("Foreign")));
  table.columns.set(columnKey(name), {
    name,
    at: placeOf(unit, line),
    readers: [],
    writers: [],
    isWritten,
    isOptional: isOptional(field),
  });
}

function classModel(owner: Owner, tables: CodeTables): OrmModel | undefined {
  const { fields = NONE, options = NONE, bases = NONE, decorators = NONE } = owner.declared ?? {};
  const option = (...names: string[]): CodeNode | undefined => fields.find(({ name }) => names.includes(name))?.value;
  const meta = (...names: string[]): CodeNode | undefined => options.find(({ name }) => names.includes(name))?.value;
  const entity = decorators.find((each) => /^(Entity|Table)$/.test(lastName(each)));
  const isEmbedding = bases.some(({ from }) => from === "gorm" || from === "bun");
  const isWhole = isEmbedding || fields.some(({ tags }) => /\b(gorm|bun):"/.test(tags ?? "")) || !!meta("table");
  const columns = fields.filter(({ name, value, tags, type }) => {
    if (name.startsWith("_")) return false;
    // `Mapped[int]` is a column by itself.
    if (type && !value && option("__tablename__")) return true;
    return isWhole || COLUMN_TAG.test(tags ?? "") || (value?.kind === "call" && COLUMN_CALL.test(lastName(value)));
  });
  const isDjango = columns.some(({ value }) => namesAlong(value)[0] === "models");
  const named = option("__tablename__") ?? meta("db_table", "table_name");
  if (!columns.length || !(named || entity || isWhole || isDjango) || meta("abstract") || option("__abstract__"))
    return undefined;
  const given = textOf(named) ?? textOf(entity?.kind === "call" ? entity.args[0] : undefined);
  const table = tables.named(given ?? pluralize(wordsOf(owner.name).join("_") || owner.name));
  table.model = owner.name;
  table.declaredAt = placeOf(owner.unit, owner.line);
  table.mayGainRows ||= owner.heirs.length > 0 || !!meta("managed");
  for (const column of columns) addColumn(table, column, owner.unit);
  return {
    table,
    declared: owner,
    isMadeByCall: owner.unit.language.folderScoped ? !owner.heirs.length : !!(option("__tablename__") ?? meta("table")),
  };
}

function tableCall(node: CodeNode | undefined): CallNode | undefined {
  if (node?.kind !== "call" || textOf(node.args[0]) === undefined) return undefined;
  const isDefined = isMemberOf(node.callee, /^(sequelize|mongoose)$/, /^(define|model)$/);
  return isDefined || (TABLE_CALL.test(lastName(node)) && node.args.length > 1) ? node : undefined;
}

function variableModel(variable: Variable, tables: CodeTables): OrmModel | undefined {
  const call = tableCall(variable.values?.[0]?.node);
  if (!call) return undefined;
  const table = tables.named(textOf(call.args[0]) ?? "");
  table.model = variable.name;
  table.declaredAt = placeOf(variable.unit, variable.line);
  const columns = call.args[1];
  for (const { name, value, line } of columns?.kind === "make" ? columns.entries : NONE) {
    if (name && name !== "...") addColumn(table, { name, value, line }, variable.unit);
  }
  return { table, declared: variable, isMadeByCall: false };
}

/** The models of SQLAlchemy, SQLModel, Django, GORM, Bun, TypeORM, Drizzle, Sequelize and Mongoose. */
export function modelsOf({ owners, variables }: CodeProgram, tables: CodeTables): OrmModel[] {
  return [
    ...owners.flatMap((owner) => classModel(owner, tables) ?? []),
    ...variables.flatMap((variable) => (variable.role === "module" && variableModel(variable, tables)) || []),
  ];
}
