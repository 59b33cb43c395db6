/** What a reader is sent. */
import { groupBy } from "../model/collections.js";
import type { Design } from "../model/design.js";
import { EMBEDDED_DATA } from "../read/counts.js";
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
}

export interface Portion {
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
  const facts = stated({ ...designData(design), logic_audit: undefined, title: undefined, database: undefined });
  if (Object.keys(facts).length === 0) return [];
  const lead = "This comes from the schemas, diagrams and tables, and is already part of the design.";
  return ["# What was read exactly", lead, yamlBlock(printData(facts))];
}

function earlierPart({ soFar, stale }: Portion): string[] {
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

function taskOf({ path, reads }: Briefing, { isPartial, soFar }: Portion): string {
  return [
    isPartial ? "Translate the lines that are shown. The rest is read separately." : "Translate the document.",
    soFar ? "Give only new and changed entries: each replaces the one of its name, and `NAME: null` removes one." : "",
    `The reading is kept in ${path}. If you were not asked to write that file, reply with just its YAML in a \`yaml\` fence.`,
    reads ? `Start it with \`reads: ${JSON.stringify(reads)}\`.` : "",
  ]
    .filter(Boolean)
    .join("\n");
}

export function promptFor(briefing: Briefing, portion: Portion): string {
  const documents = [...groupBy(portion.sections, ({ file }) => file)].flatMap(([file, sections]) => [
    `# The document: ${file}`,
    numbered(sections),
  ]);
  return [
    briefing.brief.trimEnd(),
    ...documents,
    ...exactPart(briefing.exact),
    ...earlierPart(portion),
    "# Your task",
    taskOf(briefing, portion),
  ].join("\n\n");
}

export function feedbackOn(checked: Checked): string {
  return [
    "The reading was checked:",
    linesOfCheck(checked).join("\n"),
    "Mend each error. A note usually shows a slip, but keep what the document really says. " +
      "Reply with all of your last reply again, mended, as one YAML mapping in a `yaml` fence.",
  ].join("\n\n");
}
