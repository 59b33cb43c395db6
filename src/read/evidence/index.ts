import { existsSync } from "node:fs";
import { dirname } from "node:path";
import validate from "#validators/evidence";
import type { Design } from "../../model/design.js";
import type { Evidence } from "../../model/evidence/observations.js";
import { isFields } from "../../model/evidence/values.js";
import { InputError, type Problem, type Span } from "../../model/source.js";
import { loadSource, trespassOf } from "../files/load.js";
import { pathIn, realPathOf } from "../files/paths.js";
import { loadDesign } from "../index.js";
import { fileError, lineOf, listedError } from "../problems.js";
import type { Source } from "../source.js";
import { child, itemsOf, type Node, textOf, textsOf } from "../yaml/node.js";
import { parseYaml } from "../yaml/parse.js";
import { shapeProblems } from "../yaml/validate.js";
import { readEventFile } from "./event-file.js";
import { EventReader } from "./events.js";
import { readObservations } from "./observations.js";
import { readRecords } from "./records.js";
import { EvidenceRemarks } from "./remarks.js";
import { readSources } from "./sources.js";
import { seenOf } from "./values.js";

type OpenDesign = (path: string) => Promise<Design>;

/** Files that the user names in the call, which may be anywhere. */
export interface NamedFiles {
  /** In place of the evidence's own. */
  readonly design?: string;
  /** Besides the evidence's own. */
  readonly events?: readonly string[];
}

function rootOf(source: Source): Node {
  const { documents, problems } = parseYaml(source);
  if (problems.length) throw new InputError(problems);
  const [root, second] = documents;
  if (root?.kind !== "mapping") {
    throw fileError(
      source.file,
      "the file holds no evidence",
      "Give it `sources` and `observations`, `records` or `events`. An event log goes under `events`.",
    );
  }
  if (second)
    throw new InputError([{ span: second.span, message: "a second document starts here", mend: "Join the two." }]);
  const faults = shapeProblems(root, validate);
  if (faults.length) throw new InputError(faults);
  return root;
}

function pathOf(node: Node | undefined, flag: string, remarks: EvidenceRemarks): string | undefined {
  const written = textOf(node);
  if (!node || !written) return undefined;
  const path = pathIn(dirname(node.span.file), written);
  const trespass = trespassOf(path, node.span.file);
  if (!trespass) return path;
  const mend = `Copy it beside the evidence, or take it out here and name it in the call, with ${flag}.`;
  remarks.error(node.span, `\`${written}\` is not read: ${trespass.message}`, mend);
  return undefined;
}

async function designOf(
  node: Node | undefined,
  open: OpenDesign,
  remarks: EvidenceRemarks,
): Promise<Design | undefined> {
  const path = pathOf(node, "--design", remarks);
  if (!node || !path) return undefined;
  if (existsSync(path)) return open(path);
  remarks.error(node.span, `\`${path}\` does not exist`, "Name the design by its path from the evidence file.");
  return undefined;
}

/** Gives the files that it read. */
async function readEvents(node: Node | undefined, named: readonly string[], reader: EventReader): Promise<string[]> {
  const files = new Map<string, string>();
  const read = async (file: string, span: Span): Promise<void> => {
    // Read twice, every event in it would seem to have been applied twice.
    if (files.has(realPathOf(file))) reader.remarks.error(span, `\`${file}\` is listed twice`, "Remove one.");
    else await readEventFile(file, span, reader);
    files.set(realPathOf(file), file);
  };
  for (const item of itemsOf(node)) {
    const [event, file] = [seenOf(item), pathOf(item, "--events", reader.remarks)];
    if (isFields(event)) reader.addObject(event, item.span);
    if (file) await read(file, item.span);
  }
  for (const file of named) await read(file, lineOf(file, 1));
  reader.close();
  return [...files.values()];
}

async function readEvidence(source: Source, open: OpenDesign, named: NamedFiles): Promise<Evidence> {
  const root = rootOf(source);
  const remarks = new EvidenceRemarks();
  const design = await (named.design ? open(named.design) : designOf(child(root, "design"), open, remarks));
  const sources = readSources(child(root, "sources"), remarks);
  const observations = readObservations(child(root, "observations"), sources, remarks);
  const records = readRecords(child(root, "records"), design, remarks);
  const words = (key: string): string[] => textsOf(child(child(root, "results"), key));
  const reader = new EventReader(remarks, design, { applied: words("applied"), refused: words("refused") });
  const eventFiles = await readEvents(child(root, "events"), named.events ?? [], reader);
  remarks.throwIfAny();
  const otherFiles = [...(design ? [design.file, ...design.included] : []), ...eventFiles];
  const warnings = [...(design?.warnings ?? []), ...remarks.warnings];
  return {
    file: source.file,
    otherFiles,
    design,
    sources,
    observations,
    records,
    events: reader.log,
    warnings,
    unjudged: remarks.unjudged,
  };
}

/** A line that holds an address may hold its password, and is not shown. */
function withSafeExcerpt(problem: Problem, source: Source): Problem {
  if (problem.span.file !== source.file) return problem;
  const { start, end } = source.lineRange(problem.span.line);
  return /:\/\/|url_env/.test(source.text.slice(start, end)) ? problem : source.withExcerpt(problem);
}

/** The evidence in a file, with its design and its event files. Connects to nothing. Throws an InputError. */
export async function loadEvidence(
  path: string,
  open: OpenDesign = loadDesign,
  named: NamedFiles = {},
): Promise<Evidence> {
  const source = await loadSource(path);
  try {
    return await readEvidence(source, open, named);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw listedError(error.problems, (problem) => withSafeExcerpt(problem, source));
  }
}
