/** Characters that take no room: the CR of a CRLF, byte order and direction marks, zero-width spaces, soft hyphens. */
export const INVISIBLE = /\r(?=\n)|^\u00ef\u00bb\u00bf|[\ufeff\u200b\u200e\u200f\u2060\u00ad]/g;

const ODD_SPACES = /[\u00a0\u2000-\u200a\u2028\u2029\u202f\u205f]/g;
/** Control characters other than tab and newline, and the marks that reorder text. */
const CONTROLS = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Keeps the length. Nothing that could drive a terminal is left. */
export function blankControls(text: string): string {
  return text.replace(CONTROLS, " ");
}

/** Curly quotes on a line that also has straight ones of their kind are taken to be inside a string, and stay. */
function straightenLine(line: string): string {
  const doubles = line.includes('"') ? line : line.replace(/[“”„]/g, '"');
  if (line.includes("'")) return doubles;
  return doubles.replace(line.includes("‘") ? /‘|(?<!\p{L})’|’(?!\p{L})/gu : /’/g, "'");
}

/** Keeps the length. */
export function straightenQuotes(text: string): string {
  if (!/[‘’“”„]/.test(text)) return text;
  return text.split("\n").map(straightenLine).join("\n");
}

/** Keeps the length. */
export function plainSpacing(text: string): string {
  return blankControls(text.replace(ODD_SPACES, " ").replaceAll("\u2011", "-"));
}

/** One value of an export, without what pasting it added: invisible characters, odd spaces and curly quotes around it. */
export function plainValue(text: string): string {
  if (!/[^ -~]/.test(text)) return text.trim();
  const spaced = text.replace(INVISIBLE, "").replace(ODD_SPACES, " ").trim();
  return /^[“‘]([^“”‘’]*)[”’]$/.exec(spaced)?.[1] ?? spaced;
}
