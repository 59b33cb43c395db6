import { extname } from "node:path";
import { investigate } from "../../investigate/investigate.js";
import type { Evidence } from "../../model/evidence/observations.js";
import { loadEvidence } from "../../read/evidence/index.js";
import type { Gate } from "../../report/gate.js";
import {
  type InvestigationFormat,
  investigationBlocks,
  renderInvestigation,
} from "../../report/investigation/index.js";
import { PLAIN } from "../../report/text/style.js";
import { openDesign } from "../designs/open.js";
import { EXIT, type ExitStatus } from "../errors.js";
import { refuseInput, writeOutput } from "../output.js";
import { print, styleOf } from "../terminal.js";

interface Flags extends Gate {
  readonly format?: InvestigationFormat;
  readonly output?: string;
  readonly live?: boolean;
  readonly timeout?: number;
}

const DEFAULT_TIMEOUT_SECONDS = 5;
const FORMAT_OF_EXTENSION = new Map<string, InvestigationFormat>([
  [".json", "json"],
  [".md", "markdown"],
]);

async function withLiveAnswers(evidence: Evidence, seconds = DEFAULT_TIMEOUT_SECONDS): Promise<Evidence> {
  const { fetchLive } = await import("../../integrations/live/fetch.js");
  return fetchLive(evidence, { environment: process.env, timeLimit: seconds * 1000 });
}

export async function run([file]: readonly [string], flags: Flags): Promise<ExitStatus> {
  const { output, live, timeout } = flags;
  const evidence = await loadEvidence(file, openDesign);
  const inputs = [file, ...evidence.otherFiles];
  if (output) refuseInput(output, inputs);
  const report = investigate(live ? await withLiveAnswers(evidence, timeout) : evidence, Date.now());
  const format = flags.format ?? FORMAT_OF_EXTENSION.get(extname(output ?? "").toLowerCase()) ?? "text";
  if (output) writeOutput(output, renderInvestigation(report, format, PLAIN), inputs);
  else print(renderInvestigation(report, format, styleOf(process.stdout)));
  return investigationBlocks(report, flags) ? EXIT.blocked : EXIT.ok;
}
