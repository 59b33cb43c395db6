import type { Dialect } from "../../src/model/sql.js";
import { applyScripts, type Ddl } from "../../src/sql/schema/index.js";
import type { SpanAt } from "../../src/sql/schema/parts.js";
import { parseScript, type Script } from "../../src/sql/schema/script.js";

/** One text by itself. Never throws: what cannot be read is a failure. */
export function parseDdl(text: string, spanAt: SpanAt, stated?: Dialect): Ddl & Omit<Script, "commands"> {
  const script = parseScript(text, spanAt);
  const dialect = stated ?? script.dialect;
  return { ...(applyScripts([script], dialect ?? "postgres")[0] as Ddl), dialect, others: script.others };
}
