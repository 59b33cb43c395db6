import { describe, expect, it } from "vitest";
import { sampledEach } from "../tiers.js";
import {
  afterChoosing,
  afterFixing,
  exhibitOf,
  findingsOf,
  idsOf,
  questionOf,
  reportOn,
  reportOnFixture,
} from "./auditing.js";

const PRODUCTS = { products: { fields: { id: "int primary key", price: "int not null" } } };

describe("an order that can be completed, cancelled or overridden", () => {
  const end = (state, ...more) =>
    [
      "BEGIN",
      `UPDATE orders SET status = '${state}' WHERE id = :id AND status = 'open'`,
      "require rows = 1",
      ...more,
      "COMMIT",
    ].join("\n");
  const RELEASE = "DELETE FROM holds WHERE held_for = :id";
  const design = {
    entities: {
      orders: {
        fields: { id: "int primary key", status: "text not null" },
        lifecycle: {
          initial: "open",
          terminal: ["completed", "cancelled"],
          transitions: ["open -> completed", "open -> cancelled"],
        },
      },
      holds: { fields: { held_for: "int primary key" } },
      sales: { fields: { made_by: "int primary key" } },
    },
    operations: {
      complete: end("completed", RELEASE, "INSERT INTO sales (made_by) VALUES (:id)"),
      cancel: end("cancelled", RELEASE),
      override: end("completed"),
    },
  };
  const TITLE = "Paths that end a row of orders";

  it("has each gap marked and asked about", async () => {
    const report = await reportOn(design);
    expect(exhibitOf(report, TITLE)).toMatchObject({
      columns: ["Coupled state", "complete", "cancel", "override"],
      rows: [
        ["holds", "yes", "yes", "missing"],
        ["sales", "yes", "missing", "missing"],
      ],
    });
    expect(report.questions.filter(({ id }) => id.startsWith("parallel-path"))).toMatchObject([
      {
        text: "May cancel end a row of orders without writing sales? That is unlike complete, so a step may be missing.",
        recommended: "A",
      },
      {
        text: "May override end a row of orders without writing holds or writing sales? That is unlike complete and cancel, so a step may be missing.",
        recommended: "B",
      },
    ]);
  });

  it("gets the missing steps from its siblings", async () => {
    const report = await afterChoosing(design, "parallel-path:orders:end:override", "B");
    expect(exhibitOf(report, TITLE).rows.map((row) => row[3])).toEqual(["yes", "yes"]);
  });
});

it("maps where state lives", async () => {
  const resources = { hits: { in: "memory", ephemeral: true }, prices: { in: "cache" }, photos: { in: "storage" } };
  const report = await reportOn({
    entities: PRODUCTS,
    resources,
    externals: { "mail.send": { effect: "notification" } },
  });
  expect(exhibitOf(report, "Where state lives").rows).toEqual([
    ["memory", "hits (ephemeral)", "lost"],
    ["database", "products", "kept"],
    ["cache", "prices", "kept"],
    ["storage", "photos", "kept"],
    ["external", "mail.send", "kept"],
  ]);
});

it("asks whether a cache mirrors the query that fills it", async () => {
  const design = {
    entities: PRODUCTS,
    resources: { prices: { in: "cache", ttl: "5m" } },
    operations: {
      look: "SELECT id, price FROM products WHERE id = :id\nset prices[:id] = price",
      reprice: "UPDATE products SET price = :price WHERE id = :id",
    },
  };
  expect(questionOf(await reportOn(design), "mirrors:prices").text).toBe(
    "Is prices meant to mirror `SELECT price FROM products WHERE id = :key`? A yes would find that reprice can leave it stale for up to 5 minutes.",
  );
  expect(exhibitOf(await afterChoosing(design, "mirrors:prices", "A"), "How changes propagate").rows).toEqual([
    ["products", "look; expiry after 5 minutes", "prices"],
  ]);
});

it("asks who fills a table when memory does not hold its data", async () => {
  const design = { entities: PRODUCTS, operations: { look: "SELECT price FROM products WHERE id = :id" } };
  expect((await reportOn(design)).questions.map(({ id }) => id)).toEqual(["who-fills"]);
  expect((await afterChoosing(design, "who-fills", "A")).questions).toEqual([]);
});

