import { dirname } from "node:path";
import type { Rule } from "../../checks/rule.js";
import { CATALOGUE } from "../../checks/rules.js";
import type { Design } from "../../model/design.js";
import { idOf, topicOf } from "../../model/ids.js";
import { spellingKey } from "../../read/names.js";
import { didYouMean } from "../../read/suggest.js";
import { indexLines, ruleLines } from "../../report/guide.js";
import { idsIn, openedLines } from "../../report/text/opened.js";
import { type AuditFlags, auditAll, auditOne } from "../audits.js";
import { configFor } from "../designs/config.js";
import { gather } from "../designs/gather.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import { notify, print, styleOf } from "../terminal.js";

/** Among so few designs, each is audited whether or not it has the id's subject. */
const FEW_DESIGNS = 3;

/** A finding's id starts with its rule. */
function ruleOf(id: string): Rule | undefined {
  return CATALOGUE.find((rule) => spellingKey(rule.id) === spellingKey(topicOf(id)));
}

function hasSubjectOf(id: string, design: Design): boolean {
  const { operations, entities, resources, queues, externals, invariants, scenarios } = design;
  const [, subject = ""] = id.split(":");
  const parts = [...operations, ...entities, ...resources, ...queues, ...externals, ...invariants, ...scenarios];
  return parts.some(({ name }) => subject.startsWith(idOf([name])));
}

async function openIn(operands: readonly string[], id: string, flags: AuditFlags): Promise<ExitStatus> {
  const { isSourceFile, openInCode } = await import("../code/opening.js");
  const { reports, failures } = await auditAll(await gather(operands.filter((each) => !isSourceFile(each))), {
    ...configFor(dirname(operands[0] ?? "")),
    ...flags,
  });
  const inDesigns = openedLines(id, reports, styleOf(process.stdout));
  const { lines, ids } = inDesigns.length > 0 ? { lines: inDesigns, ids: [] } : await openInCode(id, operands);
  print(lines);
  if (failures.length > 0) return EXIT.wrong;
  if (lines.length > 0) return EXIT.ok;
  const mend = didYouMean(id, [...reports.flatMap(idsIn), ...ids]) ?? "The report gives each one's id.";
  throw new UsageError(`No finding or question of ${operands.join(" ")} has the id ${id}.`, mend);
}

/** What the id names in the first design of the working folder that has it, or else in its code. */
async function openNearby(id: string, flags: AuditFlags): Promise<string[]> {
  const { designs } = await gather(["."]);
  const likely = designs.length > FEW_DESIGNS ? designs.filter((design) => hasSubjectOf(id, design)) : designs;
  for (const design of likely) {
    const lines = openedLines(id, [auditOne(design, { ...configFor("."), ...flags })], styleOf(process.stdout));
    if (lines.length > 0) return lines;
  }
  const { openInCode } = await import("../code/opening.js");
  return (await openInCode(id, ["."])).lines;
}

export async function run([id, ...designs]: readonly string[], flags: AuditFlags): Promise<ExitStatus> {
  const style = styleOf(process.stdout);
  if (id === undefined) {
    print(indexLines(style));
    return EXIT.ok;
  }
  if (designs.length > 0) return openIn(designs, id, flags);
  const isId = id.includes(":");
  const opened = isId ? await openNearby(id, flags) : [];
  const rule = ruleOf(id);
  if (opened.length > 0) print(opened);
  else if (rule) {
    print(ruleLines(rule, style));
    if (isId) notify("No design here has that finding, so this is its rule. Name the design after the id to open it.");
  } else {
    const wanted = topicOf(id);
    const rules = CATALOGUE.map((each) => each.id);
    const mend = "`logic-audit explain` lists them. To open a question, name the design after its id.";
    throw new UsageError(`There is no rule "${wanted}".`, didYouMean(wanted, rules) ?? mend);
  }
  return EXIT.ok;
}
