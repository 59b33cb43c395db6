interface SqlFunction {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  readonly aggregate?: boolean;
  /** The servers also take it with other arguments. */
  readonly hasOtherForms?: boolean;
  readonly synonyms?: readonly string[];
}

const MANY = Number.POSITIVE_INFINITY;

const RANGE = { arity: [2, 3] } as const;

/** Every function that is simulated, by its canonical name. */
const FUNCTIONS = {
  count: { arity: [0, 1], aggregate: true },
  sum: { arity: [1, 1], aggregate: true },
  min: { arity: [1, 1], aggregate: true },
  max: { arity: [1, 1], aggregate: true },
  avg: { arity: [1, 1], aggregate: true },
  bool_and: { arity: [1, 1], aggregate: true, synonyms: ["every"] },
  bool_or: { arity: [1, 1], aggregate: true },
  coalesce: { arity: [1, MANY], synonyms: ["ifnull", "nvl"] },
  nullif: { arity: [2, 2] },
  greatest: { arity: [1, MANY] },
  least: { arity: [1, MANY] },
  abs: { arity: [1, 1] },
  lower: { arity: [1, 1], synonyms: ["lcase"] },
  upper: { arity: [1, 1], synonyms: ["ucase"] },
  trim: { arity: [1, 1], hasOtherForms: true, synonyms: ["btrim"] },
  length: { arity: [1, 1], hasOtherForms: true, synonyms: ["char_length", "character_length"] },
  cardinality: { arity: [1, 1], synonyms: ["json_length", "json_array_length"] },
  concat: { arity: [1, MANY] },
  round: { arity: [1, 2] },
  floor: { arity: [1, 1] },
  ceil: { arity: [1, 1], synonyms: ["ceiling"] },
  mod: { arity: [2, 2] },
  div: { arity: [2, 2] },
  sign: { arity: [1, 1] },
  sqrt: { arity: [1, 1] },
  power: { arity: [2, 2], synonyms: ["pow"] },
  trunc: { arity: [1, 2] },
  truncate: { arity: [2, 2] },
  ltrim: { arity: [1, 1], hasOtherForms: true },
  rtrim: { arity: [1, 1], hasOtherForms: true },
  left: { arity: [2, 2] },
  right: { arity: [2, 2] },
  substr: { arity: [2, 3], synonyms: ["substring"] },
  replace: { arity: [3, 3] },
  lpad: { arity: [2, 3] },
  concat_ws: { arity: [2, MANY] },
  split_part: { arity: [3, 3] },
  strpos: { arity: [2, 2] },
  instr: { arity: [2, 2] },
  octet_length: { arity: [1, 1] },
  md5: { arity: [1, 1] },
  num_nulls: { arity: [1, MANY] },
  num_nonnulls: { arity: [1, MANY] },
  date_trunc: { arity: [2, 2], hasOtherForms: true },
  date_part: { arity: [2, 2] },
  datediff: { arity: [2, 2] },
  timestampdiff: { arity: [3, 3] },
  unix_timestamp: { arity: [0, 1] },
  from_unixtime: { arity: [1, 1], hasOtherForms: true },
  to_timestamp: { arity: [1, 1], hasOtherForms: true },
  int4range: RANGE,
  int8range: RANGE,
  numrange: RANGE,
  daterange: RANGE,
  tsrange: RANGE,
  tstzrange: RANGE,
  isempty: { arity: [1, 1] },
  last_insert_id: { arity: [0, 1], synonyms: ["lastval", "last_insert_rowid"] },
  now: {
    arity: [0, 0],
    synonyms: [
      "current_timestamp",
      "localtimestamp",
      "clock_timestamp",
      "statement_timestamp",
      "transaction_timestamp",
      "utc_timestamp",
      "sysdate",
      "getdate",
    ],
  },
  uuid: {
    arity: [0, 0],
    synonyms: [
      "gen_random_uuid",
      "uuid_generate_v1",
      "uuid_generate_v4",
      "uuid_generate_v7",
      "uuidv4",
      "uuidv7",
      "newid",
    ],
  },
  hashtext: { arity: [1, 1] },
  hashtextextended: { arity: [2, 2] },
  get_lock: { arity: [2, 2] },
  release_lock: { arity: [1, 1] },
  is_free_lock: { arity: [1, 1] },
} as const satisfies Record<string, SqlFunction>;

const ADVISORY_FUNCTIONS = [
  "advisory_xact_lock",
  "try_advisory_xact_lock",
  "advisory_lock",
  "try_advisory_lock",
  "advisory_unlock",
]
  .flatMap((name) => [`pg_${name}`, `pg_${name}_shared`])
  .map((name): [string, SqlFunction] => [name, { arity: [1, 2] }]);

const BY_NAME = new Map(
  [...Object.entries<SqlFunction>(FUNCTIONS), ...ADVISORY_FUNCTIONS].flatMap(([name, known]) =>
    [name, ...(known.synonyms ?? [])].map((spelling) => [spelling, { ...known, name }] as const),
  ),
);

/** The function that a lower-case name or synonym stands for. */
export function functionNamed(name: string): (SqlFunction & { readonly name: string }) | undefined {
  return BY_NAME.get(name);
}

/** What a function does with a named lock. */
export interface LockFunction {
  /** `look` only asks whether it is free. MySQL's `GET_LOCK` waits or not by its second argument. */
  readonly action: "take" | "try" | "release" | "look";
  /** The connection holds it, past the end of a transaction. */
  readonly session: boolean;
  readonly shared: boolean;
}

const MYSQL_LOCKS = new Map<string, LockFunction["action"]>([
  ["get_lock", "take"],
  ["release_lock", "release"],
  ["is_free_lock", "look"],
]);

export function lockFunction(name: string): LockFunction | undefined {
  const action = MYSQL_LOCKS.get(name);
  if (action) return { action, session: true, shared: false };
  const [matched, tries, scope, unlocks, shared] = /^pg_(try_)?advisory_(xact_)?(un)?lock(_shared)?$/.exec(name) ?? [];
  const taking = tries ? "try" : "take";
  return matched ? { action: unlocks ? "release" : taking, session: !scope, shared: !!shared } : undefined;
}
