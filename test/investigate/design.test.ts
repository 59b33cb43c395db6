import { describe, expect, it } from "vitest";
import { reportOn, rulesIn } from "./evidence.js";

const DESIGN = `
schema: |
  CREATE TABLE orders (id int PRIMARY KEY, status text NOT NULL, note text, due timestamptz, total int CHECK (total > 0));
  CREATE TABLE shipments (id int PRIMARY KEY, order_id int NOT NULL REFERENCES orders);
entities:
  orders:
    lifecycle: {initial: new, transitions: [new -> paid, paid -> done]}
`;

function judged(evidence, never?) {
  const invariants = never ? `invariants:\n  rule: {severity: low, never: "${never}"}` : "";
  return reportOn({ design: "design.yaml", ...evidence }, { "design.yaml": DESIGN + invariants });
}

describe("lifecycles", () => {
  const ILLEGAL = ["illegal-transition"];
  it.each([
    ["orders:1", "NEW", "Paid", []],
    ["orders:1", "new", "done", ILLEGAL],
    ["Order:1:status", "done", "new", ILLEGAL],
    ["orders:1", "paid", "lost", ILLEGAL],
    ["orders:1", "paid", "paid", []],
    ["orders:1", 10, 20, []],
    ["orders:1:note", "new", "done", []],
    ["users:1", "new", "done", []],
    ["orders:1", { status: "new", note: "x".repeat(300) }, { status: "done" }, ILLEGAL],
  ])("%s from %j to %j", async (entity, previous_value, new_value, rules) => {
    expect(rulesIn(await judged({ events: [{ event_id: "e", entity, previous_value, new_value }] }))).toEqual(rules);
  });

  it("is sure of the state before only where versions show that nothing came between", async () => {
    const events = (...versions) =>
      ["new", "done"].map((new_value, n) => ({ event_id: n, entity: "orders:1", new_value, new_version: versions[n] }));
    expect(rulesIn(await judged({ events: events(1, 2) }))).toEqual(ILLEGAL);
    expect(rulesIn(await judged({ events: events() }))).toEqual(["illegal-transition suspected"]);
  });

  it("finds a record in a state that does not exist", async () => {
    const { findings } = await judged({
      records: {
        orders: [
          { id: 1, status: "PAID" },
          { id: 2, status: "lost" },
        ],
      },
    });
    expect(findings.map(({ message }) => message)).toEqual([
      expect.stringContaining("lost in 1 record of orders (orders:2)"),
    ]);
  });
});

describe("invariants", () => {
  const UNSHIPPED =
    "SELECT id, note FROM orders o WHERE status = 'done' AND NOT EXISTS (SELECT 1 FROM shipments WHERE order_id = o.id)";
  const done = { id: 1, status: "done" };
  it.each([
    [UNSHIPPED, { orders: [done], shipments: [{ order_id: "1" }, { order_id: 99 }] }, "holds", "consistent"],
    [UNSHIPPED, { Orders: [{ ID: 1, Status: "done", extra: 1 }], shipments: [] }, "violated", "unsafe"],
    [UNSHIPPED, { orders: [done] }, "unverified", "not-verified"],
    [UNSHIPPED, { orders: [{ id: 1 }], shipments: [] }, "unverified", "not-verified"],
    ["SELECT id FROM orders GROUP BY id HAVING count(*) > 1", { orders: [done, done] }, "violated", "unsafe"],
    ["SELECT * FROM orders WHERE total < 0", { orders: [{ total: -1 }] }, "violated", "unsafe"],
    ["SELECT id FROM orders WHERE note IS NULL", { orders: [done] }, "unverified", "not-verified"],
    ["SELECT id FROM orders WHERE note IS NULL", { orders: [done, { id: 2, note: "x" }] }, "violated", "unsafe"],
    ["SELECT id FROM orders WHERE due < now()", { orders: [{ due: "2026-05-31" }] }, "violated", "unsafe"],
    ["SELECT id FROM orders WHERE due < now()", { orders: [{ due: "2026-06-01T00:30:00Z" }] }, "holds", "consistent"],
  ])("%s on %j", async (never, records, status, verdict) => {
    const report = await judged({ records }, never);
    expect(report).toMatchObject({ verdict, invariants: [{ status }] });
    expect(report.findings.map(({ severity }) => severity)).toEqual(status === "holds" ? [] : ["low"]);
  });
});
