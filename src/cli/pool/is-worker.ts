/** Set in the environment of a thread that audits for another. */
export const IS_WORKER = "LOGIC_AUDIT_HELPER";
