/** The signals that ask the process to end, and that it can catch to finish or clean up first. */
export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
