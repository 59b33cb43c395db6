import { printable } from "../printable.js";

/** HTML that is safe as it stands. A plain string is always text. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return "";
  if (content instanceof Markup) return content.source;
  if (typeof content === "object") return content.map(sourceOf).join("");
  const text = String(content).split(/\r?\n/).map(printable).join("\n");
  return text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** A template whose values are escaped, for text and for quoted attributes alike. */
export function html(parts: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(values[index])).join(""));
}

export function list(items: readonly string[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** A table that scrolls sideways in a narrow window. The first cell of a row is its header. */
export function table(columns: readonly string[], rows: readonly (readonly Content[])[], kind = ""): Markup {
  const head = columns.map((column) => html`<th scope="col">${column}</th>`);
  const body = rows.map(
    ([first, ...rest]) => html`<tr><th scope="row">${first}</th>${rest.map((cell) => html`<td>${cell}</td>`)}</tr>\n`,
  );
  return html`<div class="scroll"><table class="${kind}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

export function badge(word: string): Markup {
  return html`<span class="badge" data-word="${word}">${word}</span>`;
}

/** A body that opens on a click. Nothing where there is no body. */
export function fold(summary: Content, body: Content, isOpen = false): Content {
  return body && html`<details ${isOpen && "open"}><summary>${summary}</summary>${body}</details>`;
}

/** A heading and its body. Nothing where there is no body. */
export function section(heading: Content, body: Content): Content {
  return body && html`<section><h3>${heading}</h3>\n${body}</section>\n`;
}
