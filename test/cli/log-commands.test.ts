import { expect, it } from "vitest";
import { FORMAT_NAMES } from "../../src/report/formats.js";
import { folderWith, logicAudit } from "../logic-audit.js";
import { sampledEach } from "../tiers.js";

const TEXT = `${"x".repeat(70)} ::error::a ##[error]b ##vso[task.complete]c`;
const COMMAND = /^\s*::error::a|##(?:vso)?\[/m;
const cwd = folderWith({
  "::error::a.json": JSON.stringify({
    title: TEXT,
    schema: "CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL);",
    operations: {
      [`::error::a ${TEXT}`]: [
        "SELECT n FROM t WHERE id = :id",
        "require n > 0",
        "UPDATE t SET n = n - 1 WHERE id = :id",
      ],
    },
  }),
  "::error::a.yaml": `entities: {}\n"${TEXT}": 1\n`,
  "e.json": JSON.stringify({ events: [1, 2].map(() => ({ event_id: TEXT, entity: "::error::a" })) }),
});

sampledEach(
  it,
  [
    ...FORMAT_NAMES.map((format) => [[".", "::error::a.yaml", "--format", format]]),
    [["resolve", "::error::a.json"]],
    [["comment", "--dry-run", "::error::a.json"]],
    [["investigate", "e.json"]],
  ],
  3,
)("no text of a design is a command to a job's log in %j", (args) => {
  const { stdout, stderr } = logicAudit(args, { cwd, env: { GITHUB_EVENT_PATH: "" } });
  expect(stdout).toMatch(/error(::|:\u200b:|%3A%3A)a/);
  expect(stdout + stderr).not.toMatch(COMMAND);
});

it("JSON keeps the text as it is", () => {
  expect(JSON.parse(logicAudit(["::error::a.json", "--format", "json"], { cwd }).stdout).designs[0].title).toBe(TEXT);
});
