import type { Edit } from "../../model/edit.js";
import type { Answers } from "../../model/unstated.js";

export type Decision = (
  | { readonly kind: "edit"; readonly edit: Edit }
  | { readonly kind: "answer"; readonly question: string; readonly key: string; readonly label?: string }
  | { readonly kind: "accept"; readonly finding: string; readonly reason: string }
  | { readonly kind: "settle"; readonly answers: Answers }
  /** The ids of a reading's parts. */
  | { readonly kind: "confirm"; readonly parts: readonly string[] }
) & {
  /** What a document in prose is told, and near which line, when the change itself goes into its reading. */
  readonly note?: { readonly sentence: string; readonly file: string; readonly line: number };
};
