import { readDesign } from "../../../src/read/index.js";

export const read = (text) => readDesign(text, "design.md");

export const fence = (tag, body) => `\`\`\`${tag}\n${body}\n\`\`\`\n`;

export const lifecyclesOf = (design) => design.entities.flatMap((entity) => entity.lifecycles);

export const edgesOf = ({ transitions }) => [...new Set(transitions.map(({ from, to }) => `${from}>${to}`))].join(" ");

/** The transitions of each lifecycle in a document. */
export const edges = async (text) => lifecyclesOf(await read(text)).map(edgesOf);

export const relationsOf = (design) =>
  design.entities.flatMap(({ name, references }) =>
    references
      .filter((reference) => !reference.inferred)
      .map(({ columns, parent, onDelete }) => `${[name, ...columns].join(".")} -> ${parent}, ${onDelete}`),
  );

export const tablesOf = (design) =>
  design.entities
    .filter((entity) => !entity.inferred)
    .map(({ name, columns }) => `${name}(${columns.map((column) => column.name).join(", ")})`);

export const keysOf = (entity) => entity.keys.map(({ kind, columns }) => `${kind} ${columns}`);

export const unreadLines = (design) => design.unread.map(({ span }) => span.line);

export const written = (text, { span }) => text.slice(span.start, span.end);
