const BREAKS = /[\t\n\v\f\r\u0085\u2028\u2029]/g;
/** Control characters, and the marks that reorder the text around them. */
const CONTROLS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** One line of a design's text that cannot move a cursor, set a colour or disguise its neighbours. */
export function printable(text: string): string {
  return text.replace(BREAKS, " ").replace(CONTROLS, "\ufffd");
}

/** The same for code, which keeps its lines. */
export function printableLines(text: string): string[] {
  return text.trimEnd().replaceAll("\t", "  ").split(/\r?\n/).map(printable);
}

/** JSON leaves some control characters as they are; escaped, they mean the same and are safe to print. */
export function printableJson(value: unknown, indent = 2): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, indent).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped);
}
