/** What dumps and migration tools write around SQL. It is blanked, so that every offset stays. */

function blanked(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

/** The half of a migration that undoes it, as goose, dbmate, sql-migrate, tern, MyBatis and Play mark it. */
const DOWN =
  /^[ \t]*(?:--+|#)[ \t-]*(?:\+(?:goose|migrate) down|migrate:down|create above \/ drop below|\/\/ ?@undo|!downs)\b/im;
const UP = /^[ \t]*--+[ \t]*(?:\+(?:goose|migrate) up|migrate:up)\b/im;

function withoutUndoing(text: string): string {
  return text
    .split(new RegExp(`(?=${UP.source})`, "im"))
    .map((part) => {
      const at = part.search(DOWN);
      return at < 0 ? part : part.slice(0, at) + blanked(part.slice(at));
    })
    .join("");
}

/** The rows of `COPY ... FROM stdin`, up to the line that ends them. */
function withoutCopiedRows(text: string): string {
  let isCopying = false;
  return text.replace(/^.*$/gm, (line) => {
    const isRow = isCopying;
    isCopying = isRow ? !line.startsWith("\\.") : /^COPY .* FROM stdin;/.test(line);
    return isRow || /^\\[a-z]|^INSERT INTO `.*\);$/.test(line) ? blanked(line) : line;
  });
}

/** MySQL runs what stands in a comment that opens with `/*!`. */
function withVersionedText(text: string): string {
  let isOpen = false;
  return text.replace(/\/\*!\d*|\/\*(?:[^*]|\*(?!\/)){0,2000}\*\/|\*\//g, (mark) => {
    if (mark.startsWith("/*") && !mark.startsWith("/*!")) return mark;
    const wasOpen = isOpen;
    isOpen = mark !== "*/";
    return isOpen || wasOpen ? blanked(mark) : mark;
  });
}

/** After `DELIMITER $$`, that mark ends a statement as a semicolon does. */
function withSemicolons(text: string): string {
  let delimiter = ";";
  return text.replace(/^.*$/gm, (line) => {
    const stated = /^\s*delimiter\s+(\S+)\s*$/i.exec(line)?.[1];
    delimiter = stated ?? delimiter;
    if (stated) return blanked(line);
    return delimiter === ";" ? line : line.split(delimiter).join(";".padEnd(delimiter.length));
  });
}

export function plainSql(text: string): string {
  return withSemicolons(withVersionedText(withoutCopiedRows(withoutUndoing(text))));
}
