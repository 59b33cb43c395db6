import { htmlText, text } from "./escape.js";

/** The blocks that hold anything, with an empty line between them. */
export function blocks(parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** A list of plain texts. */
export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${text(item)}`).join("\n");
}

/** A table of plain texts. */
export function table(columns: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return "";
  const line = (cells: readonly string[]): string => `| ${columns.map((_, at) => text(cells[at] ?? "")).join(" | ")} |`;
  return [line(columns), `|${" --- |".repeat(columns.length)}`, ...rows.map(line)].join("\n");
}

/** A heading and its body; nothing where there is no body. */
export function headed(heading: string, body: string): string {
  return body && `${heading}\n\n${body}`;
}

/** A body that opens on a click. `summary` is plain text. */
export function folded(summary: string, body: string): string {
  return body && `<details><summary>${htmlText(summary)}</summary>\n\n${body}\n\n</details>`;
}

/** Blocks that belong to the list item above them. */
export function nested(body: string): string {
  return body.replace(/^(?=.)/gm, "  ");
}
