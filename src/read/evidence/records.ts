import type { Design } from "../../model/design.js";
import type { Column } from "../../model/entity.js";
import type { RecordSet } from "../../model/evidence/observations.js";
import type { Row, Value } from "../../model/sql.js";
import { NameIndex, spellingKey } from "../names.js";
import { didYouMean } from "../suggest.js";
import { itemsOf, type Node, pairsOf } from "../yaml/node.js";
import { tableNamed } from "./names.js";
import type { EvidenceRemarks } from "./remarks.js";
import { parseInstant } from "./time.js";
import { scalarValue, seenOf } from "./values.js";

function cellOf(node: Node, column: Column | undefined, remarks: EvidenceRemarks): Value {
  if (node.kind !== "scalar") return JSON.stringify(seenOf(node));
  if (node.value === null || column?.kind !== "time" || /^time\b/i.test(column.type)) return scalarValue(node);
  const text = node.text.trim();
  const time = parseInstant(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00Z` : text);
  if (!time)
    remarks.error(
      node.span,
      `\`${text}\` in \`${column.name}\` is ambiguous, or no time`,
      "Write it as 2026-03-01T10:00:05Z.",
    );
  return time?.milliseconds ?? null;
}

function rowOf(node: Node, columns: NameIndex<Column>, remarks: EvidenceRemarks): Row {
  return Object.fromEntries(
    pairsOf(node).map(({ key, value }) => {
      const column = columns.get(key.text);
      return [column?.name ?? key.text, cellOf(value, column, remarks)];
    }),
  );
}

/** Rows are taken as they were seen: they may lack columns, have more than the design, and break constraints. */
export function readRecords(node: Node | undefined, design: Design | undefined, remarks: EvidenceRemarks): RecordSet[] {
  const seen = new Set<string>();
  return pairsOf(node).map(({ key: { text, span }, value }) => {
    const table = design && tableNamed(design, text);
    const name = table?.name ?? text;
    if (design && !table) {
      const hint =
        didYouMean(
          text,
          design.entities.map((entity) => entity.name),
        ) ?? "";
      remarks.leaveOut(span, `The design has no table \`${text}\`, so its records are not judged. ${hint}`.trim());
    }
    if (seen.has(name)) remarks.error(span, `the records of \`${name}\` are given twice`, "Join the two lists.");
    seen.add(name);
    if (value.kind !== "list") {
      remarks.error(
        span,
        `\`${text}\` has no list of rows`,
        "Write `[]` if it has none; leave it out if they are unknown.",
      );
    }
    const columns = NameIndex.of(table?.columns ?? [], spellingKey);
    return { name, span, rows: itemsOf(value).map((row) => rowOf(row, columns, remarks)) };
  });
}
