import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { ordersOf } from "../../src/cli/resolve/flags.js";
import { readDesignFiles } from "../../src/write/rewrite/design-files.js";
import { rewrite } from "../../src/write/rewrite/index.js";
import { longTest } from "../tiers.js";
import { DOCUMENT, pin, READING, reportOf, SPEND } from "./samples.js";

/** Carries out `resolve`'s flags, one set after the other, on files in memory. The first file is the design. */
async function resolved(files, ...flagSets) {
  const [file] = Object.keys(files);
  const read = async (path) => (path in files ? Buffer.from(files[path]) : undefined);
  let designFiles = await readDesignFiles(file, await read(file), read);
  for (const order of flagSets.flatMap(ordersOf))
    designFiles = await rewrite(designFiles, order.decide(audit(designFiles.design)));
  const [document, reading] = Object.keys(files).map((path) => designFiles.files.get(path).toString());
  return { document, reading, report: audit(designFiles.design) };
}

const pair = (reading = pin(), document = DOCUMENT) => ({ "design.md": document, "design.reading.yaml": reading });
const CONFIRM = { answer: ["reading:renting=A"] };
const idsOf = (items) => items.map(({ id }) => id);

const OPEN = READING.replace(
  / {6}UPDATE sites SET free = free - 1.*\n/,
  `      if together:
        BEGIN
      UPDATE sites SET free = free - 1 WHERE id = :id   -- L9
      INSERT INTO rentals (site) VALUES (:id)   -- L9
      if together:
        COMMIT
`,
).replace(
  "operations:",
  `unstated:
  together:
    lines: 9
    ask: Are both written in one transaction?
    if_yes: Both are written in one <b>transaction</b>.
operations:`,
);

describe("confirming", () => {
  test("shows each step beside its line, with what the operation relies on", async () => {
    const { reading } = (await reportOf(DOCUMENT, READING)).questions.find(({ id }) => id === "reading:renting");
    expect(reading).toMatch(/^8 \| If it has none, we answer 409.$[\s\S]*^L8 +require free > 0$/m);
    expect(reading).toContain("sites: {fields:");
  });

  test("makes the operation's findings confirmed, and leaves the document alone", async () => {
    const { document, report } = await resolved(pair(READING), CONFIRM);
    expect([document, report.verdict, idsOf(report.questions)]).toEqual([DOCUMENT, "unsafe", ["reading:returning"]]);
  });

  longTest("outlives moved lines, and no change to the steps, their table or their text", async () => {
    const { reading } = await resolved(pair(), CONFIRM);
    const verdict = async (...args) => (await reportOf(...args)).verdict;
    const changed = DOCUMENT.replace("409", "410");
    expect(await verdict(`\n${DOCUMENT}`, pin(reading, `\n${DOCUMENT}`))).toBe("unsafe");
    expect(await verdict(DOCUMENT, reading.replace("free > 0", "free >= 1"))).toBe("needs-confirmation");
    expect(await verdict(DOCUMENT, reading.replace("free: int", "free: bigint"))).toBe("needs-confirmation");
    expect(await verdict(changed, pin(reading, changed))).toBe("needs-confirmation");
  });

  test("all of a sound reading gives a pass", async () => {
    const { report } = await resolved(pair(), CONFIRM, { answer: ["reading:returning=A"] }, { fix: [SPEND] });
    expect(report.verdict).toBe("pass");
  });
});

