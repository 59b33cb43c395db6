import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { audit } from "../src/audit/audit.js";
import { loadDesign } from "../src/read/index.js";
import { flawsOn, isSerious } from "./checks/auditing.js";
import { longTest, sampledEach } from "./tiers.js";

/** The findings at high or above. Each of these designs has a mended twin with none. */
const FLAWED = {
  "bookings.md": [
    "conflicting-transition:post-bookings-id-cancel:bookings",
    "duplicate-creation:post-bookings:bookings",
    "zombie-state:bookings:status:disputed",
  ],
  "chat.md": [
    "dual-write:post-channels-channel_id-messages:message_posted",
    "lost-update:post-messages-id-like:messages",
    "state-desync:post-admin-channels-id-remove-member:channels.member_count",
  ],
  "coupons.md": ["double-spend:post-coupons-id-use:coupons"],
  "device-fleet.yaml": [
    "stuck-state:send-updates:updates",
    "unbounded-state:last_address",
    "version-regression:store-report:devices.report_number",
  ],
  "file-sync.yaml": [
    "duplicate-creation:post-accounts-id-folders:folders",
    "lost-update:put-files-id:files",
    "orphan-records:delete-files-id:links.file_id",
    "partial-write:post-folders-id-files",
  ],
  "job-runtime.yaml": [
    "dual-write:put-jobs-id:work",
    "illegal-transition:give-up-on-the-job:jobs",
    "stuck-state:run-the-job:jobs",
  ],
  "payroll.yaml": [
    "double-spend:post-employees-id-absences:employees",
    "duplicate-effect:pay-salaries",
    "soft-delete-ghost:post-months-month-payslips:employees",
  ],
  "ticket-sale.yaml": [
    "check-then-act:free-the-seat:hold:timer",
    "lost-update:post-seats-seat-hold:hold",
    "unbounded-state:tries",
  ],
  "wallet.yaml": ["deadlock:post-transfers", "lost-update:post-wallets-id-top-up:wallets"],
};

/** Each pattern's safeguard, and ways to take it out: the text, what replaces it, and the rule that must then fire. */
const PATTERNS = {
  "cache-aside.yaml": {
    safeguard: /cache with a ttl/,
    removals: [[/ +ttl: .*\n/, "", "stale-cache"]],
  },
  "idempotent-payment.yaml": {
    safeguard: /idempotency key/,
    removals: [
      [" key :id", "", "duplicate-effect"],
      [" key :id", " key uuid()", "duplicate-effect"],
    ],
  },
  "inbox-consumer.yaml": {
    safeguard: /inbox/,
    removals: [
      [/ +INSERT INTO inbox.*\n.*\n/, "", "duplicate-effect"],
      [/ +(BEGIN|COMMIT)\n/g, "", "partial-write"],
    ],
  },
  "lease-with-sweeper.yaml": {
    safeguard: /lease with a sweeper/,
    removals: [[/ {2}sweeper:.*/s, "", "stuck-state"]],
  },
  "outbox.yaml": {
    safeguard: /outbox/,
    removals: [
      [/ {2}relay:.*/s, "", "unwired-sync"],
      [/ +(BEGIN|COMMIT)\n/g, "", "partial-write"],
      [/( +publish .*\n)(.*\n)/, "$2$1", "dual-write"],
    ],
  },
  "periodic-flush.yaml": {
    safeguard: /periodic flush/,
    removals: [
      [/ {2}flush:.*/s, "", "phantom-state"],
      [/ +atomic:\n {2}(.*\n) {2}/, "$1", "lost-update|double-spend"],
    ],
  },
  "plain-crud.yaml": {
    safeguard: /unique key/,
    removals: [["REFERENCES notebooks ON DELETE CASCADE", "", "orphan-records"]],
  },
  "saga.yaml": {
    safeguard: /saga/,
    removals: [[/ +if rows = 1:\n.*\n/, "", "partial-write|dual-write"]],
  },
};

const twinOf = (file) => file.replace(".", ".mended.");
const designsIn = (folder) => readdirSync(folder).filter((file) => /\.(md|yaml)$/.test(file));
const seriousIn = ({ findings }) => findings.filter(isSerious);

async function wholeReportOn(file) {
  const report = audit(await loadDesign(`examples/${file}`));
  expect([...report.unread, ...report.warnings, ...report.checks.flatMap(({ gaps }) => gaps)]).toEqual([]);
  return report;
}

async function expectFindingAfter(file, [safe, unsafe, rules], settings = "") {
  const text = readFileSync(`examples/patterns/${file}`, "utf8").replace(safe, unsafe);
  const found = seriousIn(await flawsOn(settings + text)).map(({ rule }) => rule);
  expect(found.join()).toMatch(new RegExp(rules));
}

test("no example is left out", () => {
  const pairs = Object.keys(FLAWED).flatMap((file) => [file, twinOf(file)]);
  expect(designsIn("examples").sort()).toEqual(pairs.sort());
  expect(designsIn("examples/patterns").sort()).toEqual(Object.keys(PATTERNS).sort());
});

sampledEach(describe, Object.entries(FLAWED), ([file]) => /coupons|wallet/.test(file))("%s", (file, ids) => {
  test("has its flaws and no others", async () => {
    const found = seriousIn(await wholeReportOn(file)).map(({ id }) => id);
    expect(found.sort()).toEqual(ids);
  });

  test("has none once mended", async () => {
    expect(seriousIn(await wholeReportOn(twinOf(file)))).toEqual([]);
  });
});

sampledEach(describe, Object.entries(PATTERNS), ([file]) => /cache|inbox|payment|crud/.test(file))(
  "the pattern %s",
  (file, { safeguard, removals }) => {
    test("is sound, and is named as a safeguard", async () => {
      const report = await wholeReportOn(`patterns/${file}`);
      expect(seriousIn(report)).toEqual([]);
      expect(report.safeguards.map(({ technique }) => technique).join("\n")).toMatch(safeguard);
    });

    test.each(removals)("with %s as %j has a finding of %s", (...removal) => expectFindingAfter(file, removal));
  },
);

longTest("neither engine, at any isolation level, stands in for a safeguard", async () => {
  const removals = Object.entries(PATTERNS).flatMap(([file, pattern]) => pattern.removals.map((each) => [file, each]));
  const property = fc.asyncProperty(
    fc.constantFrom(...removals),
    fc.constantFrom("postgres", "mysql"),
    fc.constantFrom("read committed", "repeatable read", "serializable"),
    ([file, removal], database, isolation) =>
      expectFindingAfter(file, removal, `database: ${database}\nisolation: ${isolation}\n`),
  );
  await fc.assert(property, { seed: 3, numRuns: 10, endOnFailure: true });
});
