import type { Fence } from "../markdown/document.js";

/** Tags that say nothing of what a fence holds. */
const PLAIN_TAGS = new Set(["", "text", "txt", "plain", "plaintext", "ascii", "none", "diagram"]);

export function isPlain(fence: Fence): boolean {
  return PLAIN_TAGS.has(fence.language);
}

export function isTaggedSql({ language }: Fence): boolean {
  return /^(?:\w*sql\w*|postgres|pg|ddl|mariadb)$/.test(language);
}
