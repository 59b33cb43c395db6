import type { Flaw } from "../checks/types.js";
import type { RuleId } from "../model/rules.js";
import type { Technique } from "./types.js";

/** The design's own names, or stand-ins where the flaw has none. */
interface Names {
  readonly table: string;
  readonly field: string;
  readonly resource: string;
  readonly state: string;
}

type Advice = readonly [title: string, tradeOff: string, code: (names: Names) => readonly string[]];

const TAKE_TURNS: Advice = [
  "Make the check and the write take turns, under a lock that every instance shares",
  "Requests for the same thing wait for each other.",
  ({ table }) => ["BEGIN", `SELECT 1 FROM ${table} WHERE id = :id FOR UPDATE`, "-- check, then write", "COMMIT"],
];
const RECORD_INTENT: Advice = [
  "Commit the intent first, and let a worker carry it out under one key",
  "The work ends a little later, and the caller has to ask how it went.",
  ({ table }) => [
    `UPDATE ${table} SET status = 'due' WHERE id = :id`,
    "-- in a poll, until it succeeds or is refused for good",
    `for SELECT id FROM ${table} WHERE status = 'due':`,
    "  call the_service(:id) key :id",
    `  UPDATE ${table} SET status = 'done' WHERE id = :id`,
  ],
];
const ONLY_NEWER: Advice = [
  "Send a version with each change, and apply only a newer one",
  "The sender must number its changes, and each message must carry the whole value.",
  ({ table, field }) => [
    `UPDATE ${table} SET ${field} = :${field}, version = :version`,
    "  WHERE id = :id AND version < :version",
  ],
];
const READ_SOURCE: Advice = [
  "Read the source itself where the value decides anything",
  "The primary database takes these reads too.",
  ({ table, field }) => [`SELECT ${field} FROM ${table} WHERE id = :id`],
];
const BOUND: Advice = [
  "Give it a bound of its own",
  "An entry that is still wanted may be gone.",
  ({ resource }) => ["resources:", `  ${resource}: {cap: 10000, ttl: 1h}`],
];
const KEEP_ROWS: Advice = [
  "Store a row for each event, and add the rows up",
  "The table grows, and the sum costs a query.",
  () => ["INSERT INTO events (amount) VALUES (:amount)", "SELECT coalesce(sum(amount), 0) AS total FROM events"],
];
const GUARD: Advice = [
  "State the condition in the write itself, and stop when it matches no row",
  "A request that does not meet it is rejected: answer it with 409.",
  ({ table }) => [`UPDATE ${table} SET ... WHERE id = :id AND <the condition>`, "require rows = 1"],
];

const ADVICE: Partial<Record<RuleId, Advice>> = {
  "lost-update": TAKE_TURNS,
  "conflicting-transition": TAKE_TURNS,
  "double-spend": TAKE_TURNS,
  "check-then-act": TAKE_TURNS,
  "orphan-records": TAKE_TURNS,
  "duplicate-creation": [
    "Let a unique key decide who creates it",
    "Duplicates that exist must be removed first.",
    ({ table }) => [
      `ALTER TABLE ${table} ADD UNIQUE (<what makes a row the same>);`,
      `INSERT INTO ${table} ... ON CONFLICT DO NOTHING`,
    ],
  ],
  deadlock: [
    "Take all locks first, in one order, and retry a transaction that is refused",
    "The locks are held longer.",
    ({ table }) => [`SELECT 1 FROM ${table} WHERE id IN (:a, :b) ORDER BY id FOR UPDATE`],
  ],
  "inconsistent-read": [
    "Read the values in one statement, or from one snapshot",
    "They must all be in one database, and be written in one transaction.",
    () => ["BEGIN ISOLATION LEVEL REPEATABLE READ", "-- every read", "COMMIT"],
  ],
  "unchecked-write": GUARD,
  "negative-quantity": GUARD,
  "illegal-transition": GUARD,
  "invariant-violation": GUARD,
  "missing-effect": RECORD_INTENT,
  "dual-write": RECORD_INTENT,
  "partial-write": RECORD_INTENT,
  "duplicate-effect": [
    "Name each piece of work once, and record the name with the work",
    "The names must be kept for as long as a repeat can come.",
    () => [
      "BEGIN",
      "INSERT INTO done (name) VALUES (:name) ON CONFLICT DO NOTHING",
      "require rows = 1",
      "-- the work, with `key :name` on each call",
      "COMMIT",
    ],
  ],
  "stuck-state": [
    "Give the claim a deadline, and let a sweeper finish or undo what is overdue",
    "The work must be safe to repeat.",
    ({ table, field, state }) => [
      "-- in a poll",
      `for SELECT id FROM ${table}`,
      `    WHERE ${field} = '${state}' AND deadline < now():`,
      "  -- finish it, or undo it",
    ],
  ],
  "event-reordering": ONLY_NEWER,
  "version-regression": ONLY_NEWER,
  "stale-read": READ_SOURCE,
  "stale-cache": READ_SOURCE,
  "state-desync": READ_SOURCE,
  "phantom-state": KEEP_ROWS,
  "silent-reset": KEEP_ROWS,
  "wrong-source": KEEP_ROWS,
  "unbounded-state": BOUND,
  "eviction-leak": BOUND,
};

function namesIn({ site: { entity, column, lifecycle, resource, state } }: Flaw): Names {
  return {
    table: entity?.name ?? "the_table",
    field: lifecycle?.field ?? column ?? "value",
    resource: resource?.name ?? "the_map",
    state: state ?? "claimed",
  };
}

/** The usual remedy for a rule, in outline. It is shown where no edit could be verified. */
export const advice: Technique = {
  rules: Object.keys(ADVICE) as RuleId[],
  propose(flaw) {
    const usual = ADVICE[flaw.rule];
    // A guard on one row does not stop a race between two.
    const [title, tradeOff, code] = (usual === GUARD && flaw.site.cause === "race" ? TAKE_TURNS : usual) ?? [];
    return title && tradeOff && code ? [{ title, tradeOff, code: code(namesIn(flaw)).join("\n") }] : [];
  },
};
