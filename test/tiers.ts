/** `npm test` runs the quick tier, and `npm run test:long` the rest. Vitest by itself runs both. */
import { describe, inject, test } from "vitest";

/** The tests that `define` makes are left out of the quick tier. */
function long(define) {
  if (inject("tier") !== "quick") describe("[long]", define);
}

export const longTest = (...definition) => long(() => test(...definition));

/** Tests that need a server. They are long, and are skipped with a note while `needed` is missing. */
export function describeWith(needed, title, define) {
  long(() => {
    if (!needed) process.stderr.write(`Skipped for want of a server, which .ci/run starts: ${title}\n`);
    describe(title, () => (needed ? define() : test.skip("cannot run here")));
  });
}

/** As `kind.each(items)`, for `test`, `it` or `describe`. Every nth item is quick, or those that `sample` picks. */
export function sampledEach(kind, items, sample) {
  const isQuick = typeof sample === "number" ? (_, at) => at % sample === 0 : sample;
  const rest = items.filter((item, at) => !isQuick(item, at));
  return (...definition) => {
    kind.each(items.filter(isQuick))(...definition);
    if (rest.length > 0) long(() => kind.each(rest)(...definition));
  };
}

/** A seeded property whose first runs are quick, and whose others are long. `check` hands its argument to fast-check. */
export function testRuns(title, { quick, all }, check) {
  test(title, () => check({ numRuns: quick }));
  if (all > quick) longTest(title, () => check({ numRuns: all - quick, path: String(quick) }), 3_600_000);
}
