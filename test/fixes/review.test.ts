import { expect, test } from "vitest";
import { isObjectionable } from "../../src/fixes/review/candidates.js";
import { designOf } from "../checks/auditing.js";
import { longTest, sampledEach } from "../tiers.js";
import { fixesOf, PAYMENT, verifiedCode } from "./judging.js";

const SHOP = `CREATE TABLE items (id int PRIMARY KEY, stock int NOT NULL);
  CREATE TABLE lines (id int PRIMARY KEY, cart int NOT NULL, item_id int NOT NULL REFERENCES items ON DELETE RESTRICT);`;
const LOOP = "for SELECT item_id FROM lines WHERE cart = :cart:";
const TAKE = "UPDATE items SET stock = stock - 1 WHERE id = :item_id";

test("an order takes all of its lines or none", async () => {
  const fixes = await fixesOf({ schema: SHOP, operations: { order: `${LOOP}\n  ${TAKE}` } });
  expect(verifiedCode(fixes.filter(({ rule }) => rule === "negative-quantity"))).toEqual([
    `BEGIN ${LOOP.replace(/:$/, " ORDER BY item_id:")} ${TAKE} AND stock >= 1 require rows = 1 COMMIT`,
  ]);
});

test.each([
  "UPDATE items SET stock = stock - 1 WHERE id IN (:a, :b)",
  "UPDATE items SET stock = stock - 1 FROM lines l WHERE l.item_id = items.id AND l.cart = :cart",
])("a statement that takes from several rows gets a CHECK, not a condition: %s", async (order) => {
  const fixes = await fixesOf({ schema: SHOP, operations: { order } });
  expect(verifiedCode(fixes)).toEqual(["ALTER TABLE items ADD CHECK (stock >= 0);"]);
});

const WORKER = {
  schema: `CREATE TABLE jobs (id int PRIMARY KEY, status text NOT NULL DEFAULT 'queued', lease_until timestamp);
    CREATE TABLE parts (id int PRIMARY KEY, job_id int NOT NULL REFERENCES jobs ON DELETE RESTRICT);`,
  externals: { "store.upload": { tolerates: ["duplicate"] } },
  operations: {
    work: {
      trigger: { queue: "job_queued" },
      steps: `UPDATE jobs SET status = 'running', lease_until = now() + interval '5 minutes' WHERE id = :job AND status = 'queued'
require rows = 1
for SELECT id FROM parts WHERE job_id = :job:
  call store.upload(:id)
UPDATE jobs SET status = 'done' WHERE id = :job`,
    },
  },
};

longTest("a worker's run is not wrapped in a transaction: its lapsed claim is taken over", async () => {
  const fixes = await fixesOf(WORKER);
  expect(fixes.filter(({ code }) => code.includes("BEGIN"))).toEqual([]);
  expect(verifiedCode(fixes)[0]).toMatch(
    /OR status = 'running' AND lease_until < now\(\).*publish job_queued\(job = :id\)/,
  );
});

test("a mail between two writes follows their transaction, and the report shows both of its ends", async () => {
  const fixes = await fixesOf({
    schema:
      "CREATE TABLE wallets (id int PRIMARY KEY, balance int NOT NULL); CREATE TABLE gifts (id serial PRIMARY KEY, giver int);",
    externals: { "mailer.send": { effect: "notification", tolerates: ["duplicate", "loss"] } },
    operations: {
      give: [
        "UPDATE wallets SET balance = balance + 1 WHERE id = :id",
        "call mailer.send(:id)",
        "INSERT INTO gifts (giver) VALUES (:id)",
      ],
    },
  });
  expect(verifiedCode(fixes)[0]).toMatch(/^BEGIN UPDATE .* INSERT .* COMMIT call mailer.send\(:id\)$/);
});

test("a charge is kept out of transactions where a key will do", async () => {
  const steps = [
    "SELECT paid FROM bills WHERE id = :id",
    "require NOT paid",
    "call cards.charge(:id)",
    "UPDATE bills SET paid = true WHERE id = :id",
  ];
  const fixes = await fixesOf({
    schema: "CREATE TABLE bills (id int PRIMARY KEY, paid boolean NOT NULL);",
    externals: PAYMENT,
    operations: { pay: { client_retries: true, steps } },
  });
  expect(fixes.filter(({ code }) => /BEGIN.* call .*COMMIT/.test(code))).toEqual([]);
});

test("a call is held in a transaction only where nothing else is verified, and the fix says so", async () => {
  const steps = [
    "INSERT INTO purchases (amount) VALUES (1) RETURNING id AS purchase",
    "call rates.quote(:purchase)",
    "UPDATE wallets SET balance = balance + 1 WHERE id = :id",
  ];
  const fixes = await fixesOf({
    schema:
      "CREATE TABLE wallets (id int PRIMARY KEY, balance int NOT NULL); CREATE TABLE purchases (id serial PRIMARY KEY, amount int);",
    externals: { "rates.quote": { effect: "none" } },
    operations: { buy: steps },
  });
  const held = fixes.find(({ verified, code }) => verified && /BEGIN.* call rates.quote.* COMMIT/.test(code));
  expect(held.tradeOff).toContain("keeps its locks and its connection while rates.quote is called");
});

