import { setFlagsFromString } from "node:v8";
import { investigate } from "../../investigate/investigate.js";
import type { Evidence } from "../../model/evidence/observations.js";
import { loadEvidence, type NamedFiles } from "../../read/evidence/index.js";
import { formatOfFile } from "../../report/formats.js";
import {
  type InvestigationFormat,
  investigationBlocks,
  renderInvestigation,
} from "../../report/investigation/index.js";
import type { Gate } from "../../report/run.js";
import { openDesign } from "../designs/open.js";
import { EXIT, type ExitStatus } from "../errors.js";
import { refuseCommittedLink } from "../files/links.js";
import { checkOutput, deliver } from "../output.js";

interface Flags extends Gate, NamedFiles {
  readonly format?: InvestigationFormat;
  readonly output?: string;
  readonly live?: boolean;
  readonly timeout?: number;
}

const DEFAULT_TIMEOUT_SECONDS = 5;

async function withLiveAnswers(evidence: Evidence, seconds = DEFAULT_TIMEOUT_SECONDS): Promise<Evidence> {
  const { fetchLive } = await import("../../integrations/live/fetch.js");
  return fetchLive(evidence, { environment: process.env, timeLimit: seconds * 1000 });
}

export async function run([file]: readonly [string], flags: Flags): Promise<ExitStatus> {
  const { output, live, timeout } = flags;
  // A log is one long loop, which wins back the inlining that launch.ts turns off.
  setFlagsFromString("--turbo-inlining");
  refuseCommittedLink(file);
  const evidence = await loadEvidence(file, openDesign, flags);
  const inputs = [file, ...evidence.otherFiles];
  await checkOutput(output, inputs);
  const answered = live ? await withLiveAnswers(evidence, timeout) : evidence;
  const report = investigate(answered, Date.now());
  const format = flags.format ?? formatOfFile(output, ["markdown", "json"]) ?? "text";
  await deliver(output, (style) => renderInvestigation(report, format, style), inputs);
  if (investigationBlocks(report, flags)) return EXIT.blocked;
  const isCutShort = live && answered.observations.some(({ unfetched }) => unfetched);
  return isCutShort && flags.failOn !== "never" ? EXIT.unfinished : EXIT.ok;
}
