import { expect, test } from "vitest";
import { afterChoosing, reportOn } from "../checks/auditing.js";
import { longTest } from "../tiers.js";
import { fixesOf, keepsWork, PAYMENT, verifiedCode } from "./judging.js";

const subscribe = (call) => ({
  client_retries: true,
  steps: [
    "SELECT status FROM subs WHERE id = :id",
    "require status = 'off'",
    call,
    "UPDATE subs SET status = 'on' WHERE id = :id",
  ],
});
const move = (from, to) => [
  `UPDATE subs SET status = '${to}' WHERE id = :id AND status = '${from}'`,
  "require rows = 1",
];
const subs = (call, others = {}, externals = PAYMENT) => ({
  schema: "CREATE TABLE subs (id int PRIMARY KEY, status text NOT NULL DEFAULT 'off');",
  externals,
  operations: { subscribe: subscribe(call), ...others },
});
const CANCEL = { cancel: move("on", "off") };
const WRITE = { "cards.charge": { effect: "write" } };
const CHARGE = "call cards.charge(:id)";

test.each([
  ["a cancel", false, CANCEL, WRITE],
  ["a longer way round", false, { pause: move("on", "paused"), end: move("paused", "off") }, WRITE],
  ["a decline", false, {}, PAYMENT],
  ["nothing", true, { end: move("on", "ended") }, WRITE],
])(
  "where %s makes the call due again, that the row's id will do as its key is %s",
  async (_, isKept, others, externals) => {
    expect(await keepsWork(subs(CHARGE, others, externals), { subscribe: subscribe(`${CHARGE} key :id`) })).toBe(
      isKept,
    );
  },
);

test("a key from the client keeps every sequence", async () => {
  expect(await keepsWork(subs(CHARGE, CANCEL), { subscribe: subscribe(`${CHARGE} key :token`) })).toBe(true);
});

test("a second subscription is never free, and the tries are numbered instead", async () => {
  const fixes = await fixesOf(subs(CHARGE, CANCEL));
  expect(fixes.filter(({ code }) => /key :id($| [^|])/.test(code))).toEqual([]);
  expect(verifiedCode(fixes).join()).toMatch(/key :id \|\| '-' \|\| :charge_attempt catch refused:/);
});

test("next month's bill does not get this month's key", async () => {
  const bill = (call) => ({
    trigger: "poll",
    singleton: true,
    steps: `for SELECT id FROM subs WHERE due_at < now():\n  ${call}\n  UPDATE subs SET paid = true, due_at = now() + interval '30 days' WHERE id = :id`,
  });
  const schema = "CREATE TABLE subs (id int PRIMARY KEY, paid boolean NOT NULL, due_at timestamp NOT NULL);";
  const fixes = await fixesOf({ schema, externals: PAYMENT, operations: { bill: bill(CHARGE) } });
  expect(fixes.map(({ code }) => code).filter((code) => code.includes(" key "))).toEqual([
    expect.stringContaining(":charge_attempt"),
  ]);
});

longTest("no fix hides a decline from the buyer, or keeps the seat after one", async () => {
  const fixes = await fixesOf({
    schema: "CREATE TABLE shows (id int PRIMARY KEY, seats int NOT NULL);",
    externals: PAYMENT,
    operations: {
      book: [
        "SELECT seats FROM shows WHERE id = :id",
        "require seats > 0",
        "call cards.charge(:id, :card)",
        "UPDATE shows SET seats = seats - 1 WHERE id = :id",
      ],
    },
  });
  expect(fixes.filter(({ code }) => /outbox|_attempt/.test(code))).toEqual([]);
  expect(verifiedCode(fixes)[0]).toContain("catch refused: UPDATE shows SET seats = seats + 1 WHERE id = :id reject");
});

test("each call of a loop gets a key of its own", async () => {
  const fixes = await fixesOf({
    schema: "CREATE TABLE winners (id int PRIMARY KEY, draw int NOT NULL);",
    externals: { "bank.pay": { effect: "payment" } },
    operations: {
      pay: {
        trigger: { queue: "drawn" },
        steps: "for SELECT id FROM winners WHERE draw = :draw:\n  call bank.pay(:id)",
      },
    },
  });
  expect(verifiedCode(fixes)[0]).toBe("call bank.pay(:id) key :message_id || '-' || :id");
});

