import { audit } from "../../src/audit/audit.js";
import { readDesign } from "../../src/read/index.js";
import { readingFrom } from "../../src/read/reading/open.js";
import { Source } from "../../src/read/source.js";
import { pinned } from "../../src/write/reading/pin.js";

export const DOCUMENT = `# Lockers

They stand in every station.

## Renting

We look whether the site has a locker free.
If it has none, we answer 409.
Otherwise we take one, and file the rental.

## Returning

A return puts the locker back.
`;

export const READING = `entities:
  sites: {lines: 7, fields: {id: int primary key, free: int not null}}
operations:
  Renting:
    lines: 5-9
    client_retries: false
    steps: |
      SELECT free FROM sites WHERE id = :id   -- L7
      require free > 0   -- L8
      UPDATE sites SET free = free - 1 WHERE id = :id   -- L9
  Returning:
    lines: 13
    client_retries: false
    steps: UPDATE sites SET free = free + 1 WHERE id = :id
skipped:
  - {lines: 1-3, why: introduction}
`;

export const SPEND = "double-spend:renting:sites";

export const pin = (reading = READING, document = DOCUMENT) =>
  pinned(readingFrom(new Source("design.reading.yaml", reading), [new Source("design.md", document)]));

export const designOf = (document, reading, others = {}) =>
  readDesign(document, "design.md", {
    readFile: async (path) => ({ "design.reading.yaml": reading, ...others })[path],
  });

export const reportOf = async (...args) => audit(await designOf(...args));

export const problemsOf = (...args) =>
  designOf(...args).then(
    () => [],
    ({ problems }) => problems.map(({ span, message }) => `${span.file}:${span.line}: ${message}`),
  );
