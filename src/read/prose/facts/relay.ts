import type { Operation } from "../../../model/design.js";
import { allSteps, statementOf } from "../../../model/steps.js";
import { literal } from "../../../sql/build.js";
import { tablesRead } from "../../../sql/scope.js";
import type { Part } from "../../draft.js";
import { inferredTable } from "../schema.js";
import { selectFrom } from "../statements.js";
import type { Sentence } from "./sentences.js";

const OUTBOX = /outbox/i;
const RELAY = /\b(?:relay\w*|poll\w*|dispatcher|publisher|workers?|debezium|cdc|change data capture)\b/i;

/** A relay that a sentence mentions and no flow spells out. It is not missing, and it is not examined either. */
export function mentionedRelay(
  sentences: readonly Sentence[],
  operations: readonly Part<Operation>[],
): Part<Operation>[] {
  const statements = operations.flatMap(({ steps = [] }) => allSteps(steps)).flatMap((step) => statementOf(step) ?? []);
  const filled = statements.find((each) => each.kind === "insert" && OUTBOX.test(each.table));
  const sentence = sentences.find(({ text }) => OUTBOX.test(text) && RELAY.test(text) && !/\bno\b/i.test(text));
  if (filled?.kind !== "insert" || !sentence || statements.flatMap(tablesRead).some((name) => OUTBOX.test(name)))
    return [];
  const at = { span: sentence.passage.span, prose: sentence.text };
  const statement = selectFrom(
    inferredTable(filled.table, at.span, true),
    [{ kind: "value", expr: literal(1) }],
    undefined,
  );
  const steps = [
    { kind: "sql", statement, ...at },
    { kind: "unread", text: sentence.text, reason: "the steps of the outbox's relay are not given", ...at },
  ] as const;
  return [{ name: `${filled.table} relay`, span: at.span, confidence: "suspected", trigger: { kind: "poll" }, steps }];
}
