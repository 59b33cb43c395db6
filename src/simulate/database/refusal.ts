import type { DatabaseState, Refusal } from "./types.js";

/** Thrown to end a statement. It is no Error, because a stack trace costs more than the statement does. */
export class Refused {
  constructor(readonly refusal: Refusal) {}
}

export function refuse(reason: Refusal["reason"], detail: string): never {
  throw new Refused({ reason, detail });
}

/** The refusal that was thrown. Anything else is thrown on. */
export function refusalIn(thrown: unknown): Refusal {
  if (thrown instanceof Refused) return thrown.refusal;
  throw thrown;
}

export function isRefusal(loaded: DatabaseState | Refusal): loaded is Refusal {
  return "reason" in loaded;
}
