import { machinesOf, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { isRequired } from "../../analysis/relations/relations.js";
import { spokenDuration } from "../../analysis/wording.js";
import { unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import { type Column, type Entity, primaryKeyOf, type Reference, type Transition } from "../../model/entity.js";
import { GENERATED_MARK } from "../generated.js";
import { blocks } from "../markdown/blocks.js";
import { fenced, text } from "../markdown/escape.js";
import { label } from "../markdown/sequence.js";

const PLAIN_NAME = /^[A-Za-z]\w*$/;
const KEYWORD =
  /^(state|note|class|classDef|style|direction|end|as|click|scale|hide|default|href|s\d+|stateDiagram|erDiagram|acc(Title|Descr)|root(_start|_end)?|subgraph)$/i;

function isPlain(name: string): boolean {
  return PLAIN_NAME.test(name) && !KEYWORD.test(name);
}

/** Mermaid finds `direction LR` anywhere in a line, also in quotes. */
function caption(raw: string): string {
  return label(raw).replace(/(?<=direction) (?=\s*(?:TB|BT|RL|LR))/gi, "#32;");
}

function captionOf({ event, after, guard, effects }: Transition): string {
  const parts = [
    event && caption(event),
    after !== undefined && `after ${spokenDuration(after)}`,
    guard && `[${caption(guard)}]`,
    effects.length > 0 && `/ ${caption(effects.join(", "))}`,
  ].filter(Boolean);
  return parts.length > 0 ? `: ${parts.join(" ")}` : "";
}

function stateDiagram({ states, initial, lifecycle }: StateMachine): string[] {
  const ids = new Map(unique([...states, ...initial]).map((name, index) => [name, isPlain(name) ? name : `s${index}`]));
  return [
    "stateDiagram-v2",
    ...[...ids].map(([name, id]) => (id === name ? id : `state "${caption(name)}" as ${id}`)),
    ...initial.map((name) => `[*] --> ${ids.get(name)}`),
    ...lifecycle.transitions.map((move) => `${ids.get(move.from)} --> ${ids.get(move.to)}${captionOf(move)}`),
    ...lifecycle.terminal.map((name) => `${ids.get(name)} --> [*]`),
  ];
}

/** Always in quotes: each release of Mermaid may make a keyword of another word. */
function entityName(name: string): string {
  return `"${caption(name)}"`;
}

/** An attribute's type and name are bare words, with no way to quote them. */
function word(raw: string): string {
  return raw.replace(/[^\p{L}\p{N}_]+/gu, "_").replace(/^(?=\d|$|[pfu]k$)/i, "_");
}

function attributeOf(entity: Entity, { name, type }: Column): string {
  const marks = [
    primaryKeyOf(entity).includes(name) && "PK",
    entity.references.some(({ columns, enforced }) => enforced && columns.includes(name)) && "FK",
    entity.keys.some(({ kind, columns, where }) => kind === "unique" && !where && columns.join() === name) && "UK",
  ].filter(Boolean);
  return `  ${word(type.replace(/\s*\(.*/s, "") || "unknown")} ${word(name)} ${marks.join(", ")}`.trimEnd();
}

function relationOf(child: Entity, reference: Reference): string {
  const { parent, columns, enforced, onDelete } = reference;
  const isSingle = child.keys.some(
    (key) => key.kind !== "index" && !key.where && key.columns.join() === columns.join(),
  );
  const line = `${isRequired({ child, reference }) ? "||" : "|o"}${enforced ? "--" : ".."}${isSingle ? "o|" : "o{"}`;
  const words = [...columns, ...(onDelete === "unstated" ? [] : [`on delete ${onDelete}`])].join(", ");
  return `${entityName(parent)} ${line} ${entityName(child.name)} : "${caption(words)}"`;
}

function entityDiagram(entities: readonly Entity[]): string[] {
  const boxOf = (entity: Entity): string[] =>
    entity.columns.length === 0
      ? [entityName(entity.name)]
      : [`${entityName(entity.name)} {`, ...entity.columns.map((column) => attributeOf(entity, column)), "}"];
  const lines = entities.flatMap((child) => child.references.map((reference) => relationOf(child, reference)));
  return ["erDiagram", ...entities.flatMap(boxOf), ...lines];
}

function drawing(heading: string, lines: readonly string[]): string {
  return blocks([`## ${text(heading)}`, fenced(lines.join("\n  "), "mermaid")]);
}

/** Markdown with a diagram of each lifecycle and one of the tables; empty when there is nothing to draw. */
export function render(design: Design): string {
  const { entities } = design;
  const hasSchema = entities.some(({ columns, references }) => columns.length + references.length > 0);
  const drawings = blocks([
    ...machinesOf(design).map((machine) =>
      drawing(`${machine.entity.name} ${machine.lifecycle.field}`, stateDiagram(machine)),
    ),
    hasSchema && drawing("Tables", entityDiagram(entities)),
  ]);
  return drawings && blocks([GENERATED_MARK, drawings]);
}
