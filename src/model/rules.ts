/** Every check with its rules, in the order of the report. These ids are public. */
export const RULES_OF_CHECK = {
  "state-machine": [
    "zombie-state",
    "unreachable-state",
    "resurrection",
    "implicit-state",
    "missing-initial-state",
    "ambiguous-transition",
    "missing-transition",
    "missing-effect",
    "unenforced-guard",
    "illegal-transition",
    "stuck-state",
  ],
  concurrency: [
    "lost-update",
    "conflicting-transition",
    "duplicate-creation",
    "deadlock",
    "inconsistent-read",
    "unchecked-write",
    "negative-quantity",
  ],
  "race-condition": ["double-spend", "check-then-act", "event-reordering", "stale-cache", "invariant-violation"],
  "data-integrity": [
    "cascade-bomb",
    "orphan-records",
    "missing-delete-policy",
    "set-null-conflict",
    "soft-delete-ghost",
    "soft-delete-unique",
    "nullable-relation",
    "circular-reference",
    "junction-duplicates",
  ],
  "ghost-state": [
    "phantom-state",
    "unwritten-table",
    "state-desync",
    "silent-reset",
    "wrong-source",
    "partial-write",
    "unwired-sync",
  ],
  consistency: ["dual-write", "duplicate-effect", "stale-read", "version-regression", "multiple-writers"],
  "retained-state": ["unbounded-state", "eviction-leak", "unobservable-state"],
} as const;

export type CheckName = keyof typeof RULES_OF_CHECK;

export type RuleId = (typeof RULES_OF_CHECK)[CheckName][number];

export const RULE_IDS: readonly RuleId[] = Object.values(RULES_OF_CHECK).flat();
