import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { examine, flawId, flawsOf } from "../../src/audit/examine.js";
import { observe } from "../../src/explore/behaviour.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { carriedOver } from "../../src/explore/reuse/carried-witnesses.js";
import { Notebook } from "../../src/explore/reuse/known-races.js";
import { Budget } from "../../src/explore/search/budget.js";
import { derive } from "../../src/explore/start/find-witnesses.js";
import { Ration, Rations } from "../../src/explore/version-budgets.js";
import { designOf } from "../checks/auditing.js";
import { sampledEach, testRuns } from "../tiers.js";
import { SCHEMA, transaction } from "./random-transactions.js";

const BOOKING = `entities:
  rooms: {fields: {id: int primary key, free: int not null}}
  stays: {fields: {id: serial primary key, room: int not null references rooms, guest: int not null, status: text not null}}
unstated:
  atomic: Is a booking one transaction?
  locked: Is the room locked?
  keyed: {ask: "Is a guest unique?", yes: {entities: {stays: {constraints: ["unique (guest)"]}}}}
  guarded: Is only a held stay cancelled?
  returned: Does cancelling give the bed back?
operations:
  book:
    client_retries: false
    steps: |
      if atomic:
        BEGIN
      if locked:
        SELECT free FROM rooms WHERE id = :room FOR UPDATE
      else:
        SELECT free FROM rooms WHERE id = :room
      require free > 0
      UPDATE rooms SET free = free - 1 WHERE id = :room
      INSERT INTO stays (room, guest, status) VALUES (:room, :guest, 'held')
      if atomic:
        COMMIT
  cancel:
    client_retries: false
    steps: |
      BEGIN
      SELECT room, status FROM stays WHERE id = :stay FOR UPDATE
      require rows = 1
      if guarded:
        require status = 'held'
      UPDATE stays SET status = 'cancelled' WHERE id = :stay
      if returned:
        UPDATE rooms SET free = free + 1 WHERE id = :room
      COMMIT
invariants:
  one stay for each guest: SELECT guest FROM stays GROUP BY guest HAVING count(*) > 1
`;

const idsIn = (behaviour) =>
  flawsOf(examine({ design: behaviour.lab.design, behaviour }))
    .map(flawId)
    .sort();
const denying = ({ unstated }, ...names) => unstated.supposing(new Map(names.map((name) => [name, false])));

/** Stands in for `KeptStarts`, which keeps nothing of designs as small as these. */
function keptHoweverCheap() {
  let first = null;
  return {
    derivationFor(lab) {
      if (first) return carriedOver(lab, first) ?? derive(lab);
      first = derive(lab);
      return first;
    },
  };
}

describe("start data of another version", () => {
  sampledEach(
    test,
    [
      ["atomic", true],
      ["locked", true],
      ["keyed", true],
      ["guarded", true],
      ["returned", false],
    ],
    (_, at) => at >= 3,
  )("without %s, is taken over: %s, and shows the same flaws as its own", async (silence, isCarried) => {
    const design = await designOf(BOOKING);
    const [stated, supposed] = [denying(design), denying(design, silence)];
    const budget = new Budget();
    expect(carriedOver(new Lab(supposed, budget), derive(new Lab(stated, budget))) !== undefined).toBe(isCarried);

    const history = { notebook: new Notebook(), starts: keptHoweverCheap() };
    observe(stated, budget, 2, history);
    const after = observe(supposed, budget, 2, { ...history, stated });
    expect(idsIn(after)).toEqual(idsIn(observe(supposed, new Budget())));
  });

  test("is not taken into a version with a further rule, which it may break", async () => {
    const design = denying(await designOf(BOOKING), "keyed");
    const lawless = derive(new Lab({ ...design, invariants: [] }, new Budget()));
    expect(carriedOver(new Lab(design, new Budget()), lawless)).toBeUndefined();
  });

  testRuns("loses no flaw where random transactions lose their locks", { quick: 2, all: 6 }, async (runs) => {
    let flaws = 0;
    const property = fc.asyncProperty(transaction(2), transaction(2), async (first, second) => {
      const data = JSON.stringify({ operations: { first, second }, schema: SCHEMA });
      const [stated, supposed] = await Promise.all([data, data.replaceAll(" FOR UPDATE", "")].map(designOf));
      const [budget, history] = [new Budget(), { notebook: new Notebook(), starts: keptHoweverCheap() }];
      observe(stated, budget, 2, history);
      const own = idsIn(observe(supposed, new Budget()));
      expect(idsIn(observe(supposed, budget, 2, { ...history, stated }))).toEqual(own);
      flaws += own.length;
    });
    await fc.assert(property, { seed: 20, ...runs, endOnFailure: true, unbiased: true });
    expect(flaws).toBeGreaterThan(0);
  });
});

describe("a ration", () => {
  const within = (design, states) => {
    const budget = new Budget();
    const ration = new Ration(budget, states);
    return { ration, behaviour: observe(design, budget, 2, { notebook: new Notebook(), ration }) };
  };

  test("that is just enough cuts nothing, although some races have to wait", async () => {
    const design = denying(await designOf(BOOKING), "locked", "keyed");
    const ample = within(design, Number.POSITIVE_INFINITY);
    const { behaviour } = within(design, ample.ration.spent + 1);
    expect([behaviour.cuts, behaviour.counts, idsIn(behaviour)]).toEqual([
      [],
      ample.behaviour.counts,
      idsIn(ample.behaviour),
    ]);
  });

  test("that runs out names the races that it left out", async () => {
    const design = denying(await designOf(BOOKING), "locked", "keyed");
    const ample = within(design, Number.POSITIVE_INFINITY);
    const { behaviour, ration } = within(design, ample.ration.spent / 3);
    expect(ration.spent).toBeLessThan(ample.ration.spent * 0.6);
    expect(behaviour.cuts.length).toBeGreaterThan(0);
    expect(behaviour.cuts.every(({ kind, isSkipped }) => kind === "race" && isSkipped)).toBe(true);
  });

  test("is what the versions before have left, so that all together keep to one budget", async () => {
    const budget = new Budget();
    const rations = new Rations(budget, await designOf(BOOKING));
    for (const isSupposed of [false, false, true, true, true, true, true, true]) {
      const ration = rations.next(isSupposed);
      expect(ration.states).toBeGreaterThan(4000);
      ration.charge(() => budget.spend(ration.states));
    }
    expect(budget.states).toBeLessThanOrEqual(100_000);
  });
});
