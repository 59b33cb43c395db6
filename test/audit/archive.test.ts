import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { Archive } from "../../src/explore/archive.js";
import * as searching from "../../src/explore/search/search.js";
import { designOf } from "../checks/auditing.js";
import { SCHEMA, transaction } from "../explore/random-transactions.js";

test("an audit that starts from an earlier version's results gives the report that it would without them", async () => {
  const searches = vi.spyOn(searching, "search");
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
  expect(seen.warm).toBeLessThan(seen.cold * 0.8);
  expect(seen.findings).toBeGreaterThan(0);
});

test("a lifetime that another operation gives an entry is not hidden by an earlier result", async () => {
  const version = (more) => ({
    schema: "CREATE TABLE seats (id int PRIMARY KEY, sold int NOT NULL);",
    resources: { holds: { in: "cache" } },
    operations: {
      sell: `set holds[:id] = 1 if absent
require rows = 1
SELECT sold FROM seats WHERE id = :id
UPDATE seats SET sold = :sold + 1 WHERE id = :id
remove holds[:id]`,
      ...more,
    },
  });
  const archive = new Archive();
  const before = audit(await designOf(version({})), { archive });
  const design = await designOf(version({ limit: "expire holds[:id] after 30s" }));
  const after = audit(design, { archive });
  expect(after).toEqual(audit(design));
  expect([before, after].map(({ findings }) => findings.some(({ id }) => id.endsWith("on-expiry")))).toEqual([
    false,
    true,
  ]);
});
