import { expect, it } from "vitest";
import { errorsOf, evidenceOf } from "../../investigate/evidence.js";

const DB = "sources: {db: {role: primary}}\n";

it.each([
  ["", /^1: .*no evidence/],
  ["- 1", /^1: .*no evidence/],
  ["observatons: []", /^1: Unknown key `observatons`/],
  ["sources: {db: {role: leader}}", /^1: `role` cannot be `leader`/],
  ["sources: {db: {role: replica, window: 2}}", /^1: `2` in `window` is not a duration/],
  ["sources: {c: {role: cache, fills_from: db}}", /^1: No source is named `db`/],
  [`${DB}observations: [{entity: a, source: constructor, value: 1}]`, /^2: No source is named `constructor`/],
  [`${DB}observations: [{entity: a, source: db}]`, /^2: This observation has no value/],
  [`${DB}observations: [{entity: a, source: db, value: 1, query: k}]`, /^2: This observation has a query/],
  [`${DB}observations: [{entity: a, source: db, value: 1, at: 1/2/2026}]`, /^2: .* in `at` is ambiguous/],
  ["records:\n  orders:", /^2: .*orders/],
  ["\nevents: gone.csv", /^2: .*gone.csv` does not exist/],
  ["events: .", /^1: .*is not a file/],
  ["events:\n  - {event_id: e}", /^2: This event has no entity/],
  ["\ndesign: gone.yaml", /^2: .*gone.yaml/],
])("refuses %j", async (text, error) => {
  expect(await errorsOf(text)).toEqual([expect.stringMatching(error)]);
});

it("never repeats an address that was put in url_env", async () => {
  const error = await evidenceOf("sources: {db: {role: primary, url_env: 'postgres://u:hunter2@127.0.0.1/x'}}").catch(
    (e) => e,
  );
  expect(error.problems).toHaveLength(1);
  expect(JSON.stringify(error.problems)).not.toContain("hunter2");
});

it("keeps a number that reading would change", async () => {
  const { observations } = await evidenceOf(
    `${DB}observations: [{entity: a, source: db, value: [007, 9007199254740993, 1.50]}]`,
  );
  expect(observations[0].value).toEqual(["007", "9007199254740993", 1.5]);
});
