/** What a name says of holding a state. Whether a column does is its role, which its lifecycle or its use decides. */

/** The field of a lifecycle that names none, in an entity that has no likelier one. */
export const DEFAULT_STATUS_FIELD = "status";

/** Where a lifecycle that names no field is looked for, in this order. */
export const USUAL_STATUS_FIELDS: readonly string[] = [DEFAULT_STATUS_FIELD, "state"];

/** `payment_status`, `orderState`: enough to be a lifecycle's field, or to read "a | b" beside it as its values. */
export function endsInStatus(name: string): boolean {
  return /stat(?:us|e)$/i.test(name);
}

/** `status`, `review_phase`: enough to hold a column with listed values to the rules on states. */
export function isStatusName(name: string): boolean {
  return /(?:^|_)(?:status|state|phase|stage)$/i.test(name);
}

/** The weakest sign: enough to take the values of a column or an enum for states where a drawing shows them. */
export function mayHoldStates(name: string): boolean {
  return /stat(?:e|us)|phase|stage|estado/i.test(name);
}
