import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** One temporary folder for the whole run. */
export default function setup(project) {
  // Node reads these at every start, which can take longer than a command's own work. No test leaves this machine.
  delete process.env.NODE_EXTRA_CA_CERTS;
  const scratch = mkdtempSync(join(tmpdir(), "logic-audit-test-"));
  // Under root, PostgreSQL runs as another user, who has to reach its folder.
  chmodSync(scratch, 0o711);
  project.provide("scratch", scratch);
  return () => rmSync(scratch, { recursive: true, force: true });
}
