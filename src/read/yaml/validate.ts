import type { ErrorObject, ValidateFunction } from "ajv";
import validateDesign from "#validators/design";
import type { Problem } from "../../model/source.js";
import { didYouMean } from "../suggest.js";
import { child, choiceOf, countOf, flagOf, isBlank, type Node, plainOf, textOf } from "./node.js";

const KINDS: Readonly<Record<string, string>> = {
  string: "text",
  object: "a mapping of `key: value` lines",
  array: "a list",
  integer: "a whole number",
  boolean: "true or false",
};
const NEEDS: Readonly<Record<string, string>> = {
  reason: "Add `reason:` and say why the risk is acceptable.",
  never: "Add `never:` with a SELECT that must return no rows.",
  ask: "Add `ask:` with a question whose safer answer is yes.",
  requests: "Add `requests:` with a list of the operations to run.",
};

interface Site {
  readonly node: Node;
  /** The nearest key above it, and where to point. */
  readonly key: string;
  readonly span: Problem["span"];
}

function siteOf(root: Node, pointer: string): Site {
  let site: Site = { node: root, key: "", span: root.span };
  for (const part of pointer.split("/").slice(1)) {
    const { node, key } = site;
    const pair = node.kind === "mapping" ? node.pairs.get(part.replaceAll("~1", "/").replaceAll("~0", "~")) : undefined;
    const item = node.kind === "list" ? node.items[Number(part)] : undefined;
    if (pair) site = { node: pair.value, key: pair.key.text, span: pair.key.span };
    else if (item) site = { node: item, key, span: item.span };
  }
  return site;
}

function quoted(words: readonly string[]): string {
  return words.map((word) => `\`${word}\``).join(", ");
}

function unknownKey({ node, key, span }: Site, error: ErrorObject): Problem {
  const name = String(error.params.additionalProperty);
  const known = Object.keys(error.parentSchema?.properties ?? {}).filter((each) => each !== "$schema");
  return {
    span: (node.kind === "mapping" && node.pairs.get(name)?.key.span) || span,
    message: `unknown key \`${name}\`${key && ` in \`${key}\``}`,
    mend: didYouMean(name, known) ?? `The keys here are ${quoted(known)}. Begin a key of your own with \`x-\`.`,
  };
}

function wrongChoice({ node, key, span }: Site, error: ErrorObject): Problem | undefined {
  const options = (error.params.allowedValues as unknown[]).map(String);
  if (isBlank(node) || choiceOf(node, options)) return undefined;
  const text = textOf(node);
  const all = `Use one of ${quoted(options)}${key === "trigger" ? ", `{queue: NAME}`, `{evict: RESOURCE}`" : ""}.`;
  if (text === undefined) return { span, message: `\`${key}\` must be one word`, mend: all };
  return { span, message: `\`${key}\` cannot be \`${text}\``, mend: didYouMean(text, options) ?? all };
}

/** Takes what people mean: a key left empty, `yes` for true, a number in quotes, a name that looks like a number. */
function isForgiven({ node }: Site, types: readonly string[], error: ErrorObject): boolean {
  if (node.kind !== "scalar") return false;
  if (node.value === null) return !error.parentSchema?.required;
  if (types.includes("boolean") && flagOf(node) !== undefined) return true;
  return types.includes("string") || (types.includes("integer") && countOf(node) !== undefined);
}

function wrongType(site: Site, error: ErrorObject): Problem | undefined {
  const types: string[] = [error.params.type].flat();
  if (isForgiven(site, types, error)) return undefined;
  const shown = types.filter((type) => type !== "boolean" || types.length === 1).flatMap((type) => KINDS[type] ?? []);
  const isItem = /\/\d+$/.test(error.instancePath) && site.span === site.node.span;
  const subject = site.key ? `${isItem ? "each item of " : ""}\`${site.key}\`` : "a design";
  const mend =
    site.node.kind === "mapping" && types.includes("string")
      ? "Put quotes around text that holds `: ` or starts with `{`."
      : `Write it as ${shown[0]}.${error.parentSchema?.description ? ` ${error.parentSchema.description}` : ""}`;
  return { span: site.span, message: `${subject} must be ${shown.join(" or ")}`, mend };
}

function problemOf(site: Site, error: ErrorObject): Problem | undefined {
  const { key, span } = site;
  const missing = String(error.params.missingProperty);
  switch (error.keyword) {
    case "additionalProperties":
      return unknownKey(site, error);
    case "enum":
      return wrongChoice(site, error);
    case "type":
      return wrongType(site, error);
    case "required":
      return {
        span,
        message: `an entry of \`${key}\` has no \`${missing}\``,
        mend: NEEDS[missing] ?? `Add \`${missing}:\`.`,
      };
    case "minimum":
      return { span, message: `\`${key}\` must be at least 1`, mend: "Raise it, or leave the key out." };
    case "minProperties":
      return { span, message: `\`${key}\` is empty`, mend: "Write `{queue: NAME}` or `{evict: RESOURCE}`." };
    default:
      return undefined;
  }
}

/** A later version may mean anything, so nothing else is said about such a design. */
export function versionProblem(root: Node): Problem | undefined {
  const version = child(root, "logic_audit");
  if (!version || !(Number(textOf(version)) > 1)) return undefined;
  const message = `this design is in format version ${textOf(version)}, and this release reads version 1`;
  return { span: version.span, message, mend: "Upgrade logic-audit." };
}

/** Everything in a document that the published schema does not allow. */
export function shapeProblems(root: Node, validate: ValidateFunction = validateDesign): Problem[] {
  if (validate(plainOf(root))) return [];
  return (validate.errors ?? []).flatMap((error) => problemOf(siteOf(root, error.instancePath), error) ?? []);
}