describe("a decision", () => {
  test("of yes is a sentence in the document and steps in the reading", async () => {
    const { document, reading, report } = await resolved(pair(pin(OPEN)), { answer: ["unstated:together=A"] });
    expect(document).toBe(
      DOCUMENT.replace("rental.\n", "rental.\n\n**Decided:** Both are written in one \\<b>transaction\\</b>.\n"),
    );
    expect(reading).toMatch(
      /lines: \[5-9, 11\]\n[\s\S]*-- L8\n {6}BEGIN\n {6}UPDATE.*-- L9\n.*-- L9\n {6}COMMIT\n {2}Returning:\n {4}lines: 15/,
    );
    expect(reading).not.toContain("together");
    expect([report.unread, report.findings.map(({ confidence }) => confidence)]).toEqual([[], ["suspected"]]);
  });

  test("of no turns what was at stake into a finding", async () => {
    const { document, report } = await resolved(pair(pin(OPEN)), { answer: ["unstated:together=B"] });
    expect(document).toContain("**Decided:** Are both written in one transaction? No.");
    expect(idsOf(report.findings)).toContain("partial-write:renting");
  });

  test("to fix keeps the silences around the fix open, and keeps a confirmation", async () => {
    const { document, report } = await resolved(pair(pin(OPEN)), CONFIRM, { fix: [SPEND] });
    expect(document).toContain("**Decided:** ");
    expect([report.findings, report.unread, idsOf(report.questions)]).toEqual([
      [],
      [],
      ["unstated:together", "reading:returning"],
    ]);
  });

  test("that an implied scenario must hold makes what breaks it a finding", async () => {
    const scenario = `scenarios:
  a full site takes no return:
    lines: 13
    implied: true
    given: {sites: [{id: 1, free: 1}]}
    in_turn: true
    requests: [{Returning: {id: 1}}]
    expect: [rejected]
`;
    const [files, id] = [pair(pin(READING + scenario)), "a-full-site-takes-no-return"];
    const unmet = `unmet-expectation:${id}`;
    const { report: open } = await resolved(files);
    expect(idsOf(open.findings)).toEqual([SPEND]);
    expect(idsOf(open.questions.find((each) => each.id === `implied:${id}`).atStake)).toEqual([unmet]);
    const yes = await resolved(files, { answer: [`implied:${id}=A`] });
    expect([yes.reading.includes("implied"), idsOf(yes.report.findings)]).toEqual([false, [SPEND, unmet]]);
    expect(yes.document).toContain("This must hold: a full site takes no return.");
    const { report: no } = await resolved(files, { answer: [`implied:${id}=B`] });
    expect([idsOf(no.findings), no.questions.some(({ atStake }) => atStake)]).toEqual([[SPEND], false]);
  });

  test("to accept goes into the document", async () => {
    const { document, reading, report } = await resolved(pair(), { accept: [`${SPEND}=Rare.`] });
    expect([
      document.includes("reason: Rare."),
      reading.includes("Rare."),
      report.unread,
      idsOf(report.accepted),
    ]).toEqual([true, false, [], [SPEND]]);
  });

  test("launders no stale part and no new text", async () => {
    const edited = `\n${DOCUMENT.replace("back.", "back twice.").replace("station.", "station.\nAnd on ships.")}`;
    const { report } = await resolved(pair(pin(), edited), { fix: [SPEND] });
    expect(report.unread.map(({ line }) => line)).toEqual([5, 17]);
  });

  test.each(["A", "B", "C"])("%s among several safeguards reads back as that answer", async (key) => {
    const [document, reading] = ["md", "reading.yaml"].map((end) =>
      readFileSync(`test/fixtures/readings/either-safeguard-serves.sound.${end}`, "utf8"),
    );
    const { report } = await resolved(pair(reading, document), { answer: [`unstated:locked+checked=${key}`] });
    expect([
      report.findings.length,
      report.unread,
      idsOf(report.questions).filter((id) => id.startsWith("unstated")),
    ]).toEqual([key === "C" ? 1 : 0, [], []]);
  });

  test("in an author's own design changes only that silence", async () => {
    const design = (open, steps) =>
      `# Handles\n${open}entities:\n  profiles:\n    fields: {id: serial primary key, handle: text not null}\n${steps}operations:\n  claim: ["SELECT id FROM profiles WHERE handle = :handle", "require rows = 0", "INSERT INTO profiles (handle) VALUES (:handle)"]\n`;
    const open =
      "unstated:\n  unique:\n    ask: Is it unique?\n    yes: {entities: {profiles: {constraints: [unique (handle)]}}}\n";
    const { document } = await resolved({ "design.yaml": design(open, "") }, { answer: ["unstated:unique=A"] });
    expect(document).toBe(design("", "    constraints:\n      - unique (handle)\n"));
  });
});
