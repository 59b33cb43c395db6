import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseInstant } from "../../../src/read/evidence/time.js";
import { errorsOf, evidenceOf } from "../../investigate/evidence.js";

const TEN = Date.UTC(2026, 2, 1, 10);
const HEADER = "event_id,entity,consumed_at\n";

async function eventsIn(log) {
  const { events } = await evidenceOf("events: log", { log });
  return [...events.byEntity()].flatMap(([entity, list]) =>
    list.map(({ id, line, newValue, result }) => ({ entity, id, line, newValue, result })),
  );
}

describe("exports", () => {
  const tabs = "\ufeffevent_id\tentity\tnew_value\tresult\r\ne1\tcafé:1\ta,b\t\r\n";
  it.each([
    ["JSON Lines", '\ufeff\r\n{"eventId":"e1","STATE_OBJECT":"café:1","new_value":"a,b"}\r\n\r\n', 2],
    ["commas", 'event_id,entity,new_value\ne1, café:1, "a,b"', 2],
    [
      "semicolons under a title",
      '\ufeffExport of "March, 1\r\n;;\r\n"Event ID";Entity;New Value;\r\n;;;\r\ne1;café:1;a,b;\r\n',
      5,
    ],
    ["tabs", tabs, 2],
    ["UTF-16", Buffer.from(tabs, "utf16le"), 2],
    ["UTF-16 big-endian with no mark", Buffer.from(tabs.slice(1), "utf16le").swap16(), 2],
    ["more commas than semicolons", "event_id;entity;new_value;note (a, b, c, d, e)\ne1;café:1;a,b;\n", 2],
    ["Windows-1252", Buffer.from(tabs.slice(1), "latin1"), 2],
    ["lines that end in CR", '\r\r{"event_id":"e1","entity":"café:1","new_value":"a,b"}\r\r', 3],
    ["pasted cells", "event_id;entity;new_value\n\u200be1;\u00a0café:1;“a,b”", 2],
    [
      "Windows-1252 that shows only after the first chunk",
      Buffer.from(`event_id;entity;new_value${"\r\n".repeat(70_000)}e1;café:1;\x93a,b\x94`, "latin1"),
      70_001,
    ],
    ["joined files", 'event_id,entity,new_value\nevent_id,entity,new_value\ne1,café:1,"a,b"\n', 3],
  ])("%s", async (_, log, line) => {
    expect(await eventsIn(log)).toMatchObject([
      { id: "e1", entity: "café:1", newValue: "a,b", line, result: undefined },
    ]);
  });

  it("keeps 64-bit ids apart", async () => {
    const log = ["9007199254740992", "9007199254740993"].map(
      (id) => `{"event_id": ${id}, "entity": "a: 12345678901234567"}\n`,
    );
    expect((await eventsIn(log.join(""))).map(({ id }) => id)).toEqual(["9007199254740992", "9007199254740993"]);
  });

  it.each([
    ["CSV", HEADER, (id) => `${id},é€:1,\n`],
    ["JSON Lines", "", (id) => `{"event_id":"${id}","entity":"é€:1"}\n`],
  ])("loses nothing between the chunks of a long %s file", async (_, header, lineOf) => {
    const ids = Array.from({ length: 20_000 }, (_item, n) => `e${n}`);
    const events = await eventsIn(header + ids.map(lineOf).join(""));
    expect(events.map(({ id, entity }) => id + entity).join()).toBe(ids.map((id) => `${id}é€:1`).join());
  });

  it("warns of a misspelt column and of times without an offset", async () => {
    const { warnings } = await evidenceOf("events: log", {
      log: "event_id,entity,reslt,consumed_at\ne,a,x,2026-03-01 10:00:00",
    });
    expect(warnings.map(({ text }) => text)).toEqual([
      expect.stringContaining("mean `result`"),
      expect.stringContaining("as UTC"),
    ]);
  });
});

describe("what cannot be read names its line", () => {
  it.each([
    [`${HEADER}e,a,03/04/2026 10:00`, /^2: .*day or the month/],
    [`${HEADER}e,a,2026-02-30T10:00:00Z`, /^2: .*does not exist/],
    [`${HEADER}e,a,20260301`, /^2: .*ambiguous/],
    [`${HEADER}e,a,1.77236E+12`, /^2: .*rounded/],
    [`${HEADER}e,a,2026-03-01T10:00:00Z\nf,a,2026-03-01T10:00:00`, /^3: .*no offset/],
    [`${HEADER}e,"a\r\nb",\r\nf,a`, /^4: This row ends after cell 2/],
    [`${HEADER}e,a,,x`, /^2: This row ends after cell 4/],
    [`${HEADER}e,a,\nf,"a,\ng,a,\n`, /^3: .*left open/],
    [`${HEADER},a,`, /^2: This event has no event_id/],
    ["event_id,entity,new_version\ne,a,1.5", /^2: `1.5` in `new_version`/],
    ["id,name\n1,2", /^1: No header/],
    [`${HEADER}\n\nf,"a`, /^4: .*left open/],
    ["PK\x03\x04\0\0", /^1: This is binary data/],
    ['{"event_id":"e","entity":"a"}\n{"event_id":', /^2: This line is not valid JSON/],
    ['[{"event_id":"e"}]', /^1: This is a JSON list/],
  ])("%j", async (log, error) => {
    expect(await errorsOf("events: log", { log })).toEqual([expect.stringMatching(error)]);
  });
});

describe("times", () => {
  it.each([
    "2026-03-01T15:30:00+05:30",
    "2026-03-01 02:00:00-08",
    "2026-03-01T11:00+0100",
    "2026-03-01 10:00:00 UTC",
    "1772359200",
    "1772359200000",
    "1772359200000000",
  ])("%s", (text) => {
    expect(parseInstant(text)).toEqual({ milliseconds: TEN, zoned: true });
  });

  it("gives one moment for each way to write it", () => {
    const property = fc.property(fc.integer({ min: 1e12, max: 4e12 }), (moment) => {
      const texts = [new Date(moment).toISOString(), `${moment}`, (moment / 1000).toFixed(3)];
      expect(texts.map((text) => parseInstant(text)?.milliseconds)).toEqual([moment, moment, moment]);
    });
    fc.assert(property, { seed: 1 });
  });
});

it.each([
  ["a row with no end", HEADER + ",".repeat(5_000_000), /^2: This line is over 4 MB/],
  [
    "a deep value",
    `{"event_id":1,"entity":"a","new_value":${"[".repeat(99_999)}${"]".repeat(99_999)}}`,
    /^1: .*too deeply/,
  ],
])("%s is refused", async (_, log, expected) => {
  expect(await errorsOf("events: log", { log })).toEqual([expect.stringMatching(expected)]);
});
