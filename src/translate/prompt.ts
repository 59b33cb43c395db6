/** What a reader is sent. */
import { groupBy } from "../model/collections.js";
import type { Design } from "../model/design.js";
import type { CodeUse, ListedState } from "../model/scan.js";
import { EMBEDDED_DATA } from "../read/check-limits.js";
import { printData, stated } from "../write/data.js";
import { designData } from "../write/yaml.js";
import { type Checked, linesOfCheck } from "./check.js";
import type { Section } from "./passages.js";

/** What stays the same for all the parts of a document. */
export interface Briefing {
  readonly brief: string;
  /** Where the reading is kept, and what belongs under its `reads`. */
  readonly path: string;
  readonly reads?: readonly string[];
  /** The design that the exact notations give by themselves. */
  readonly exact: Design;
  /** For source code, its part of the scan's map. */
  readonly state?: readonly ListedState[];
}

export interface DocumentPortion {
  readonly sections: readonly Section[];
  /** Whether there is more to the documents than these sections. */
  readonly isPartial: boolean;
  /** The reading of the rest, as YAML. */
  readonly soFar?: string;
  /** The stale parts of the old reading, as YAML. */
  readonly stale?: string;
}

function yamlBlock(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}yaml\n${text.trimEnd()}\n${fence}`;
}

/** Each line starts with its number, so none can pass for a part of the brief. */
function numbered(sections: readonly Section[]): string {
  return sections
    .flatMap(({ first, lines }, index) => [
      ...(first > (sections[index - 1]?.last ?? 0) + 1 ? ["..."] : []),
      ...lines.map((line, offset) => `${first + offset}| ${line.replace(EMBEDDED_DATA, "...")}`.trimEnd()),
    ])
    .join("\n");
}

function exactPart(design: Design): string[] {
  // The key of a table that is only inferred is a guess, and its reader has to give it with the columns.
  const entities = design.entities.map((entity) =>
    entity.inferred ? { ...entity, keys: entity.keys.filter(({ kind }) => kind !== "primary") } : entity,
  );
  const data = designData({ ...design, entities });
  const facts = stated({ ...data, logic_audit: undefined, title: undefined, database: undefined });
  if (Object.keys(facts).length === 0) return [];
  const lead = "This comes from the schemas, diagrams and tables, and is already part of the design.";
  return ["# What was read exactly", lead, yamlBlock(printData(facts))];
}

function statePart(state: readonly ListedState[] | undefined, { sections }: DocumentPortion): string[] {
  if (!state) return [];
  const files = new Set(sections.map(({ file }) => file.replaceAll("\\", "/")));
  const places = (uses: readonly CodeUse[]): string[] | undefined =>
    uses.length ? uses.map((use) => `${use.file}:${use.line} ${use.in}`.trim()) : undefined;
  const shown = state.filter((each) =>
    [each, ...each.writers, ...each.readers, ...each.removers].some(({ file }) => files.has(file)),
  );
  const entries = shown.map(({ name, place, kind, lifetime, bound, writers, readers, removers }) =>
    stated({
      name,
      place,
      kind,
      lifetime,
      bound,
      written: places(writers),
      read: places(readers),
      removed: places(removers),
    }),
  );
  const lead =
    "These files are source code, so nothing in them is `unstated` but what their callers or their schema decide. " +
    "Each function that a request, a message or a timer starts is an operation, with the steps of the helpers that it calls. " +
    "An object that is loaded, changed and saved is a `SELECT`, and then an `UPDATE` with the computed values.";
  const map = "A scan found this state. Tables are `entities`, and the rest `resources`. It may have missed some.";
  return ["# The state in the code", lead, ...(entries.length ? [map, yamlBlock(printData({ state: entries }))] : [])];
}

function earlierPart({ soFar, stale }: DocumentPortion): string[] {
  return [
    ...(soFar ? ["# The reading so far", "It covers the lines that are not shown.", yamlBlock(soFar)] : []),
    ...(stale
      ? [
          "# Stale parts",
          "These were read from text that has since changed. Write each anew from the lines above, unless it is gone.",
          yamlBlock(stale),
        ]
      : []),
  ];
}

function taskOf({ path, reads }: Briefing, { isPartial, soFar }: DocumentPortion): string {
  return [
    isPartial ? "Translate the lines that are shown. The rest is read separately." : "Translate the document.",
    soFar ? "Give only new and changed entries: each replaces the one of its name, and `NAME: null` removes one." : "",
    `The reading is kept in ${path}. If you were not asked to write that file, reply with just its YAML in a \`yaml\` fence.`,
    reads ? `Start it with \`reads: ${JSON.stringify(reads)}\`.` : "",
  ]
    .filter(Boolean)
    .join("\n");
}

export function promptFor(briefing: Briefing, portion: DocumentPortion): string {
  const documents = [...groupBy(portion.sections, ({ file }) => file)].flatMap(([file, sections]) => [
    `# The document: ${file}`,
    numbered(sections),
  ]);
  return [
    briefing.brief.trimEnd(),
    ...documents,
    ...exactPart(briefing.exact),
    ...statePart(briefing.state, portion),
    ...earlierPart(portion),
    "# Your task",
    taskOf(briefing, portion),
  ].join("\n\n");
}

export function feedbackOn(checked: Checked): string {
  return [
    "The reading was checked:",
    linesOfCheck(checked).join("\n"),
    "Mend each error. A note may show a slip, but keep what the document really says. " +
      "Reply with all of your last reply again, mended, as one YAML mapping in a `yaml` fence.",
  ].join("\n\n");
}
