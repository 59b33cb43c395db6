/** One small syntax tree for all SQL dialects and for the expressions in steps. */

/** Times are milliseconds since the epoch, and intervals are milliseconds. */
export type Value = null | boolean | number | string;

export type Row = Readonly<Record<string, Value>>;

/** The two whose rules for expressions and definitions are modelled. Every engine goes by one of them. */
export type BaseDialect = "postgres" | "mysql";

/** An engine. Steps are SQL on all of them. */
export type Dialect = BaseDialect | "sqlite" | "dynamodb" | "mongodb";

export type Isolation = "read committed" | "repeatable read" | "serializable";

export type ComparisonOperator = "=" | "<>" | "<" | "<=" | ">" | ">=";

export type BinaryOperator =
  | ComparisonOperator
  | "and"
  | "or"
  | "+"
  | "-"
  | "*"
  | "/"
  | "%"
  | "||"
  | "&&"
  | "@>"
  | "like"
  | "ilike"
  | "is distinct from"
  | "is not distinct from";

/** The operators that compare two values of one kind. */
export const COMPARING_OPERATORS: ReadonlySet<BinaryOperator> = new Set([
  "=",
  "<>",
  "<",
  "<=",
  ">",
  ">=",
  "is distinct from",
  "is not distinct from",
]);

/** For each comparison, the one that holds when it does not. */
export const OPPOSITES: Readonly<Partial<Record<BinaryOperator, ComparisonOperator>>> = {
  "=": "<>",
  "<>": "=",
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
};

