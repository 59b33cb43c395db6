import { audit } from "../../src/audit/audit.js";
import { findingOf } from "../../src/audit/finding.js";
import { inspectStated } from "../../src/audit/implied-rules.js";
import { inspector } from "../../src/audit/inspection.js";
import { Budget } from "../../src/explore/search/budget.js";
import { applyEdit } from "../../src/model/edit.js";
import { loadDesign, readDesign } from "../../src/read/index.js";
import { printDesign } from "../../src/write/yaml.js";

export const designOf = (data) => readDesign(typeof data === "string" ? data : JSON.stringify(data), "design.yaml");

export const reportOn = async (data) => audit(await designOf(data));

/** The findings without their fixes, which cost more to verify than the flaws do to find. */
export async function flawsOn(data) {
  const design = await designOf(data);
  const { stated } = inspectStated(design, inspector(new Budget(), undefined, undefined, design));
  return { findings: stated.flaws.map((flaw) => findingOf(flaw, [], design)) };
}

export const reportOnFixture = async (name) => audit(await loadDesign(`test/fixtures/designs/${name}`));

export const isSerious = ({ severity }) => severity === "critical" || severity === "high";

export const findingsOf = (report, rule) => report.findings.filter((finding) => finding.rule === rule);

export const idsOf = (report, rule) => findingsOf(report, rule).map(({ id }) => id);

export const exhibitOf = (report, title) =>
  report.checks.flatMap(({ exhibits }) => exhibits).find((exhibit) => exhibit.title === title);

export const questionOf = (report, id) => report.questions.find((question) => question.id === id);

/** The edited design as a user would have it: written down, and read again. */
const edited = (design, edit) => designOf(printDesign(applyEdit(design, edit)));

/** The report after an option of a question has been chosen. */
export async function afterChoosing(data, id, key) {
  const design = await designOf(data);
  const { edit } = questionOf(audit(design), id).options.find((option) => option.key === key);
  return audit(edit ? await edited(design, edit) : { ...design, answers: [{ question: id, key }] });
}

/** The text of the design after a finding's first fix, which must be verified. */
export async function afterFixing(data, rule) {
  const design = await designOf(data);
  const [fix] = findingsOf(audit(design), rule)[0].fixes;
  if (!fix.verified) throw new Error(`"${fix.title}" is not verified`);
  return printDesign(await edited(design, fix.edit)).replace(/\s+/g, " ");
}
