// Times whole runs of the built command beside SPIN, bare Node and itself. Usage: npm run bench -- [FILTER]
// A time counts only when the answer is right. The comparisons with SPIN need `spin` and `gcc`.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DESIGNS } from "./designs.mjs";
import { measured, timed } from "./measure.mjs";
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
  { name: "2 checkouts / SPIN", ours: explored("checkouts", 2, 3), theirs: spun("checkouts", 2), most: 0.25, runs: 5 },
  { name: "8 checkouts / SPIN", ours: explored("checkouts", 8, 92), theirs: spun("checkouts", 8), most: 0.1, runs: 1 },
  { name: "ring of 8 / SPIN", ours: explored("ring", 8, 47), theirs: spun("ring", 8), most: 1, runs: 3 },
  { name: "20 operations / Node", ours: audited("service", 20), theirs: bareNode, most: 20, runs: 5 },
  { name: "200 operations / Node", ours: audited("service", 200), theirs: bareNode, most: 120, runs: 3 },
  {
    name: "2,000 / 200 operations",
    ours: audited("service", 2000),
    theirs: audited("service", 200),
    most: 12,
    runs: 1,
  },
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

function compare({ name, ours, theirs, most, runs }) {
  const pairs = Array.from({ length: runs }, () => ({ own: ours(), other: theirs() }));
  const ratioOf = ({ own, other }) => own.seconds / other.seconds;
  const median = pairs.sort((a, b) => ratioOf(a) - ratioOf(b))[runs >> 1];
  const { own, other } = median;
  const times = `${own.seconds.toFixed(2)} s / ${other.seconds.toFixed(2)} s`;
  console.log(`${name}: ${times} = ${ratioOf(median).toFixed(2)} (at most ${most}), ${Math.round(own.megabytes)} MB`);
  return ratioOf(median) <= most && own.megabytes < MOST_MEGABYTES;
}

for (const comparison of COMPARISONS.filter(({ name }) => name.includes(process.argv[2] ?? ""))) {
  try {
    if (!compare(comparison)) process.exitCode = 1;
  } catch (error) {
    console.log(`${comparison.name}: ${error.message}`);
    process.exitCode = 1;
  }
}
