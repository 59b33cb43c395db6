import { expect, it } from "vitest";
import { afterFixing, findingsOf, reportOn } from "./auditing.js";

const consumer = (column, guard, rest = {}) => ({
  entities: { prices: { fields: { id: "int primary key", cents: "int not null", [column]: "int not null" }, ...rest } },
  queues: { price_changed: { delivery: "at-least-once" } },
  operations: {
    "store the price": {
      trigger: { queue: "price_changed" },
      steps: `UPDATE prices SET cents = :cents, ${column} = :mark WHERE id = :id${guard ? ` AND ${column} < :mark` : ""}`,
    },
  },
});

const techniquesOf = async (design) => (await reportOn(design)).safeguards.map(({ technique }) => technique);

it.each(["version", "row_version", "version_no", "rev", "revision", "seq", "last_sequence_number"])(
  "a guard on %s is credited as a version guard",
  async (name) => {
    expect(await techniquesOf(consumer(name, true))).toContain(`version guard on prices.${name}`);
  },
);

it.each(["conversion", "diversions", "sequel", "revenue"])("%s is no version", async (name) => {
  const report = await reportOn(consumer(name, true));
  expect(report.safeguards.filter(({ technique }) => technique.startsWith("version guard"))).toEqual([]);
  expect(findingsOf(report, "version-regression")).toEqual([]);
});

it("takes any column for a version that the design declares monotonic", async () => {
  expect(await techniquesOf(consumer("epoch", true, { monotonic: ["epoch"] }))).toContain(
    "version guard on prices.epoch",
  );
});

// An equal version is stored when the consumer runs alone, and a fix must leave that as it is.
it("guards the declared column against an older message", async () => {
  const design = consumer("epoch", false, { monotonic: ["epoch"] });
  expect(await afterFixing(design, "version-regression")).toContain("AND epoch <= :mark");
});
