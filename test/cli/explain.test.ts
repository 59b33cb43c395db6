import { expect, it } from "vitest";
import { folderWith, logicAudit } from "../logic-audit.js";

const cwd = folderWith({
  "likes.yaml": `entities:
  posts: {fields: {id: int primary key, likes: int not null}}
operations:
  like: |
    SELECT likes FROM posts WHERE id = :id
    UPDATE posts SET likes = :likes + 1 WHERE id = :id
`,
});
const explain = (...args) => logicAudit(["explain", ...args], { cwd });

it.each([["lost-update:like:posts"], ["lost-update:li…", "likes.yaml"]])("opens a finding: %s", (...args) => {
  const { status, stdout } = explain(...args);
  expect(stdout).toMatch(/^high {2}lost-update {2}like .* T0 .*Fix \(verified\).*Test: .*explain lost-update\n$/s);
  expect(status).toBe(0);
});

it("opens a question, and suggests the nearest id", () => {
  expect(explain("client-retries", "likes.yaml").stdout).toContain("A) Yes: audit the retries too");
  expect(explain("client-retris", "likes.yaml")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("`client-retries`"),
  });
});