const wideKeys = async (data) => (await reportOn(data)).questions.filter(({ id }) => id.startsWith("wide-key"));

test.each([
  [CANCEL, "subscribe, then cancel, then subscribe: both calls have the key :id, so cards.charge does nothing"],
  [{}, "subscribe is declined, then subscribe: both calls have the key :id, so cards.charge repeats its decline"],
])("the author's own key is asked about, and the first answer mends it: %#", async (others, text) => {
  const design = subs(`${CHARGE} key :id`, others);
  const [question] = await wideKeys(design);
  expect(question.text).toContain(text);
  const { questions, findings } = await afterChoosing(design, question.id, "A");
  expect([...questions.filter(({ id }) => id === question.id), ...findings]).toEqual([]);
});

test.each([
  ["comes from the client", subs(`${CHARGE} key :token`, CANCEL)],
  ["is for work that is due once", subs(`${CHARGE} key :id`, {}, WRITE)],
])("a key that %s is not asked about", async (_, design) => {
  expect(await wideKeys(design)).toEqual([]);
});

const reconciled = (lookup, test) => ({
  entities: {
    orders: {
      fields: { id: "int primary key", status: "text not null default 'new'" },
      lifecycle: {
        initial: "new",
        terminal: ["paid"],
        transitions: ["new -> paying", { from: "paying", to: "paid", effects: ["cards.charge"] }],
      },
    },
  },
  externals: { ...PAYMENT, "cards.lookup": { effect: "none", ...lookup } },
  operations: {
    pay: ["UPDATE orders SET status = 'paying' WHERE id = :id AND status = 'new'", "require rows = 1", CHARGE],
    reconcile: {
      trigger: "poll",
      steps: `for SELECT id FROM orders WHERE status = 'paying':\n  call answer = cards.lookup(:id)\n  if ${test}:\n    UPDATE orders SET status = 'paid' WHERE id = :id`,
    },
  },
});

longTest("a reconciler that was told that the charge stands owes no charge", async () => {
  const fixes = await fixesOf(reconciled({ reports: "cards.charge" }, "answer"));
  expect(fixes.filter(({ rule }) => rule === "missing-effect")).toEqual([]);
});

test("one whose lookup is not declared is told to declare it, and never to charge", async () => {
  const fixes = (await fixesOf(reconciled({ returns: ["ok", "no"] }, "answer = 'ok'"))).filter(
    ({ rule }) => rule === "missing-effect",
  );
  expect(fixes[0].code).toContain("reports: cards.charge");
  expect(fixes.filter(({ code }) => code.includes("call cards.charge"))).toEqual([]);
});

test("a payment that a crash would lose gets an intent, and its decline still reaches the caller", async () => {
  const fixes = await fixesOf({
    schema: "CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL);",
    externals: { "bank.send": { effect: "payment" } },
    operations: {
      withdraw: [
        "UPDATE accounts SET balance = balance - 5 WHERE id = :id AND balance >= 5",
        "require rows = 1",
        "call bank.send(:id)",
      ],
    },
  });
  const [code, other] = verifiedCode(fixes);
  expect(code).toMatch(/key :intent catch refused: .* SET balance = balance \+ 5 WHERE id = :id COMMIT reject/);
  expect(other).toBeUndefined();
});

test("a key that is too wide is not mended with one that still replays a decline", async () => {
  const steps = [
    "SELECT customer FROM bills WHERE id = :id AND status = 'open'",
    "require rows = 1",
    "call cards.charge(:id) key :customer",
    "UPDATE bills SET status = 'paid' WHERE id = :id",
  ];
  const fixes = await fixesOf({
    schema: "CREATE TABLE bills (id int PRIMARY KEY, customer int NOT NULL, status text NOT NULL DEFAULT 'open');",
    externals: PAYMENT,
    operations: { pay: { client_retries: true, steps } },
  });
  expect(verifiedCode(fixes)).toEqual([expect.stringContaining("key :id || '-' || :charge_attempt")]);
});
