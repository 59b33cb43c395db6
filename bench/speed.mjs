// Times whole runs of the built command beside SPIN, bare Node and itself. Usage: npm run bench -- [FILTER]
// A time counts only when the answer is right. The comparisons with SPIN need `spin` and `gcc`.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { renderFarm, rentals } from "./connected.mjs";
import { DESIGNS } from "./designs.mjs";
import { measured, timed, watched } from "./measure.mjs";
import { MODELS } from "./promela.mjs";

const MOST_MEGABYTES = 512;
const folder = mkdtempSync(join(tmpdir(), "logic-audit-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

function logicAudit(file, text, args, isRight) {
  return () => {
    writeFileSync(join(folder, file), text);
    const run = measured([...args, file], folder);
    if (!isRight(run.answer)) throw new Error(`a wrong or incomplete answer for ${file}`);
    return run;
  };
}

function explored(name, count, outcomes) {
  const isRight = (answer) => answer.complete && answer.outcomes.length === outcomes;
  return logicAudit(`${name}.yaml`, DESIGNS[name](count), ["explore", "--max-states", "50000000"], isRight);
}

/** One table in four of a service has a double spend, and nothing else blocks. */
function audited(name, size, extension = "json") {
  return logicAudit(`${name}-${size}.${extension}`, DESIGNS[name](size), [], ({ designs: [report] }) => {
    const serious = report.findings.filter(({ severity }) => severity === "critical" || severity === "high");
    const planted = Math.ceil(report.summary.operations.length / 20);
    const isComplete = report.checks.every(({ status }) => status !== "incomplete");
    return isComplete && serious.length === planted && serious.every(({ rule }) => rule === "double-spend");
  });
}

function connected(file, text, isRight) {
  return logicAudit(file, text, [], ({ designs: [{ findings, checks }] }) => {
    const serious = findings.filter(({ severity }) => severity === "critical" || severity === "high");
    return checks.every(({ status }) => status !== "incomplete") && isRight(serious);
  });
}

/** Which of two rides gets the last of a wallet depends on the order of their messages, and that is found too. */
function rented(size) {
  return connected(`rentals-${size}.json`, rentals(size), (serious) => {
    const races = serious.filter(({ rule }) => rule !== "event-reordering");
    return races.length > 0 && races.every(({ subject }) => subject === "cashback");
  });
}

const rendered = connected(
  "render-farm.yaml",
  renderFarm(),
  (serious) => serious.some(({ rule }) => rule === "dual-write") && serious.some(({ subject }) => subject === "abort"),
);

/** Both sides come from one process. */
function edited(text, from, to) {
  let times;
  return {
    ours: async () => {
      times = await watched("watched.json", text, text.replace(from, to), folder);
      return { seconds: times.again };
    },
    theirs: () => ({ seconds: times.first }),
  };
}

function inFolder(threads) {
  return () => {
    mkdirSync(join(folder, "many"), { recursive: true });
    for (let size = 100; size < 140; size += 5)
      writeFileSync(join(folder, "many", `service-${size}.json`), DESIGNS.service(size));
    const run = measured(["many"], folder, { LOGIC_AUDIT_THREADS: threads });
    if (run.answer.designs.length !== 8) throw new Error("a design has no report");
    return run;
  };
}

/** From the model's text to its verdict, the C compile included, as a user of SPIN waits for it. */
function spun(name, count) {
  return () => {
    writeFileSync(join(folder, "model.pml"), MODELS[name](count));
    const run = timed("sh", ["-c", "spin -a model.pml && gcc -O2 -DSAFETY -w -o pan pan.c && ./pan"], folder);
    if (!run.stdout.includes("errors: 0")) throw new Error("SPIN gave no verdict: install spin and gcc");
    return run;
  };
}

const bareNode = () => timed(process.execPath, ["-e", "0"], folder);

const COMPARISONS = [
  { name: "2 checkouts / SPIN", ours: explored("checkouts", 2, 3), theirs: spun("checkouts", 2), most: 0.15, runs: 5 },
  { name: "8 checkouts / SPIN", ours: explored("checkouts", 8, 92), theirs: spun("checkouts", 8), most: 0.02, runs: 1 },
  { name: "ring of 8 / SPIN", ours: explored("ring", 8, 47), theirs: spun("ring", 8), most: 0.3, runs: 3 },
  { name: "20 operations / Node", ours: audited("service", 20), theirs: bareNode, most: 12, runs: 5 },
  { name: "200 operations / Node", ours: audited("service", 200), theirs: bareNode, most: 45, runs: 3 },
  {
    name: "2,000 / 200 operations",
    ours: audited("service", 2000),
    theirs: audited("service", 200),
    most: 12,
    runs: 1,
  },
  { name: "render farm / Node", ours: rendered, theirs: bareNode, most: 60, runs: 3 },
  { name: "20 connected / Node", ours: rented(20), theirs: bareNode, most: 50, runs: 3 },
  { name: "200 / 20 connected", ours: rented(200), theirs: rented(20), most: 15, runs: 1 },
  {
    name: "an edit / first audit",
    ...edited(rentals(20), "parked + 1 WHERE id = :id", "parked + 2 WHERE id = :id"),
    most: 0.2,
    runs: 3,
  },
  {
    name: "moved lines / first audit",
    ...edited(rentals(20), '"operations": {', '"operations": {\n'),
    most: 0.2,
    runs: 3,
  },
  { name: "a folder, 2 threads / 1", ours: inFolder("2"), theirs: inFolder("1"), most: 0.8, runs: 1 },
  {
    name: "300 KB / 30 KB Markdown",
    ours: audited("document", 300, "md"),
    theirs: audited("document", 30, "md"),
    most: 12,
    runs: 1,
  },
  { name: "1,000 states / Node", ours: audited("lifecycle", 1000), theirs: bareNode, most: 120, runs: 3 },
  { name: "1,000 tables / Node", ours: audited("schema", 1000), theirs: bareNode, most: 120, runs: 3 },
];

async function compare({ name, ours, theirs, most, runs }) {
  const pairs = [];
  while (pairs.length < runs) pairs.push({ own: await ours(), other: theirs() });
  const ratioOf = ({ own, other }) => own.seconds / other.seconds;
  const median = pairs.sort((a, b) => ratioOf(a) - ratioOf(b))[runs >> 1];
  const { own, other } = median;
  const times = `${own.seconds.toFixed(2)} s / ${other.seconds.toFixed(2)} s`;
  const { megabytes = 0 } = own;
  const memory = megabytes > 0 ? `, ${Math.round(megabytes)} MB` : "";
  console.log(`${name}: ${times} = ${ratioOf(median).toFixed(2)} (at most ${most})${memory}`);
  return ratioOf(median) <= most && megabytes < MOST_MEGABYTES;
}

for (const comparison of COMPARISONS.filter(({ name }) => name.includes(process.argv[2] ?? ""))) {
  try {
    if (!(await compare(comparison))) process.exitCode = 1;
  } catch (error) {
    console.log(`${comparison.name}: ${error.message}`);
    process.exitCode = 1;
  }
}
