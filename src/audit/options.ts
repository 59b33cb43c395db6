export interface AuditOptions {
  /** How many requests race at once. Default 2. */
  readonly requests?: number;
  /** The most states that one experiment may visit. */
  readonly maxStates?: number;
  /** Seconds for the whole audit. What is cut short is reported as incomplete. */
  readonly timeout?: number;
  /** Called now and then during a long search. */
  readonly onProgress?: (progress: { readonly doing: string; readonly states: number }) => void;
}
