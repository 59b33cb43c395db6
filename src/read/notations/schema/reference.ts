import type { DeletePolicy, Reference } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";

const POLICIES: readonly (readonly [DeletePolicy, string])[] = [
  ["cascade", "cascade|级联删除"],
  ["restrict", "restrict|protect"],
  ["set null", "set[ _]?null|null(?=OnDelete)"],
  ["set default", "set[ _]?default"],
  ["no action", "no[ _]?action"],
];
const POLICY = POLICIES.map(([, words]) => `(${words})`).join("|");
/** "ON DELETE CASCADE", `cascadeOnDelete()`, or the bare word where it is not said of an update. */
const ON_DELETE = new RegExp(
  String.raw`(?<!update\W{1,3}|[a-z])(?:${POLICY})(?:s?(?![a-z_])(?! (?:on )?update)|OnDelete)`,
  "i",
);

export function deletePolicyOf(text: string): DeletePolicy {
  const found = ON_DELETE.exec(text);
  return POLICIES.find((_, at) => found?.[at + 1])?.[0] ?? "unstated";
}

/** A reference to the parent's key. A drawing or a sentence may name no column. */
export function referenceTo(parent: string, span: Span, onDelete: DeletePolicy, column?: string): Reference {
  return { span, columns: column ? [column] : [], parent, parentColumns: [], onDelete, enforced: true };
}
