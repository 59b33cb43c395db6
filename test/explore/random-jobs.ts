/** Random designs in which a request begins a job, a worker does it under a lease, and all share a team's counter. */
import fc from "fast-check";

const SCHEMA = `
  CREATE TABLE teams (id int PRIMARY KEY, room int NOT NULL, busy int NOT NULL DEFAULT 0, latest uuid);
  CREATE TABLE jobs (id uuid PRIMARY KEY, team_id int NOT NULL REFERENCES teams ON DELETE RESTRICT,
    status text NOT NULL, owner text, until timestamp, part int NOT NULL DEFAULT 0);`;

const lines = (...all) => all.flat().filter(Boolean).join("\n");
const ADD = "INSERT INTO jobs (id, team_id, status) VALUES (uuid(), :team, 'waiting') RETURNING id AS job";
const ADMIT = ["UPDATE teams SET busy = busy + 1 WHERE id = :team AND busy < room", "require rows = 1"];
const LOOK = ["SELECT busy, room FROM teams WHERE id = :team", "require busy < room"];

const submit = fc
  .constantFrom(
    ["BEGIN", ADMIT, ADD, "COMMIT"],
    ["BEGIN", ADMIT, ADD, "COMMIT"],
    ["BEGIN", ADD, ADMIT, "COMMIT"],
    [ADMIT, ADD],
    ["BEGIN", LOOK, "UPDATE teams SET busy = busy + 1 WHERE id = :team", ADD, "COMMIT"],
    ["BEGIN", ADMIT, ADD, "UPDATE teams SET latest = :job WHERE id = :team", "COMMIT"],
  )
  .map((steps) => lines(...steps, "publish due(job = :job)"));

const FREE = "UPDATE teams SET busy = busy - 1 WHERE id = :team_id";
const free = fc.constantFrom(FREE, FREE, [
  "SELECT busy AS was FROM teams WHERE id = :team_id",
  "UPDATE teams SET busy = :was - 1 WHERE id = :team_id",
]);

const worker = fc
  .tuple(
    fc.constantFrom(
      "",
      "call printer(:job) key :job",
      "call printer(:job) key :team_id",
      "UPDATE jobs SET part = :part + 1 WHERE id = :job",
      [
        "SELECT count(*) AS running FROM jobs WHERE status = 'running'",
        "UPDATE jobs SET part = :running WHERE id = :job",
      ],
    ),
    fc.constantFrom(" AND owner = :me AND status = 'running'", " AND status = 'running'", ""),
    free,
  )
  .map(([work, guard, frees]) => ({
    trigger: { queue: "due" },
    steps: lines(
      "let me = uuid()",
      "UPDATE jobs SET status = 'running', owner = :me, until = now() + interval '1 minute' WHERE id = :job AND status = 'waiting' RETURNING team_id, part",
      "require rows = 1",
      work,
      "BEGIN",
      `UPDATE jobs SET status = 'done' WHERE id = :job${guard}`,
      "require rows = 1",
      frees,
      "COMMIT",
    ),
  }));

const reaper = fc.constantFrom(" AND status = 'running' AND until < now()", "").map((guard) => ({
  trigger: "poll",
  singleton: true,
  steps: lines(
    "for SELECT id FROM jobs WHERE status = 'running' AND until < now():",
    `  UPDATE jobs SET status = 'waiting' WHERE id = :id${guard}`,
    "  publish due(job = :id)",
  ),
}));

const STOP = [
  "UPDATE jobs SET status = 'stopped' WHERE id = :id AND status = 'waiting' RETURNING team_id",
  "require rows = 1",
];
const rival = fc.constantFrom(
  lines("BEGIN", STOP, FREE, "COMMIT"),
  lines(
    "SELECT status, team_id FROM jobs WHERE id = :id",
    "require status = 'waiting'",
    "UPDATE jobs SET status = 'stopped' WHERE id = :id",
    FREE,
  ),
  lines(
    "SELECT latest FROM teams WHERE id = :team",
    "SELECT status FROM jobs WHERE id = :latest",
    "require status = 'waiting'",
    "UPDATE jobs SET status = 'stopped' WHERE id = :latest",
  ),
  lines("UPDATE teams SET room = room + 1 WHERE id = :team", "require rows = 1"),
);

const invariants = fc.constantFrom(
  {},
  {
    counted: {
      never:
        "SELECT id FROM teams t WHERE busy <> (SELECT count(*) FROM jobs WHERE team_id = t.id AND status IN ('waiting', 'running'))",
      when: "settled",
    },
  },
  { alone: "SELECT team_id FROM jobs WHERE status = 'running' GROUP BY team_id HAVING count(*) > 1" },
);

export const jobDesign = fc.record({
  schema: fc.constant(SCHEMA),
  externals: fc.constant({ printer: { effect: "write" } }),
  invariants,
  operations: fc.record({ submit, worker, reaper, rival }),
});
