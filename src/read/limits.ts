/** What one design may hold. Past these, reading stops with an error instead of running out of time or memory. */
export const LIMITS = {
  fileBytes: 8 * 1024 * 1024,
  includedFiles: 200,
  /** Levels of YAML mappings and lists. */
  nesting: 100,
  /** YAML values in one file, with aliases expanded. */
  values: 500_000,
  /** Errors that one run lists. */
  problems: 100,
} as const;
