import type { Transition } from "../../../model/entity.js";
import type { Range, TextEdit } from "../../../read/source.js";
import type { Versions } from "../../changes.js";

/** A lifecycle in a notation of the author's own. Each method gives no edits where the notation cannot say it. */
export interface Drawing {
  transitions(moves: readonly Versions<Transition>[]): TextEdit[];
  mark(list: "initial" | "terminal", state: string, isSet: boolean): TextEdit[];
  /** Whether the range is a line that only declares a state. */
  mentions(range: Range): boolean;
}
