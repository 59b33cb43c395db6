import { DIALECTS } from "../../model/engines/index.js";
import { ddlDraft } from "../ddl.js";
import type { Draft, Settings } from "../draft.js";
import type { Range, Source } from "../source.js";
import {
  readAcceptance,
  readAnswer,
  readExternal,
  readInvariant,
  readQueue,
  readResource,
  readScenario,
} from "./declarations.js";
import { readEntity } from "./entity.js";
import { readLifecycle } from "./lifecycle.js";
import { child, choiceOf, countOf, itemsOf, type Node, type Pair, pairsOf, scalarsOf, textOf } from "./node.js";
import { readOperation } from "./operation.js";
import { contentOf, parseYaml } from "./parse.js";
import { slice } from "./placed-text.js";
import { YamlReader } from "./reader.js";
import { readUnstated } from "./unstated.js";
import { shapeProblems, versionProblem } from "./validate.js";

function readSettings(root: Node): Settings {
  // PostgreSQL stands in for `other`.
  const stores = pairsOf(child(root, "stores")).map(
    ({ key, value }) => [key.text.trim(), choiceOf(value, DIALECTS) ?? "postgres"] as const,
  );
  return {
    title: textOf(child(root, "title")),
    database: choiceOf(child(root, "database"), DIALECTS),
    stores: stores.length > 0 ? new Map(stores) : undefined,
    isolation: choiceOf(child(root, "isolation"), ["read committed", "repeatable read", "serializable"]),
    instances: countOf(child(root, "instances")),
  };
}

function readDeclarations(root: Node, source: Source): Draft[] {
  const reading = new YamlReader(({ start, end }) => slice(source, start, end));
  const under = (key: string): Pair[] => pairsOf(child(root, key));
  const settings = readSettings(root);
  const schemas = scalarsOf(child(root, "schema")).map(({ text, spanAt }) => {
    const ddl = ddlDraft(text, spanAt, "declared", settings.database);
    return { ...ddl, settings: { foreignKeys: ddl.settings?.foreignKeys } };
  });
  const draft: Draft = {
    rank: "declared",
    settings,
    includes: scalarsOf(child(root, "include")).map(({ text, span }) => ({ path: text.trim(), span })),
    entities: under("entities").map((pair) => readEntity(pair, reading)),
    lifecycles: under("entities").flatMap(({ key, value }) =>
      itemsOf(child(value, "lifecycle")).map((node) => readLifecycle(key.text.trim(), node, reading)),
    ),
    resources: under("resources").map((pair) => readResource(pair, reading)),
    queues: under("queues").map((pair) => readQueue(pair, reading)),
    externals: under("externals").map(readExternal),
    operations: under("operations").map((pair) => readOperation(pair, reading)),
    invariants: under("invariants").flatMap((pair) => readInvariant(pair, reading)),
    scenarios: under("scenarios").map((pair) => readScenario(pair, reading)),
    unstated: under("unstated").flatMap((pair) =>
      readUnstated(pair, reading, (part) => readDeclarations(part, source)),
    ),
    answers: under("answers").flatMap((pair) => readAnswer(pair, reading)),
    accepted: itemsOf(child(root, "accepted")).flatMap((node) => readAcceptance(node, reading)),
  };
  return [...schemas, { ...draft, unread: reading.unread, problems: reading.problems }];
}

/** One mapping in the design format. */
export function readTree(root: Node, source: Source): Draft[] {
  const later = versionProblem(root);
  if (later) return [{ rank: "declared", problems: [later] }];
  const drafts = readDeclarations(root, source);
  const own = drafts.at(-1);
  return drafts.with(-1, { rank: "declared", ...own, problems: [...shapeProblems(root), ...(own?.problems ?? [])] });
}

function readRoots(source: Source, range: Range, rootOf: (document: Node) => Node | undefined): Draft[] {
  const { documents, problems } = parseYaml(source, range);
  const drafts = documents.flatMap((document) => rootOf(document) ?? []).flatMap((root) => readTree(root, source));
  return [{ rank: "declared", span: source.spanAt(range.start, range.end), problems }, ...drafts];
}

/** A YAML or JSON file, or the lines between a fence's marks, which may stand in a list or a quotation. */
export function readYaml(source: Source, range: Range = contentOf(source)): Draft[] {
  return readRoots(source, range, (document) => document);
}

/** The `logic_audit` mapping in the lines of front matter. The rest of it belongs to other tools. */
export function readFrontMatter(source: Source, range: Range): Draft[] {
  if (!/^["']?logic_audit["']?[ \t]*:/m.test(source.text.slice(range.start, range.end))) return [];
  return readRoots(source, range, (document) => {
    const value = child(document, "logic_audit");
    if (value?.kind !== "scalar" || document.kind !== "mapping") return value;
    // `logic_audit: 1` gives only the version.
    return { ...document, pairs: new Map([...document.pairs].filter(([key]) => key === "logic_audit")) };
  });
}
