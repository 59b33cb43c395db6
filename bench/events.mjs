// Times `investigate` on 100,000 and on 1,000,000 events. Build first. Usage: node bench/events.mjs [SHAPE...]
// Fails if ten times the events take more than 12 times as long, or 512 MB, or if a planted fault is missed.

import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { measured } from "./measure.mjs";

const [SMALL, LARGE] = [100_000, 1_000_000];
const [MOST_RATIO, MOST_MEGABYTES] = [12, 512];
const BATCH = 10_000;
const START = Date.UTC(2026, 2, 1);

/** `entities` share the events in turn. Every `repeatEvery`th event is logged twice. */
const SHAPES = {
  jsonl: { format: "jsonl", entities: (count) => count / 10, repeatEvery: 10_007 },
  csv: { format: "csv", entities: (count) => count / 10, repeatEvery: 10_007 },
  "one-entity": { format: "jsonl", entities: () => 1, repeatEvery: 10_007 },
  "all-distinct": { format: "jsonl", entities: (count) => count, repeatEvery: 10_007 },
  "all-faulty": { format: "jsonl", entities: (count) => count / 10, repeatEvery: 1 },
};

function eventAt(index, entities) {
  const version = Math.floor(index / entities);
  return {
    event_id: `3f2c9a1e-7b4d-4c58-9e06-${index.toString(16).padStart(12, "0")}`,
    entity: `orders:${index % entities}`,
    operation: "update",
    worker_id: `worker-${index % 8}`,
    previous_version: version,
    new_version: version + 1,
    previous_value: `total ${index - entities}`,
    new_value: `total ${index}`,
    result: "success",
    published_at: new Date(START + index * 10).toISOString(),
    consumed_at: new Date(START + index * 10 + 5).toISOString(),
  };
}

/** Gives the number of entities with a repeated event. */
function writeEvents(file, { format, entities, repeatEvery }, count) {
  const lineOf = (event) => (format === "csv" ? Object.values(event).join(",") : JSON.stringify(event));
  const faulty = new Set();
  let lines = format === "csv" ? [Object.keys(eventAt(0, 1)).join(",")] : [];
  writeFileSync(file, "");
  for (let index = 0, written = 0; written < count; index++) {
    const event = eventAt(index, entities(count));
    const copies = index % repeatEvery === 0 ? 2 : 1;
    if (copies > 1) faulty.add(event.entity);
    lines.push(...Array(copies).fill(lineOf(event)));
    written += copies;
    if (lines.length < BATCH && written < count) continue;
    appendFileSync(file, `${lines.join("\n")}\n`);
    lines = [];
  }
  return faulty.size;
}

function measure(folder, shape, count) {
  const planted = writeEvents(join(folder, `events.${shape.format}`), shape, count);
  writeFileSync(join(folder, "evidence.yaml"), `events: events.${shape.format}\n`);
  const { answer, seconds, cpuSeconds, megabytes } = measured(["investigate", "evidence.yaml"], folder);
  const { findings, omitted } = answer;
  const found = findings.length + omitted.reduce((sum, { subjects }) => sum + subjects.length, 0);
  if (found !== planted) throw new Error(`${planted} faults were planted, and ${found} found`);
  return { seconds, cpu: cpuSeconds, megabytes };
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SHAPES);
const folder = mkdtempSync(join(tmpdir(), "logic-audit-bench-"));
try {
  for (const name of names) {
    if (!Object.hasOwn(SHAPES, name)) throw new Error(`The shapes are ${Object.keys(SHAPES).join(", ")}`);
    const [small, large] = [SMALL, LARGE].map((count) => measure(folder, SHAPES[name], count));
    const growth = (key) =>
      `${small[key].toFixed(1)} s -> ${large[key].toFixed(1)} s (${(large[key] / small[key]).toFixed(1)}x)`;
    console.log(
      `${name.padEnd(13)} time ${growth("seconds")}, CPU ${growth("cpu")}, peak ${large.megabytes.toFixed(0)} MB`,
    );
    if (large.seconds > small.seconds * MOST_RATIO || large.megabytes >= MOST_MEGABYTES) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
