const BREAKS = /[\t\n\v\f\r\u0085\u2028\u2029]/g;
/** Control characters, and the marks that reorder the text around them. */
const CONTROLS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
/** GitHub Actions, Azure Pipelines and TeamCity take these for a command anywhere in a line of a job's log. */
const LOG_COMMAND = /(?<=##(?:vso|teamcity)?)\[/gi;

/** One line of a design's text that cannot move a cursor, set a colour or disguise its neighbours. */
export function printable(text: string): string {
  return text.replace(BREAKS, " ").replace(CONTROLS, "\ufffd").replace(LOG_COMMAND, "\\[");
}

/** The same for code, which keeps its lines. */
export function printableLines(text: string): string[] {
  return text.trimEnd().replaceAll("\t", "  ").split(/\r?\n/).map(printable);
}

/** JSON leaves some control characters as they are; escaped, they mean the same and are safe to print. */
export function printableJson(value: unknown, indent = 2): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const json = JSON.stringify(value, null, indent).replace(LOG_COMMAND, escaped);
  return json.replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped);
}

/** GitHub Actions takes a line that starts with `::` for a command. Only a whole output shows what starts a line. */
export function withoutCommands(output: string): string {
  return output.replace(/^([^\S\n]*)::/gm, "$1\\::");
}
