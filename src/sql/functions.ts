interface SqlFunction {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  readonly aggregate?: boolean;
  readonly synonyms?: readonly string[];
}

const MANY = Number.POSITIVE_INFINITY;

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
  trim: { arity: [1, 1], synonyms: ["btrim"] },
  length: { arity: [1, 1], synonyms: ["char_length", "character_length"] },
  concat: { arity: [1, MANY] },
  round: { arity: [1, 2] },
  floor: { arity: [1, 1] },
  ceil: { arity: [1, 1], synonyms: ["ceiling"] },
  mod: { arity: [2, 2] },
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
  pg_advisory_xact_lock: { arity: [1, 2] },
  pg_try_advisory_xact_lock: { arity: [1, 2] },
} as const satisfies Record<string, SqlFunction>;

const BY_NAME = new Map(
  Object.entries<SqlFunction>(FUNCTIONS).flatMap(([name, known]) =>
    [name, ...(known.synonyms ?? [])].map((spelling) => [spelling, { ...known, name }] as const),
  ),
);

/** The function that a lower-case name or synonym stands for. */
export function functionNamed(name: string): (SqlFunction & { readonly name: string }) | undefined {
  return BY_NAME.get(name);
}
