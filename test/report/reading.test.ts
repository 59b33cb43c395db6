import { expect, it } from "vitest";
import { folderWith, logicAudit } from "../logic-audit.js";

const DESIGN = `# Notes

\`\`\`sql
CREATE TABLE notes (id int PRIMARY KEY, body text);
\`\`\`

## DELETE /notes/:id

1. Load the note.
2. Delete the note.
`;

it.each([
  ...["text", "markdown", "html", "json"].map((format) => ["d.md", "--full", "--format", format]),
  ["resolve", "d.md"],
])("the question about a reading shows the steps: %s %s %s", (...args) => {
  const { stdout } = logicAudit(args, { cwd: folderWith({ "d.md": DESIGN }) });
  expect(stdout).toMatch(/Are they right\?[\s\S]*DELETE FROM notes WHERE id = :/);
});
