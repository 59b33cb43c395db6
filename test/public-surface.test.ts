import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { CATALOGUE } from "../src/checks/rules.js";
import { SETTING_KEYS } from "../src/cli/designs/config.js";
import { EXIT } from "../src/cli/errors.js";
import { AUDIT, COMMANDS } from "../src/cli/registry.js";
import * as library from "../src/index.js";
import { EVIDENCE_RULES } from "../src/investigate/rules/index.js";

const read = (path) => readFileSync(path, "utf8");

function commandLines([name, { operands, options }]) {
  const flags = options.map(
    ({ flags, argChoices }) => `${name} ${flags}${argChoices ? `: ${argChoices.join(" | ")}` : ""}`,
  );
  // A call that leaves out a last, optional operand is a form of its own, so that one can be added.
  const words = Object.keys(operands);
  const forms = words.length > 1 && words.at(-1).startsWith("[") ? [words.slice(0, -1), words] : [words];
  return [...forms.map((form) => [name, ...form].join(" ")), ...flags];
}

/** Each field by its path. `?` marks one that may be absent. */
function fieldLines(path, schema) {
  if (schema.items) return fieldLines(`${path}[]`, schema.items);
  if (!schema.properties) {
    const { $ref, enum: values, type, const: only, oneOf, allOf } = schema;
    const named = (each) => each.$ref?.split("/").at(-1) ?? [];
    return [
      `${path}: ${$ref ? named(schema) : (values ?? (oneOf ?? allOf)?.flatMap(named) ?? [type ?? only]).join(" | ")}`,
    ];
  }
  return Object.entries(schema.properties).flatMap(([key, field]) =>
    fieldLines(`${path}.${key}${schema.required.includes(key) ? "" : "?"}`, field),
  );
}

function typeNames() {
  const source = read("src/index.ts");
  const own = [...source.matchAll(/^export (?:interface|type) (\w+)/gm)].map(([, name]) => name);
  const passedOn = [...source.matchAll(/^export type \{([^}]+)\}/gm)].flatMap(([, names]) =>
    names.match(/\w+(?=\s*(?:,|$))/g),
  );
  return [...own, ...passedOn].sort().map((name) => `type ${name}`);
}

function linesBySection(text) {
  const sections = text
    .split(/^# /m)
    .slice(1)
    .map((section) => section.trim().split("\n"));
  return new Map(sections.map(([title, ...lines]) => [title, lines]));
}

// A line may be added to the snapshot (vitest -u). Changing or removing one breaks somebody's script, and fails even then.
it("keeps the public surface", async () => {
  const { bin, exports } = JSON.parse(read("package.json"));
  const schema = JSON.parse(read("schemas/report.schema.json"));
  const scan = JSON.parse(read("schemas/scan.schema.json"));
  const parts = {
    package: [...Object.keys(bin), ...Object.keys(exports)],
    library: [...Object.keys(library).sort(), ...typeNames()],
    commands: Object.entries({ "logic-audit": AUDIT, ...COMMANDS })
      .flatMap(commandLines)
      .sort(),
    "exit status": Object.entries(EXIT).map(([name, status]) => `${status} ${name}`),
    settings: SETTING_KEYS,
    "action inputs": Object.keys(parse(read("action.yml")).inputs),
    "JSON report": Object.entries({ report: schema, ...schema.definitions }).flatMap(([name, part]) =>
      fieldLines(name, part),
    ),
    "JSON scan": Object.entries({ report: scan, ...scan.definitions }).flatMap(([name, part]) =>
      fieldLines(name, part),
    ),
    rules: CATALOGUE.map(({ check, id }) => `${check}: ${id}`),
    "evidence rules": EVIDENCE_RULES.map(({ id }) => id),
  };
  const released = linesBySection(read("test/public-surface.txt"));
  const sections = Object.entries(parts).map(([title, lines]) => {
    const old = released.get(title) ?? [];
    expect(lines, title).toEqual(expect.arrayContaining(old));
    return `# ${title}\n${[...old, ...lines.filter((line) => !old.includes(line))].join("\n")}\n`;
  });
  expect(Object.keys(parts)).toEqual(expect.arrayContaining([...released.keys()]));
  await expect(sections.join("\n")).toMatchFileSnapshot("public-surface.txt");
});