test("a due time is compared, never subtracted", async () => {
  const fixes = await fixesOf({
    resources: { due: { in: "storage" } },
    operations: {
      follow: "set due[:feed] = now()",
      dispatch: {
        trigger: "poll",
        singleton: true,
        steps: "for feed, at in due:\n  if at <= now():\n    publish feed_due(feed = :feed)\n    remove due[:feed]",
      },
      visit: { trigger: { queue: "feed_due" }, steps: "set due[:feed] = now() + interval '15 minutes'" },
    },
  });
  expect(fixes.filter(({ code }) => code.includes("add -"))).toEqual([]);
  expect(verifiedCode(fixes)).toContain("atomic: get at_now = due[feed] if at_now = at: remove due[:feed]");
});

test("on MySQL a key goes on no text of any length, and its conflict is caught, not ignored", async () => {
  const fixes = await fixesOf({
    database: "mysql",
    schema: "CREATE TABLE users (id int PRIMARY KEY AUTO_INCREMENT, email text NOT NULL);",
    operations: {
      join: [
        "SELECT id FROM users WHERE email = :email",
        "require rows = 0",
        "INSERT INTO users (email) VALUES (:email)",
      ],
    },
  });
  expect(verifiedCode(fixes)[0]).toMatch(
    /MODIFY email varchar\(255\) NOT NULL.*UNIQUE \(email\).* try: INSERT INTO .* catch refused: reject/,
  );
});

/** Whether the review turns down these steps as an edit of an operation that did nothing. */
async function isTurnedDown(database, steps) {
  const designWith = (op) => designOf({ database, schema: SHOP, operations: { op } });
  const { operations } = await designWith(steps);
  return isObjectionable(await designWith("pass"), { operations });
}

test.each([
  ["mysql", "DELETE FROM lines WHERE id IN (SELECT id FROM items LIMIT 10)"],
  ["mysql", "UPDATE items SET stock = 0 WHERE id = :id RETURNING stock"],
  ["mysql", "UPDATE items SET stock = 0 WHERE NOT EXISTS (SELECT 1 FROM items i WHERE i.stock > 5)"],
  ["postgres", "SELECT count(*) FROM items FOR UPDATE"],
  ["postgres", "DELETE FROM lines WHERE cart = :cart LIMIT 10"],
])("%s is not given what only the other engine takes: %s", async (database, statement) => {
  expect(await isTurnedDown(database, statement)).toBe(true);
  expect(await isTurnedDown(database === "mysql" ? "postgres" : "mysql", statement)).toBe(false);
});

test("a check that turned the request away still does so from inside its loop", async () => {
  const fixes = await fixesOf({
    schema: "CREATE TABLE seats (id int PRIMARY KEY, cart int, status text NOT NULL DEFAULT 'free', owner int);",
    operations: {
      buy: `for SELECT id FROM seats WHERE cart = :cart:
  SELECT status FROM seats WHERE id = :id
  require status = 'free'
  UPDATE seats SET status = 'sold', owner = :who WHERE id = :id`,
    },
  });
  expect(verifiedCode(fixes)[0]).toMatch(/^BEGIN for .* AND status = 'free' require rows = 1 COMMIT$/);
});

test("a message between two writes goes through an outbox, not into their transaction", async () => {
  const steps = [
    "UPDATE points SET n = n + 1 WHERE id = :id",
    "publish granted(id = :id)",
    "INSERT INTO grants (who) VALUES (:id)",
  ];
  const fixes = await fixesOf({
    schema:
      "CREATE TABLE points (id int PRIMARY KEY, n int NOT NULL); CREATE TABLE grants (id serial PRIMARY KEY, who int);",
    operations: { grant: { trigger: { queue: "earned" }, steps } },
  });
  expect(verifiedCode(fixes)[0]).toMatch(/INSERT INTO granted_outbox .* COMMIT -- remove: publish granted/);
});

test.each([
  ["amounts", { earn: "add 1 to kept[:user]" }],
  [
    "entries that keep requests out",
    { logout: "set kept[:token] = true", use: "get gone = kept[:token]\nrequire gone IS NULL" },
  ],
])("a map of %s is moved to storage, not evicted", async (_, operations) => {
  const fixes = await fixesOf({ resources: { kept: { in: "cache" } }, operations });
  expect(verifiedCode(fixes)).toEqual(["resources: kept: in: storage"]);
});

test("a soft delete is not made to erase rows that are no mere part of the parent", async () => {
  const fixes = await fixesOf({
    schema: `CREATE TABLE people (id int PRIMARY KEY, deleted_at timestamp);
      CREATE TABLE absences (id int PRIMARY KEY, person_id int NOT NULL REFERENCES people ON DELETE RESTRICT);`,
    operations: { remove: "UPDATE people SET deleted_at = now() WHERE id = :id" },
  });
  expect(fixes).not.toEqual([]);
  expect(fixes.filter(({ code }) => code.includes("DELETE FROM absences"))).toEqual([]);
});

