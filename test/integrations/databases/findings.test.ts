import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { audit } from "../../../src/audit/audit.js";
import { replay } from "../../../src/integrations/databases/replay/replay.js";
import { replayLines } from "../../../src/integrations/databases/replay/text.js";
import { loadDesign } from "../../../src/read/index.js";
import { PLAIN } from "../../../src/report/text/style.js";
import { describeLive, hostAt } from "../../live-servers.js";

const FOLDERS = [
  "examples",
  "test/fixtures/designs/concurrency",
  "test/fixtures/designs/race-condition",
  "test/fixtures/designs/systems",
  "test/fixtures/designs/engines",
];
const FILES = FOLDERS.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name))).filter(
  (file) => /\.(md|yaml)$/.test(file) && !/mended|README/.test(file),
);
/** The only reason for which a race among these designs may go without a run. */
const NO_SQL = "its requests send no SQL, and no command of Redis";

describeLive(
  "the races in the examples and fixtures",
  (dialect, url) => {
    it("reproduce, and their fixes hold", { timeout: 600_000 }, async () => {
      const source = async () => hostAt(dialect, url);
      let count = 0;
      for (const file of FILES) {
        const design = await loadDesign(file);
        if (design.database !== dialect || design.stores) continue;
        for (const finding of audit(design).findings.filter(({ race }) => race)) {
          const result = await replay(design, finding, source);
          if ("reason" in result.race && result.race.reason === NO_SQL) continue;
          const report = [file, ...replayLines([result], PLAIN)].join("\n");
          expect.soft(result.race, report).toMatchObject({ passed: true });
          if (result.fix) expect.soft(result.fix.trial, report).toMatchObject({ passed: true });
          count++;
        }
      }
      expect(count).toBeGreaterThan(0);
    });
  },
  ["postgres", "mysql", "sqlite", "mongodb"],
);
