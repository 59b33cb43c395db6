/** Values as YAML or JSON text, in the style of the place where they go. */
import { stringify } from "yaml";
import type { TextEdit } from "../../../read/source.js";
import type { Node, Scalar } from "../../../read/yaml/node.js";
import { type Data, isMap } from "../../data.js";
import type { ParsedDesignFile, YamlPath } from "../parsed-file.js";
import { applied, holds, replacement, shifted, textIn } from "../text.js";

export function isFlow({ text }: ParsedDesignFile, node: Node): boolean {
  return node.kind !== "scalar" && "[{".includes(text.charAt(node.span.start));
}

export function isJson(page: ParsedDesignFile, [root]: YamlPath): boolean {
  return root !== undefined && /^\{\s*["}/]/.test(textIn(page, root.node.span));
}

/** On one line, with quotes only where a block mapping or list needs them. */
export function blockScalar(value: string): string {
  const plain = stringify(value, { lineWidth: 0 }).trimEnd();
  return plain.includes("\n") ? JSON.stringify(value) : plain;
}

export function flowText(data: Data, json: boolean): string {
  if (Array.isArray(data)) return `[${data.map((item) => flowText(item, json)).join(", ")}]`;
  if (isMap(data))
    return `{${Object.entries(data)
      .map((entry) => flowPair(entry, json))
      .join(", ")}}`;
  return json || typeof data !== "string" || /[,[\]{}]/.test(data) ? JSON.stringify(data) : blockScalar(data);
}

export function flowPair([key, value]: readonly [string, Data], json: boolean): string {
  return `${flowText(key, json)}: ${flowText(value, json)}`;
}

/** As `flowText`, but JSON that is laid out over lines stays so. */
export function spreadText(data: Data, json: boolean, margin: string | undefined): string {
  if (!json || margin === undefined) return flowText(data, json);
  return JSON.stringify(data, null, margin.includes("\t") ? "\t" : 2).replaceAll("\n", `\n${margin}`);
}

function fitted(
  page: ParsedDesignFile,
  scalar: Scalar,
  edits: readonly TextEdit[],
  inFlow: boolean,
): readonly TextEdit[] {
  const opening = page.text.charAt(scalar.span.start);
  if ("|>".includes(opening)) return edits;
  if (opening === '"') return edits.map((edit) => ({ ...edit, text: JSON.stringify(edit.text).slice(1, -1) }));
  const flat = edits.map((edit) => ({ ...edit, text: edit.text.replace(/\s*\n\s*/g, " ") }));
  if (opening === "'") return flat.map((edit) => ({ ...edit, text: edit.text.replaceAll("'", "''") }));
  const value = applied(textIn(page, scalar.span), shifted(flat, -scalar.span.start)).replace(/\s*\n\s*/g, " ");
  const written = inFlow ? flowText(value, false) : blockScalar(value);
  return written === value ? flat : [replacement(scalar.span, written)];
}

/** Edits to SQL, escaped as the YAML value that holds it needs. Outside YAML they stay as they are. */
export function withinScalar(page: ParsedDesignFile, edits: readonly TextEdit[]): readonly TextEdit[] {
  const trail = edits[0] ? page.trailTo(edits[0]) : [];
  const scalar = trail.at(-1)?.node;
  if (scalar?.kind !== "scalar") return edits;
  const inFlow = trail.some(({ node }) => isFlow(page, node));
  const inside = edits.filter((edit) => holds(scalar.span, edit));
  return [...fitted(page, scalar, inside, inFlow), ...edits.filter((edit) => !inside.includes(edit))];
}