const STAGES = (first, second, effect) => ({
  schema:
    "CREATE TABLE reels (id int PRIMARY KEY, status text NOT NULL DEFAULT 'waiting'); CREATE TABLE logs (reel int PRIMARY KEY);",
  externals: { "studio.work": { effect }, "studio.stands": { effect: "none", reports: "studio.work" } },
  operations: {
    dub: [
      "UPDATE reels SET status = 'cutting' WHERE id = :id AND status = 'waiting'",
      "require rows = 1",
      "call studio.work(:id)",
      ...first,
    ],
    ...second,
  },
});
const DONE = "UPDATE reels SET status = 'done' WHERE id = :id";

longTest("a run through several states gets a lease in each of them", async () => {
  const rest = [
    "UPDATE reels SET status = 'voicing' WHERE id = :id AND status = 'cutting'",
    "call studio.work(:id)",
    `${DONE} AND status = 'voicing'`,
  ];
  expect(verifiedCode(await fixesOf(STAGES(rest, {}, "none")))[0]).toContain(
    "WHERE status IN ('cutting', 'voicing') AND lease_until < now()",
  );
});

test("only the writes after a worker's call share a transaction", async () => {
  const fixes = await fixesOf({
    ...STAGES([], {}, "none"),
    invariants: {
      logged: {
        when: "settled",
        never: "SELECT id FROM reels WHERE status = 'done' AND id NOT IN (SELECT reel FROM logs)",
      },
    },
    operations: STAGES([DONE, "INSERT INTO logs (reel) VALUES (:id) ON CONFLICT DO NOTHING"], {}, "none").operations,
  });
  expect(verifiedCode(fixes).filter((code) => code.includes("BEGIN"))).toContain(
    `call studio.work(:id) BEGIN ${DONE} INSERT INTO logs (reel) VALUES (:id) ON CONFLICT DO NOTHING COMMIT`,
  );
  expect(fixes.filter(({ code }) => /BEGIN.* call /.test(code))).toEqual([]);
});

sampledEach(
  test,
  ["pass", "UPDATE reels SET status = 'waiting' WHERE id = :id AND status = 'cutting'"],
  (_, at) => at > 0,
)("beside a reconciler, no fix reopens a paid row or turns its payer away: %s", async (otherwise) => {
  const steps = `for SELECT id FROM reels WHERE status = 'cutting':
  call stands = studio.stands(:id)
  if stands:
    ${DONE} AND status = 'cutting'
  else:
    ${otherwise}`;
  const fixes = await fixesOf(
    STAGES([`${DONE} AND status = 'cutting'`], { reconcile: { trigger: "poll", steps } }, "payment"),
  );
  expect(fixes).not.toEqual([]);
  expect(
    verifiedCode(fixes).filter((code) => /hand back|^UPDATE .* require rows = 1$|lock reels_lock /.test(code)),
  ).toEqual([]);
});

test.each([
  [
    "CREATE TABLE users (id int PRIMARY KEY AUTO_INCREMENT, email varchar(99) NOT NULL UNIQUE, deleted_at datetime);",
    ["INSERT INTO users (email) VALUES (:email)"],
    "(email, (CASE WHEN deleted_at IS NULL THEN 1 END));",
  ],
  [
    "CREATE TABLE hires (id int PRIMARY KEY AUTO_INCREMENT, cello int NOT NULL, status varchar(9) NOT NULL DEFAULT 'out');",
    [
      "SELECT id FROM hires WHERE cello = :cello AND status = 'out'",
      "require rows = 0",
      "INSERT INTO hires (cello) VALUES (:cello)",
    ],
    "(cello, (CASE WHEN status = 'out' THEN 1 END));",
  ],
  [
    "CREATE TABLE orders (id int PRIMARY KEY AUTO_INCREMENT, price decimal(9, 2) NOT NULL);",
    ["call cards.charge(:price)", "INSERT INTO orders (price) VALUES (:price)"],
    "id char(36) PRIMARY KEY, price decimal(20, 6),",
  ],
])("MySQL gets its keys and types in its own terms: %#", async (schema, steps, code) => {
  const fixes = await fixesOf({ database: "mysql", schema, externals: PAYMENT, operations: { steps: { steps } } });
  expect(verifiedCode(fixes)[0]).toContain(code);
});

test("a loop that locks in the order of the wrong column is sorted by the key that it locks", async () => {
  const order =
    "BEGIN\nfor SELECT item_id FROM lines WHERE cart = :cart ORDER BY id:\n  UPDATE items SET stock = stock + 1 WHERE id = :item_id\nCOMMIT";
  expect(verifiedCode(await fixesOf({ schema: SHOP, operations: { order } }))[0]).toContain("ORDER BY item_id:");
});
