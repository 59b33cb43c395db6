import { expect, it } from "vitest";
import { afterFixing } from "../checks/auditing.js";

it("moves a deadline that is set too late into the claim, and adds no second sweeper", async () => {
  const fixed = await afterFixing(
    {
      schema: "CREATE TABLE jobs (id serial PRIMARY KEY, status text NOT NULL DEFAULT 'queued', due timestamptz);",
      operations: {
        add: "INSERT INTO jobs DEFAULT VALUES",
        work: {
          trigger: "poll",
          steps: `UPDATE jobs SET status = 'running'
  WHERE id = (SELECT id FROM jobs WHERE status = 'queued' LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id
require rows = 1
UPDATE jobs SET due = now() + interval '5 minutes' WHERE id = :id
UPDATE jobs SET status = 'done' WHERE id = :id AND status = 'running'`,
        },
        sweep: { trigger: "poll", steps: "UPDATE jobs SET status = 'queued' WHERE status = 'running' AND due < now()" },
      },
    },
    "stuck-state",
  );
  expect(fixed).toContain("SET status = 'running', due = now() + INTERVAL '5 minutes'");
  expect(fixed).not.toContain("lease_until");
});