it("finds a mirror whose queue has no consumer", async () => {
  const design = {
    entities: PRODUCTS,
    resources: { prices: { in: "cache", cap: 10, mirrors: "SELECT price FROM products WHERE id = :key" } },
    operations: { reprice: "UPDATE products SET price = :price WHERE id = :id\npublish repriced(id = :id)" },
  };
  const [finding] = findingsOf(await reportOn(design), "unwired-sync");
  expect(finding.id).toBe("unwired-sync:prices:repriced");
  expect(finding.fixes[0].code).toContain("remove prices[:id]");
});

it("relays an outbox to the queue that waits for it", async () => {
  const [finding] = findingsOf(await reportOnFixture("ghost-state/outbox-without-relay.flawed.yaml"), "unwired-sync");
  expect(finding.fixes).toMatchObject([{ title: "Add a relay from outbox to user_registered", verified: true }]);
});

describe("writers", () => {
  const write = (service) => ({ service, steps: "UPDATE products SET price = :price WHERE id = :id" });
  const design = (owner) => ({
    entities: { products: { ...PRODUCTS.products, owner } },
    operations: { a: write("catalog"), b: write("promo"), c: write("promo") },
  });

  it("give one finding for each stranger, or one where nobody owns", async () => {
    expect(idsOf(await reportOn(design("Catalog")), "multiple-writers")).toEqual(["multiple-writers:products:promo"]);
    expect(idsOf(await reportOn(design()), "multiple-writers")).toEqual(["multiple-writers:products"]);
  });

  it("are listed by service", async () => {
    const { rows } = exhibitOf(await reportOn(design("catalog")), "Owners and writers");
    expect(rows).toEqual([["products", "catalog", "catalog: a; promo: b and c"]]);
  });
});

it("lists long-lived structures, and no locks or values of one request", async () => {
  const design = {
    resources: {
      seen: { in: "memory", ephemeral: true, cap: 50 },
      scratch: { in: "memory", lifetime: "request" },
      mutex: { in: "cache", ttl: "5s" },
    },
    operations: { see: "lock mutex[:id]\nset seen[:id] = 1\nset scratch[:id] = 1", forget: "remove seen[:id]" },
  };
  expect(exhibitOf(await reportOn(design), "Long-lived structures").rows).toEqual([
    ["seen", "process", "cap of 50", "eviction and forget", "none"],
  ]);
  expect(await afterFixing(design, "unobservable-state")).toContain("metric: seen_size");
});

sampledEach(
  it,
  [
    ["consistency/transactional-outbox", "outbox, relayed by relay the outbox"],
    ["consistency/transactional-outbox", "inbox in inbox"],
    ["consistency/payment-with-idempotency-key", "idempotency key on payments.charge"],
    ["consistency/version-guarded-consumer", "version guard on contacts.version"],
    ["consistency/claim-call-finish-with-sweeper", "lease with a sweeper (sweep hanging payouts)"],
    ["consistency/ordered-queue-read-model", "mirror fed by the queue product_changed"],
    ["ghost-state/saga-with-compensation", "saga, compensated by hotel.cancel and payments.refund"],
    ["ghost-state/cache-aside-with-ttl", "cache with a ttl of 5 minutes"],
    ["ghost-state/periodic-flush-with-swap", "periodic flush by flush page views"],
  ],
  ([name]) => !/saga/.test(name),
)("shows the safeguard of %s: %s", async (name, technique) => {
  const { safeguards } = await reportOnFixture(`${name}.sound.yaml`);
  expect(safeguards.map((safeguard) => safeguard.technique)).toContain(technique);
});

it.each(["half-fix-fresh-idempotency-key", "half-fix-inbox-outside-transaction"])(
  "gives %s no credit",
  async (name) => {
    const { safeguards } = await reportOnFixture(`consistency/${name}.flawed.yaml`);
    expect(safeguards.filter(({ technique }) => /idempotency|inbox/.test(technique))).toEqual([]);
  },
);
