import { join } from "node:path";
import { investigate } from "../../src/investigate/investigate.js";
import { loadEvidence } from "../../src/read/evidence/index.js";
import { folderWith } from "../logic-audit.js";

export const NOW = Date.UTC(2026, 5, 1);

/** A time on one morning, by its seconds past ten o'clock. */
export const at = (seconds) => new Date(Date.UTC(2026, 2, 1, 10) + seconds * 1000).toISOString();

export function evidenceOf(content, files = {}) {
  const text = typeof content === "string" ? content : JSON.stringify(content, null, 1);
  return loadEvidence(join(folderWith({ "evidence.yaml": text, ...files }), "evidence.yaml"));
}

export async function reportOn(content, files = {}) {
  return investigate(await evidenceOf(content, files), NOW);
}

/** Each finding as its rule, with its confidence unless that is confirmed. */
export function rulesIn({ findings }) {
  return findings.map(({ rule, confidence }) => (confidence === "confirmed" ? rule : `${rule} ${confidence}`)).sort();
}

/** Each error as `line: message`. */
export async function errorsOf(content, files = {}) {
  const error = await evidenceOf(content, files).then(
    () => ({ problems: [] }),
    (thrown) => thrown,
  );
  if (!error.problems) throw error;
  return error.problems.map(({ span, message }) => `${span.line}: ${message}`);
}