/** For each comparison, the one that says the same with the sides swapped. */
export const MIRRORED = { "=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

export interface ColumnExpr {
  readonly kind: "column";
  /** A table or alias. `excluded` is the row that an upsert proposed, in both dialects. */
  readonly table?: string;
  readonly name: string;
}

export type Expr =
  | ColumnExpr
  | { readonly kind: "literal"; readonly value: Value }
  /** `bare` when it was written without its colon. The last statement's row count is the bare variable `rows`. */
  | { readonly kind: "variable"; readonly name: string; readonly bare?: boolean }
  | { readonly kind: "unary"; readonly op: "not" | "-"; readonly operand: Expr }
  | { readonly kind: "binary"; readonly op: BinaryOperator; readonly left: Expr; readonly right: Expr }
  | { readonly kind: "isNull"; readonly operand: Expr; readonly negated: boolean }
  /** A variable that stands alone in `list` may hold a list. `isAny` when it was written `= ANY(:list)`. */
  | {
      readonly kind: "in";
      readonly operand: Expr;
      readonly list: readonly Expr[];
      readonly negated: boolean;
      readonly isAny?: true;
    }
  | { readonly kind: "inQuery"; readonly operand: Expr; readonly query: Select; readonly negated: boolean }
  | { readonly kind: "between"; readonly operand: Expr; readonly low: Expr; readonly high: Expr }
  | { readonly kind: "exists"; readonly query: Select }
  | { readonly kind: "subquery"; readonly query: Select }
  | { readonly kind: "case"; readonly branches: readonly CaseBranch[]; readonly otherwise?: Expr }
  /** The name is lower case and canonical: `now` and `uuid` stand for all their synonyms. `count(*)` has no args. */
  | { readonly kind: "call"; readonly name: string; readonly args: readonly Expr[]; readonly distinct?: boolean }
  | { readonly kind: "cast"; readonly operand: Expr; readonly type: string }
  | { readonly kind: "interval"; readonly amount: Expr; readonly unit: IntervalUnit }
  | { readonly kind: "tuple"; readonly items: readonly Expr[] }
  | { readonly kind: "default" };

export const UNIT_MILLISECONDS = {
  millisecond: 1,
  second: 1000,
  minute: 60_000,
  hour: 3_600_000,
  day: 86_400_000,
  week: 604_800_000,
  month: 2_592_000_000,
  year: 31_536_000_000,
} as const;

export type IntervalUnit = keyof typeof UNIT_MILLISECONDS;

export interface CaseBranch {
  readonly when: Expr;
  readonly result: Expr;
}

export type SelectItem =
  | { readonly kind: "all"; readonly table?: string }
  | { readonly kind: "value"; readonly expr: Expr; readonly alias?: string };

/** One item of a FROM clause. The first item, a comma and CROSS JOIN are inner joins with no condition. */
export interface FromItem {
  /** A table, a WITH name or a subquery. */
  readonly from: string | Select;
  /** As written before the table's name. A finished design has none: its tables' names tell them apart. */
  readonly schema?: string;
  readonly alias?: string;
  readonly join: "inner" | "left";
  readonly on?: Expr;
}

export interface Ordering {
  readonly expr: Expr;
  readonly descending: boolean;
  readonly nulls?: "first" | "last";
}

export interface RowLock {
  readonly strength: "update" | "no key update" | "share" | "key share";
  readonly wait: "wait" | "skip locked" | "nowait";
  /** The aliases after `OF`; empty for every table. */
  readonly of: readonly string[];
}

export interface CommonTable {
  readonly name: string;
  readonly statement: Statement;
}

export interface Assignment {
  readonly column: string;
  readonly value: Expr;
}

export interface Select {
  readonly kind: "select";
  readonly with: readonly CommonTable[];
  readonly distinct: boolean;
  /** `INTO :x` is read as an alias. */
  readonly items: readonly SelectItem[];
  readonly from: readonly FromItem[];
  readonly where?: Expr;
  readonly groupBy: readonly Expr[];
  readonly having?: Expr;
  readonly orderBy: readonly Ordering[];
  readonly limit?: Expr;
  readonly offset?: Expr;
  readonly lock?: RowLock;
  /** `consistent SELECT`, on an engine whose other reads may lag. */
  readonly consistent?: true;
  /** In a rule's query, this subquery stands for a resource. Its rows are put in when the query is asked. */
  readonly entries?: { readonly resource: string; readonly rows: readonly (readonly Value[])[] };
}

/** `INSERT IGNORE` and `ON DUPLICATE KEY UPDATE` have no target: any unique key counts. */
export interface OnConflict {
  readonly target: readonly string[];
  /** Present when some part of the target is no plain column. */
  readonly targetParts?: readonly Expr[];
  /** `ON CONSTRAINT`. In a finished design it is left only where the table has no such key. */
  readonly constraint?: string;
  readonly targetWhere?: Expr;
  /** Absent for DO NOTHING. */
  readonly set?: readonly Assignment[];
  /** `REPLACE`: the rows in the way are deleted, and the new one is inserted. */
  readonly replaces?: true;
  readonly where?: Expr;
}

export interface Insert {
  readonly kind: "insert";
  readonly with: readonly CommonTable[];
  readonly table: string;
  readonly schema?: string;
  readonly alias?: string;
  /** Empty when the statement lists none. */
  readonly columns: readonly string[];
  /** The VALUES rows; empty when `query` gives the rows. */
  readonly values: readonly (readonly Expr[])[];
  readonly query?: Select;
  readonly onConflict?: OnConflict;
  readonly returning: readonly SelectItem[];
}

interface RowWrite {
  readonly with: readonly CommonTable[];
  readonly table: string;
  readonly schema?: string;
  readonly alias?: string;
  /** `FROM`, `USING`, or MySQL's joins. */
  readonly from: readonly FromItem[];
  readonly where?: Expr;
  readonly orderBy: readonly Ordering[];
  readonly limit?: Expr;
  readonly returning: readonly SelectItem[];
}

export interface Update extends RowWrite {
  readonly kind: "update";
  readonly set: readonly Assignment[];
  /** What MySQL's multi-table UPDATE sets in the tables of `from`, each named by its label. */
  readonly joinedSet?: readonly (Assignment & { readonly label: string })[];
}

export interface Delete extends RowWrite {
  readonly kind: "delete";
}

export type Statement = Select | Insert | Update | Delete;

/** PostgreSQL's table locks, the weakest first, and then MySQL's two. */
export const TABLE_LOCK_MODES = [
  "access share",
  "row share",
  "row exclusive",
  "share update exclusive",
  "share",
  "share row exclusive",
  "exclusive",
  "access exclusive",
  "read",
  "write",
] as const;

export interface TableLock {
  readonly table: string;
  readonly mode: (typeof TABLE_LOCK_MODES)[number];
}

/** A statement that reads and writes no rows. */
export type Control =
  | { readonly kind: "savepoint" | "rollback to" | "release"; readonly name: string }
  | { readonly kind: "lock tables"; readonly locks: readonly TableLock[]; readonly nowait: boolean }
  | { readonly kind: "unlock tables" }
  | { readonly kind: "pragma"; readonly setting: string; readonly value: string }
  /** What `BEGIN IMMEDIATE` does once it has begun. It is no step of its own. */
  | { readonly kind: "reserve" }
  /** `SET TRANSACTION`. In a finished design it is left only where it gives no BEGIN its level. */
  | { readonly kind: "isolation"; readonly level: Isolation; readonly session: boolean };
