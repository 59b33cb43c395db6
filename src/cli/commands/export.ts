import { isEmpty } from "../../audit/verdict.js";
import type { Design } from "../../model/design.js";
import { mermaidDiagrams } from "../../report/export/mermaid.js";
import { testPlan } from "../../report/export/test-plan.js";
import { xstateConfigs } from "../../report/export/xstate.js";
import { printDesign } from "../../write/yaml.js";
import { auditOne } from "../audits.js";
import { openDesign } from "../designs/open.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import type { BudgetFlags } from "../options.js";
import { writeOutput } from "../output.js";
import { notify, print } from "../terminal.js";

interface Flags extends BudgetFlags {
  readonly to: "yaml" | "mermaid" | "xstate" | "tests";
  readonly output?: string;
}

interface Target {
  /** What a design needs for there to be anything to export. */
  readonly needs: string;
  write(design: Design, flags: Flags): string;
}

const TARGETS: Readonly<Record<Flags["to"], Target>> = {
  yaml: { needs: "design", write: (design) => (isEmpty(design) ? "" : printDesign(design)) },
  mermaid: { needs: "lifecycle or table", write: mermaidDiagrams },
  xstate: { needs: "lifecycle", write: xstateConfigs },
  tests: {
    needs: "lifecycle, finding or long-lived structure",
    write: (design, flags) => testPlan(design, auditOne(design, flags)),
  },
};

export async function run([file = ""]: readonly string[], flags: Flags): Promise<ExitStatus> {
  const design = await openDesign(file);
  const { needs, write } = TARGETS[flags.to];
  const text = write(design, flags);
  if (text === "") {
    throw new UsageError(`${design.file} has no ${needs} to export.`, "Audit it to see what was understood.");
  }
  for (const { span, reason } of design.unread) notify(`${span.file}:${span.line} was not read: ${reason}`);
  if (flags.output === undefined) print(text);
  else writeOutput(flags.output, text, [design.file, ...design.included]);
  return EXIT.ok;
}
