import { extname } from "node:path";
import { shellWord } from "../../report/wording.js";

interface Markup {
  readonly name: string;
  readonly extensions: readonly string[];
  /** The command that prints a file as Markdown. */
  convert(file: string): string;
}

/** Read as Markdown, these would lose their headings and fences, and so their design. */
const MARKUPS: readonly Markup[] = [
  {
    name: "AsciiDoc",
    extensions: [".adoc", ".asciidoc"],
    convert: (file) => `asciidoctor -b docbook -o - ${file} | pandoc -f docbook -t gfm`,
  },
  { name: "reStructuredText", extensions: [".rst", ".rest"], convert: (file) => `pandoc -f rst -t gfm ${file}` },
  { name: "Org", extensions: [".org"], convert: (file) => `pandoc -f org -t gfm ${file}` },
];

/** Why a document is not read, and the way to convert it. Undefined for any other file. */
export function foreignMarkupOf(file: string): { message: string; mend: string } | undefined {
  const markup = MARKUPS.find(({ extensions }) => extensions.includes(extname(file).toLowerCase()));
  if (!markup) return undefined;
  return {
    message: `${markup.name} is not read; a design is Markdown, YAML or JSON`,
    mend: `Convert it: ${markup.convert(shellWord(file))} | logic-audit -`,
  };
}
