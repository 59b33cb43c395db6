// These designs stand for the ones that users have stored. Every release must open them whole: never edit them.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { audit } from "../src/audit/audit.js";
import { loadDesign } from "../src/read/index.js";
import { sampledEach } from "./tiers.js";

const FOLDER = "test/fixtures/version-1";

sampledEach(test, readdirSync(FOLDER), (file) => file.endsWith(".md"))(
  "%s opens whole, and its decisions still apply",
  async (file) => {
    const design = await loadDesign(`${FOLDER}/${file}`);
    const report = audit(design);
    expect([...report.unread, ...report.warnings, ...report.checks.flatMap(({ gaps }) => gaps)]).toEqual([]);
    expect(report.accepted).toHaveLength(design.accepted.length);

    const answered = design.answers.map(({ question }) => question).sort();
    const stillAsked = ({ questions }) => questions.map(({ id }) => id).filter((id) => answered.includes(id));
    expect(answered).not.toEqual([]);
    expect(stillAsked(report)).toEqual([]);
    // Without them, each question is open again, or the finding that its answer dismissed is back.
    const unanswered = audit({ ...design, answers: [] });
    const back = unanswered.findings.filter(({ id }) => ![...report.findings].some((each) => each.id === id));
    const unasked = answered.filter((id) => !stillAsked(unanswered).includes(id));
    expect(unasked.filter((id) => !back.some(({ subject }) => id.endsWith(`:${subject}`)))).toEqual([]);
  },
);
