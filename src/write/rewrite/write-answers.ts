/** Writes the answer to a silence: its steps lose their `if`, its part joins the design, and its entry goes. */
import { type Answers, type Silence, stepsSupposing } from "../../model/unstated.js";
import { changesBetween } from "../changes.js";
import { type Data, isMap } from "../data.js";
import { type DesignFiles, pagesOf, reread, withEdits } from "./design-files.js";
import type { FormatValue, Pages, Writing } from "./parsed-file.js";
import { editsOf } from "./plan.js";
import { writeSteps } from "./steps/index.js";
import { reachOf } from "./yaml/entries.js";

/** The lists that an answer adds to. Any other replaces what is there. */
const ADDED_TO = ["schema", "constraints", "monotonic", "transitions", "forbidden", "accepted"];

function entriesOf(value: Data, path: readonly string[]): FormatValue[] {
  const isOperation = path.length === 2 && path[0] === "operations";
  if (isOperation && !isMap(value)) return [{ path: [...path, "steps"], value }];
  if (ADDED_TO.includes(path.at(-1) ?? "") && path[2] !== "fields" && typeof value !== "boolean")
    return [{ path, value: [value].flat() as Data, appends: true }];
  const inner = isMap(value) && path.at(-1) !== "trigger" ? Object.entries(value) : [];
  return inner.length || !path.length
    ? inner.flatMap(([key, each]) => entriesOf(each, [...path, key]))
    : [{ path, value }];
}

/** An operation that is just its steps has no key `steps`, and the last silence takes `unstated` with it. */
function fitted(pages: Pages, entry: FormatValue): FormatValue {
  if (entry.path[0] === "unstated") {
    const { page, pair } = reachOf(pages, entry) ?? {};
    const section = pair && page?.trailTo(pair.key.span).at(-1)?.node;
    const isLast = section?.kind === "mapping" && section.pairs.size === 1;
    return isLast && reachOf(pages, { path: ["unstated"] })?.node === section
      ? { ...entry, path: ["unstated"] }
      : entry;
  }
  const reach = entry.path[0] === "operations" && entry.path[2] === "steps" ? reachOf(pages, entry) : undefined;
  return reach?.rest.length === 1 && reach.node.kind !== "mapping" ? { ...entry, path: entry.path.slice(0, 2) } : entry;
}

function entriesFor({ name, entry }: Silence, answer: boolean): FormatValue[] {
  const part = (entry?.[answer ? "yes" : "no"] ?? {}) as Data;
  return [...entriesOf(part, []), { path: ["unstated", name], value: undefined }];
}

/** Undefined where the text would not read back as the design with these answers. */
export async function settle(start: DesignFiles, answers: Answers): Promise<DesignFiles | undefined> {
  const { unstated, operations, database } = start.design;
  if (!unstated) return undefined;
  // Until all is written the text is no design, so it is only parsed between the edits.
  let current = start;
  const write = (writingsIn: (pages: Pages) => Writing[]): void => {
    const pages = pagesOf(current);
    current = withEdits(current, editsOf(pages, writingsIn(pages)));
  };
  write((pages) =>
    operations.flatMap(({ conditional = [], ...operation }) => {
      const before = { ...operation, steps: conditional };
      const after = { ...operation, steps: stepsSupposing(conditional, answers) };
      return after.steps === conditional ? [] : writeSteps(pages, { kind: "steps", before, after }, database, true);
    }),
  );
  for (const silence of unstated.silences) {
    const answer = answers.get(silence.name);
    for (const entry of answer === undefined ? [] : entriesFor(silence, answer))
      write((pages) => [fitted(pages, entry)]);
  }
  const result = await reread(current);
  const intended = unstated.supposing(answers);
  const isOpen = result.design.unstated?.silences.some(({ name }) => answers.has(name));
  const differences = [...changesBetween(result.design, intended), ...changesBetween(intended, result.design)];
  return isOpen || differences.length > 0 ? undefined : result;
}
