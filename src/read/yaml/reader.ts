import type { Unread } from "../../model/design.js";
import type { Problem, Span } from "../../model/source.js";
import type { Select } from "../../model/sql.js";
import { attempt, parseStatement, SqlError } from "../../sql/parse/index.js";
import type { SchemaFailure } from "../../sql/schema/index.js";
import { failuresAs } from "../ddl.js";
import { parseDuration } from "../duration.js";
import { child, type Node, type Scalar, scalarOf } from "./node.js";
import type { PlacedText } from "./placed-text.js";

/** What goes wrong while one document is read. */
export class YamlReader {
  readonly problems: Problem[] = [];
  readonly unread: Unread[] = [];

  constructor(readonly written: (span: Span) => PlacedText) {}

  fail(span: Span, message: string, mend: string): undefined {
    this.problems.push({ span, message, mend });
    return undefined;
  }

  addFailures(failures: readonly SchemaFailure[], about: Unread["about"]): void {
    const { problems = [], unread = [] } = failuresAs("declared", failures, about);
    for (const problem of problems) this.problems.push(problem);
    for (const each of unread) this.unread.push(each);
  }

  /** Undefined when the SQL has a mistake, or is not simulated. */
  sql<T>(scalar: Scalar, about: Unread["about"], parse: (text: string) => T): T | undefined {
    const result = attempt(() => parse(scalar.text));
    if (!(result instanceof SqlError)) return result;
    const { kind, message, mend, offset } = result;
    this.addFailures([{ kind, message, mend, span: scalar.spanAt(offset, scalar.text.length) }], about);
    return undefined;
  }

  query(node: Node | undefined): Select | undefined {
    const scalar = scalarOf(node);
    const statement = scalar && this.sql(scalar, "operation", parseStatement);
    if (!scalar || !statement) return undefined;
    return statement.kind === "select" ? statement : this.fail(scalar.span, "this must be a query", "Write a SELECT.");
  }

  duration(parent: Node, key: string): number | undefined {
    const scalar = scalarOf(child(parent, key));
    if (!scalar) return undefined;
    const { span, text } = scalar;
    if (/^\s*[\d.]+\s*$/.test(text)) {
      return this.fail(
        span,
        `\`${key}: ${text}\` has no unit`,
        `Write \`${text}s\` for seconds; or use ms, m, h, d or w.`,
      );
    }
    return (
      parseDuration(text) ?? this.fail(span, `\`${text}\` is not a duration`, "Write one such as 30s, 5m, 2h or 7d.")
    );
  }
}
