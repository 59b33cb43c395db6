/** Reports made by hand, so that the formats are tested apart from the checks. */

export const RACE = {
  start: ["coupons 1 has remaining = 1"],
  actors: [
    { name: "A", label: "POST /coupons/:id/use (id = 1)", isRequest: true },
    { name: "B", label: "POST /coupons/:id/use (id = 1)", isRequest: true },
  ],
  watched: ["remaining"],
  timeline: [
    { actor: "A", text: "read remaining = 1, ok", line: 7, values: ["1"], mark: "check" },
    { actor: "B", text: "read remaining = 1, ok", line: 7, values: ["1"], mark: "check" },
    { actor: "A", text: "take 1", line: 9, values: ["0"], mark: "stale" },
    { actor: "B", text: "take 1", line: 9, values: ["-1"], mark: "use", note: "wrong" },
  ],
};

export const MATRIX = {
  kind: "matrix",
  title: "orders.status",
  entity: "orders",
  states: ["pending", "paid", "held"],
  initial: ["pending"],
  terminal: ["paid"],
  flawed: ["held"],
  transitions: [
    { from: "pending", to: "paid", status: "guarded", label: "pay [total > 0]" },
    { from: "pending", to: "held", status: "allowed" },
  ],
};

export const TREE = {
  kind: "tree",
  title: "Deleting a row of users",
  entity: "users",
  children: [
    {
      entity: "orders",
      via: "user_id",
      effect: "deleted",
      flawed: true,
      children: [{ entity: "items", via: "order_id", effect: "deleted", flawed: false, children: [] }],
    },
    {
      entity: "comments",
      via: "user_id",
      effect: "not stated",
      flawed: false,
      options: [
        { key: "A", label: "delete them" },
        { key: "B", label: "keep them" },
      ],
      children: [],
    },
  ],
};

export function finding(changes = {}) {
  return {
    id: "double-spend:post-coupons-id-use",
    rule: "double-spend",
    check: "race-condition",
    severity: "critical",
    confidence: "confirmed",
    subject: "POST /coupons/:id/use",
    file: "design.md",
    line: 7,
    message: "With remaining = 1, both requests pass the check and both use the coupon.",
    readings: [],
    ...RACE,
    fixes: [
      {
        title: "check and take in one statement.",
        code: "UPDATE coupons SET remaining = remaining - 1\n  WHERE id = :id AND remaining > 0\nrequire rows = 1",
        tradeOff: "The loser gets 409.",
        verified: true,
        edit: { internal: true },
      },
    ],
    test: "Send two requests at once; one must fail.",
    race: { internal: true },
    ...changes,
  };
}

export function question(changes = {}) {
  return {
    id: "delete:comments",
    topic: "delete",
    text: "What happens to comments when their user is deleted?",
    file: "design.md",
    line: 3,
    options: [
      { key: "A", label: "Delete them", tradeOff: "Threads lose replies.", edit: { internal: true } },
      { key: "B", label: "Keep them" },
    ],
    recommended: "B",
    ...changes,
  };
}

/** A question about something that the design leaves open. */
export function silence(changes = {}) {
  const yes = { title: "Write both in one transaction", code: "BEGIN\n...\nCOMMIT", tradeOff: "", verified: true };
  const flaw = finding({
    id: "partial-write:post-orders",
    rule: "partial-write",
    severity: "high",
    message: "A crash leaves an order without its lines.",
    fixes: [yes],
  });
  return question({
    id: "unstated:one_transaction",
    topic: "unstated",
    text: "Are these two writes in one transaction?",
    options: [
      { key: "A", label: "Yes" },
      { key: "B", label: "No" },
    ],
    recommended: "A",
    atStake: [flaw],
    ...changes,
  });
}

export function check(name, changes = {}) {
  return { name, status: "pass", bounds: ["2 requests"], gaps: [], exhibits: [], ...changes };
}

export function report(changes = {}) {
  return {
    file: "design.md",
    title: "Coupons",
    verdict: "unsafe",
    shortfalls: [],
    summary: {
      entities: [{ name: "coupons", inferred: false }],
      machines: [{ entity: "orders", field: "status", states: MATRIX.states, transitions: MATRIX.transitions }],
      relations: [{ child: "orders", parent: "users", inferred: true, onDelete: "unstated" }],
      operations: [{ name: "POST /coupons/:id/use", steps: 3, unreadSteps: 0 }],
      resources: [{ name: "hits", in: "memory" }],
      queues: [{ name: "mail", delivery: "at-least-once" }],
      externals: [{ name: "bank", effect: "payment" }],
      sideEffects: [{ operation: "POST /coupons/:id/use", effect: "calls bank" }],
    },
    checks: [
      check("state-machine", { exhibits: [MATRIX] }),
      check("race-condition", { status: "issues" }),
      check("data-integrity", { exhibits: [TREE] }),
      check("ghost-state", {
        exhibits: [
          { kind: "table", title: "Where state lives", columns: ["state", "place"], rows: [["hits", "memory"]] },
          { kind: "list", title: "By design", items: ["hits is ephemeral"] },
        ],
      }),
      check("retained-state", { status: "n/a", reason: "no long-lived structure", bounds: [] }),
    ],
    findings: [finding()],
    accepted: [{ ...finding({ id: "stale-cache:hits", rule: "stale-cache", subject: "hits" }), reason: "It may lag." }],
    questions: [question()],
    assumptions: ["The database is PostgreSQL."],
    safeguards: [{ subject: "users.email", technique: "unique key" }],
    warnings: [{ file: "design.md", line: 2, message: "Two diagrams disagree." }],
    unread: [{ file: "design.md", line: 40, reason: "a diagram of an unknown kind" }],
    ...changes,
  };
}

export function runOf(...reports) {
  return { reports, failures: [] };
}

const FIXED_WORDS = new Set(
  "kind status mark severity confidence verdict rule check onDelete key recommended".split(" "),
);

/** The sample report, with `text` added to everything that a design's author can choose. */
export function reportWith(text) {
  const sample = report({
    findings: [finding({ readings: ["line 7 read as: require remaining > 0"] }), finding({ severity: "low" })],
    questions: [question(), silence(), silence()],
    reading: "design.reading.yaml",
  });
  const changed = JSON.parse(JSON.stringify(sample), (key, value) =>
    typeof value === "string" && !FIXED_WORDS.has(key) ? value + text : value,
  );
  return { ...changed, checks: changed.checks.map((each, index) => ({ ...each, name: sample.checks[index].name })) };
}
