import { readFileSync } from "node:fs";

export interface Template {
  /** Its file in templates/. */
  readonly source: string;
  /** Where it is written unless the user says otherwise. */
  readonly target: string;
  /** Where it is also written, unless the user names a file. */
  readonly copies?: readonly string[];
  /** What to do with it. */
  next(path: string): string;
}

/** The built code lies in dist/, beside templates/. */
export function templateText(source: string): string {
  return readFileSync(new URL(`../templates/${source}`, import.meta.url), "utf8");
}

function design(name: string, target = `${name}.md`): [string, Template] {
  return [name, { source: `${name}.md`, target, next: (path) => `Make it yours, then run: logic-audit ${path}` }];
}

export const TEMPLATES: ReadonlyMap<string, Template> = new Map([
  design("blank", "design.md"),
  design("order-flow"),
  design("payment"),
  design("job-queue"),
  design("cached-read-model"),
  [
    "skill",
    {
      source: "skill.md",
      target: ".agents/skills/logic-audit/SKILL.md",
      copies: [".claude/skills/logic-audit/SKILL.md"],
      next: () => "Commit it, and ask your coding agent to audit a design.",
    },
  ],
  [
    "assistant",
    {
      source: "skill.md",
      target: "logic-audit-instructions.md",
      next: () => "Point your coding assistant at it, or add it to the instructions that it reads.",
    },
  ],
  [
    "workflow",
    {
      source: "github-workflow.yml",
      target: ".github/workflows/logic-audit.yml",
      next: () => "Read it and commit it, and each pull request gets the audit.",
    },
  ],
  [
    "evidence",
    {
      source: "evidence.yaml",
      target: "evidence.yaml",
      next: (path) => `Fill in what you observed, then run: logic-audit investigate ${path}`,
    },
  ],
]);
