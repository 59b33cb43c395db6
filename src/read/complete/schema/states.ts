import { groupBy, unique } from "../../../model/collections.js";
import { type Design, named, type Operation } from "../../../model/design.js";
import type { Column, Entity, Mirror } from "../../../model/entity.js";
import type { Expr, Value } from "../../../model/sql.js";
import { compact, literal } from "../../../sql/build.js";
import { NameIndex, spellingKey } from "../../names.js";
import { type Link, variableKey } from "../steps/links.js";
import { everywhere, mapStep, mapSteps, type StepChange } from "../steps/map-step.js";

/** The states that one column holds. */
interface Field {
  readonly strict: NameIndex<{ readonly name: string }>;
  /** Also takes "in review" for `in_review`, as prose needs. */
  readonly loose: NameIndex<{ readonly name: string }>;
}

function fieldsOf(entities: readonly Entity[]): Map<Column, Field> {
  const fields = new Map<Column, Field>();
  for (const { columns, lifecycles } of entities) {
    for (const column of columns) {
      const lifecycle = lifecycles.find(({ field }) => field === column.name);
      const states = lifecycle?.states ?? column.allowed?.map((name) => ({ name }));
      if (!states) continue;
      fields.set(column, { strict: NameIndex.of(states), loose: NameIndex.of(states, spellingKey) });
    }
  }
  return fields;
}

/** Spells every state as its lifecycle does, wherever a value meets a column that holds states. */
export class States {
  private readonly fields: Map<Column, Field>;
  private readonly fieldsOfVariable: Map<string, Field[]>;
  private readonly respelled = new Map<Expr, Expr>();
  private readonly change: StepChange = everywhere((expr) => this.respelled.get(expr) ?? expr);

  constructor(
    private readonly design: Design,
    links: readonly Link[],
  ) {
    this.fields = fieldsOf(design.entities);
    const held = links.flatMap(({ holder, other }) => {
      const field = other.is === "column" ? this.fields.get(other.column) : undefined;
      return field && holder.is === "variable" ? [{ key: holder.key, field }] : [];
    });
    const groups = [...groupBy(held, ({ key }) => key)];
    this.fieldsOfVariable = new Map(groups.map(([key, group]) => [key, unique(group.map(({ field }) => field))]));
    for (const link of links) this.follow(link);
  }

  /** A value that a scenario gives a column. */
  stored(table: string, name: string, value: Value): Value {
    const column = named(named(this.design.entities, table)?.columns ?? [], name);
    const field = column && this.fields.get(column);
    if (!field || value === null || (typeof value === "number" && column.kind !== "text" && column.type)) return value;
    return typeof value === "string" || column.kind === "text"
      ? (field.strict.get(String(value))?.name ?? value)
      : value;
  }

  /** A value that a scenario or `params` gives a parameter. */
  passed(operation: Operation, name: string, value: Value): Value {
    const fields = this.fieldsOfVariable.get(variableKey(operation, name)) ?? [];
    return typeof value === "string"
      ? (fields.map(({ strict }) => strict.get(value)).find(Boolean)?.name ?? value)
      : value;
  }

  /** The design with its states respelled, given its entities as they are by now. */
  apply(entities: readonly Entity[]): Design {
    const { design, change } = this;
    return {
      ...design,
      entities: entities.map((entity) => this.entity(entity)),
      resources: design.resources.map((each) =>
        each.mirrors ? { ...each, mirrors: this.mirror(each.mirrors) } : each,
      ),
      invariants: design.invariants.map((each) => ({ ...each, never: change.statement(each.never) })),
      operations: design.operations.map((operation) => this.operation(operation)),
    };
  }

  private follow({ holder, other, suspected }: Link): void {
    if (other.is !== "literal" || typeof other.expr.value !== "string") return;
    const text = other.expr.value;
    const direct = holder.is === "column" ? this.fields.get(holder.column) : undefined;
    const held = holder.is === "variable" ? this.fieldsOfVariable.get(holder.key) : undefined;
    const fields = direct ? [direct] : (held ?? []);
    const state = fields.map((field) => (suspected ? field.loose : field.strict).get(text)).find(Boolean);
    if (state && state.name !== text) this.respelled.set(other.expr, literal(state.name));
  }

  private mirror<M extends Mirror>(mirror: M): M {
    return { ...mirror, query: this.change.statement(mirror.query) };
  }

  private entity(entity: Entity): Entity {
    if (!this.respelled.size) return entity;
    const spell = (expr: Expr | undefined): Expr | undefined => expr && this.change.expression(expr);
    return {
      ...entity,
      columns: entity.columns.map((column) => compact({ ...column, default: spell(column.default) })),
      keys: entity.keys.map((key) => compact({ ...key, where: spell(key.where) })),
      checks: entity.checks.map((check) => ({ ...check, condition: this.change.expression(check.condition) })),
      mirrors: entity.mirrors.map((mirror) => this.mirror(mirror)),
    };
  }

  private operation(operation: Operation): Operation {
    const steps = this.respelled.size
      ? mapSteps(operation.steps, (step) => mapStep(step, this.change))
      : operation.steps;
    const params = Object.entries(operation.params ?? {}).map(([name, values]) => [
      name,
      values.map((value) => this.passed(operation, name, value)),
    ]);
    return { ...operation, steps, ...(operation.params && { params: Object.fromEntries(params) }) };
  }
}
