import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { examine } from "../../src/audit/examine.js";
import { verifier } from "../../src/audit/verify.js";
import { observe } from "../../src/explore/behaviour.js";
import { Budget } from "../../src/explore/search/budget.js";
import { fencingToken } from "../../src/fixes/holds/fencing-token.js";
import { candidatesOf } from "../../src/fixes/review/candidates.js";
import { applyEdit } from "../../src/model/edit.js";
import { loadDesign } from "../../src/read/index.js";
import { printDesign } from "../../src/write/yaml.js";
import { findingsOf, reportOn } from "../checks/auditing.js";
import { sampledEach } from "../tiers.js";

const fixture = (name) => loadDesign(`test/fixtures/designs/systems/${name}.flawed.yaml`);

sampledEach(
  test,
  [
    ["redis-get-then-set", "lost-update", "+ atomic:"],
    ["redis-hold-freed-by-stranger", "unowned-release", "if holder = :buyer:"],
    ["redis-timer-frees-the-next-hold", "check-then-act", "if latest_token = :token:"],
    ["redis-flush-deletes-the-list", "check-then-act", "redis LTRIM buffer {cardinality(all_events)} -1"],
    ["redis-aborted-exec-ignored", "double-spend", "require executed IS NOT NULL"],
    ["redis-popped-job-lost", "dual-write", "redis job = LMOVE jobs jobs_taken RIGHT LEFT"],
    ["plain-holds-freed-by-strangers", "unowned-release", "unlock m[:id] if held"],
    ["cart-locks-in-its-own-order", "deadlock", "for item in :items ORDER BY item:"],
    ["retry-repeats-the-charge", "duplicate-effect", "let call_key = uuid()"],
  ],
  3,
)("%s has a verified fix of its %s with `%s`", async (name, rule, text) => {
  const fixes = findingsOf(audit(await fixture(name)), rule).flatMap((finding) => finding.fixes);
  expect(fixes.flatMap(({ verified, diff }) => (verified ? diff : [])).join("\n")).toContain(text);
});

test("a fencing token is verified against a lock that runs out, and holds once it is written down", async () => {
  const design = await fixture("redis-lock-runs-out-mid-write");
  const context = { design, behaviour: observe(design, new Budget({})) };
  const examination = examine(context);
  const [flaw] = examination.checks.flatMap(({ flaws }) => flaws).filter(({ site }) => site.fault?.kind === "expiry");
  const [{ proposal }] = candidatesOf(design, fencingToken(flaw, design)[0]);
  const written = printDesign(applyEdit(design, proposal.edit));

  expect(verifier(context, examination)(flaw, proposal.edit)).toBe("verified");
  expect(written).toContain("redis fence = INCR editing_fence");
  expect((await reportOn(written)).findings).toEqual([]);
});
