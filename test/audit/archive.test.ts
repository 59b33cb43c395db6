import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { Archive } from "../../src/explore/reuse/race-archive.js";
import * as searching from "../../src/explore/search/search.js";
import * as witnesses from "../../src/explore/start/find-witnesses.js";
import * as pairing from "../../src/explore/start/pairs/pair-starts.js";
import { readDesign } from "../../src/read/index.js";
import { designOf } from "../checks/auditing.js";
import { SCHEMA, transaction } from "../explore/random-transactions.js";
import { spyOnExport } from "../spying.js";
import { longTest, sampledEach, testRuns } from "../tiers.js";

longTest(
  "an audit that starts from an earlier version's results gives the report that it would without them",
  async () => {
    const searches = spyOnExport(searching, "search");
    const counted = (work) => {
      searches.mockClear();
      return [work(), searches.mock.calls.length];
    };
    const seen = { cold: 0, warm: 0, findings: 0 };
    const steps = fc.array(transaction(2), { minLength: 4, maxLength: 4 });
    const property = fc.asyncProperty(steps, async ([first, second, ...versions]) => {
      // The edited operation comes first, so that all else moves in the file.
      const [before, after] = await Promise.all(
        versions.map((edited) => designOf({ operations: { edited, first, second }, schema: SCHEMA })),
      );
      const [earlier, archive] = [new Archive(), new Archive()];
      audit(before, { archive: earlier });
      archive.include(JSON.parse(JSON.stringify(earlier.takeNews())));
      const [[cold, coldSearches], [warm, warmSearches]] = [{}, { archive }].map((each) =>
        counted(() => audit(after, each)),
      );
      expect(warm).toEqual(cold);
      seen.cold += coldSearches;
      seen.warm += warmSearches;
      seen.findings += cold.findings.filter(({ race }) => race).length;
    });
    await fc.assert(property, { seed: 31, numRuns: 6, endOnFailure: true, unbiased: true });
    expect(seen.warm).toBeLessThan(seen.cold * 0.9);
    expect(seen.findings).toBeGreaterThan(0);
  },
);

testRuns(
  "an audit that keeps starts and verdicts gives the report of a first one",
  { quick: 2, all: 12 },
  async (runs) => {
    const meetings = spyOnExport(pairing, "meetingsOf");
    const seen = { cold: 0, warm: 0 };
    const steps = fc.array(transaction(2), { minLength: 4, maxLength: 4 });
    const property = fc.asyncProperty(steps, async ([first, second, ...versions]) => {
      const archive = new Archive();
      archive.keepMore();
      // The last is the first again, of which everything is known.
      for (const edited of [...versions, versions[0]]) {
        const design = await designOf({ operations: { edited, first, second }, schema: SCHEMA });
        const [cold, warm] = Object.entries({ cold: {}, warm: { archive } }).map(([name, options]) => {
          meetings.mockClear();
          const report = audit(design, options);
          seen[name] += meetings.mock.calls.length;
          return report;
        });
        expect(warm).toEqual(cold);
      }
    });
    await fc.assert(property, { seed: 32, ...runs, endOnFailure: true, unbiased: true });
    expect(seen.warm).toBeLessThan(seen.cold * 0.75);
  },
);

const EXAMPLES = readdirSync("examples").filter((name) => /^[a-z-]+\.(md|yaml)$/.test(name) && name !== "README.md");

sampledEach(
  test,
  EXAMPLES.map((name) => [name]),
  ([name]) => name === "wallet.yaml",
)(
  "where only the lines of %s have moved, its start data is kept and the report is that of a first audit",
  async (name) => {
    const derive = spyOnExport(witnesses, "derive");
    const archive = new Archive();
    archive.keepMore();
    const text = readFileSync(join("examples", name), "utf8");
    const [before, after] = await Promise.all([text, `\n\n${text}`].map((each) => readDesign(each, name)));
    audit(before, { archive });
    derive.mockClear();
    const warm = audit(after, { archive });
    const derived = derive.mock.calls.filter(([{ design }]) => design === after).length;
    expect([warm, derived]).toEqual([audit(after), 0]);
  },
);

test("a start that follows a crash names the line where that step now stands", async () => {
  const text = `
entities:
  parcels:
    fields: {id: serial primary key, status: text not null, scans: int not null default 0}
operations:
  ship: |
    INSERT INTO parcels (status) VALUES ('packing') RETURNING id
    UPDATE parcels SET status = 'sent' WHERE id = :id AND status = 'packing'
  scan: |
    SELECT scans FROM parcels WHERE id = :id AND status = 'packing'
    require rows = 1
    UPDATE parcels SET scans = :scans + 1 WHERE id = :id`;
  const archive = new Archive();
  archive.keepMore();
  const lines = [];
  for (const each of [text, `\n\n${text}`]) {
    const report = audit(await readDesign(each, "parcels.yaml"), { archive });
    lines.push(JSON.stringify(report.findings).match(/has crashed before line (\d+)/)?.[1]);
  }
  expect(lines).toEqual(["8", "10"]);
});

test("a kept verdict does not hold once another operation stands in the way of the fix", async () => {
  const take =
    "SELECT sold FROM seats WHERE id = :id\nrequire sold < 2\nUPDATE seats SET sold = sold + 1 WHERE id = :id";
  const archive = new Archive();
  archive.keepMore();
  for (const other of ["UPDATE seats SET sold = 0 WHERE id = :id", take.replace("sold + 1", ":sold + 1")]) {
    const design = await designOf({ schema: SELLING.schema, operations: { take, other } });
    expect(audit(design, { archive })).toEqual(audit(design));
  }
});

const SELLING = {
  schema: "CREATE TABLE seats (id int PRIMARY KEY, sold int NOT NULL);",
  resources: { gate: { in: "cache" } },
  operations: {
    sell: "lock gate[:id]\nSELECT sold FROM seats WHERE id = :id\nUPDATE seats SET sold = :sold + 1 WHERE id = :id",
  },
};

test.each([
  ["a lock runs out", { resources: { gate: { in: "cache", ttl: "30s" } } }],
  ["a lock is each instance's own", { resources: { gate: { in: "memory" } } }],
])("an earlier result hides no race when the steps stay and %s", async (_what, change) => {
  const archive = new Archive();
  const hasRace = ({ findings }) => findings.some(({ rule }) => rule === "lost-update");
  expect(hasRace(audit(await designOf(SELLING), { archive }))).toBe(false);
  expect(hasRace(audit(await designOf({ ...SELLING, ...change }), { archive }))).toBe(true);
});
