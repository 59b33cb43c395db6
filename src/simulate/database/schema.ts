import { remembered } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import { ENGINES, engineOf } from "../../model/engines/index.js";
import { type DeletePolicy, type Entity, emptyEntity, primaryKeyOf, type Reference } from "../../model/entity.js";
import type { BaseDialect, Dialect } from "../../model/sql.js";
import { type Features, featuresOf } from "./features.js";
import { Names } from "./short-names.js";
import { Table } from "./table.js";

export interface ForeignKey {
  readonly child: Table;
  readonly columns: readonly string[];
  readonly parent: Table;
  readonly parentColumns: readonly string[];
  readonly onDelete: DeletePolicy;
  readonly onUpdate?: Reference["onUpdate"];
  readonly cleared?: readonly string[];
  readonly deferred: boolean;
}

export type Described = Pick<Design, "database" | "stores" | "entities"> & Partial<Pick<Design, "operations">>;

/** A design's tables, each built when it is first used, for the statements of one engine. */
export class Schema {
  readonly dialect: BaseDialect;
  readonly features: Features;
  readonly hasTriggers: boolean;
  readonly #entities: readonly Entity[];
  readonly #positions: ReadonlyMap<string, number>;
  readonly #tables = new Map<string, Table>();
  readonly #outgoing = new Map<Table, readonly ForeignKey[]>();
  readonly #incoming = new Map<Table, readonly ForeignKey[]>();
  #childNames?: Map<string, Set<string>>;

  constructor(
    private readonly design: Described,
    readonly engine: Dialect = design.database,
    readonly names = new Names(),
    private readonly siblings = new Map<Dialect, Schema>(),
  ) {
    siblings.set(engine, this);
    this.features = featuresOf(design.operations ?? []);
    this.hasTriggers = design.entities.some(({ triggers }) => triggers);
    this.dialect = ENGINES[engine].base;
    this.#entities = design.entities;
    this.#positions = new Map(design.entities.map((entity, position) => [entity.name, position]));
  }

  /** The same tables, for the statements of another engine. */
  on(engine: Dialect): Schema {
    return this.siblings.get(engine) ?? new Schema(this.design, engine, this.names, this.siblings);
  }

  /** A name that the design lacks is a table with no columns. */
  table(name: string): Table {
    return remembered(this.#tables, name, () => {
      const position = this.#positions.get(name) ?? this.#entities.length;
      const owner = this.design.stores ? this.on(engineOf(this.design, this.#entities[position])) : this;
      if (owner !== this) return owner.table(name);
      return new Table(
        this,
        this.#entities[position] ?? emptyEntity(name, { file: "", line: 0, start: 0, end: 0 }),
        position,
      );
    });
  }

  keysFrom(child: Table): readonly ForeignKey[] {
    return remembered(this.#outgoing, child, () =>
      child.entity.references.flatMap((reference) => this.#foreignKey(child, reference)),
    );
  }

  keysTo(parent: Table): readonly ForeignKey[] {
    return remembered(this.#incoming, parent, () =>
      [...this.#childrenOf(parent.name)]
        .flatMap((child) => this.keysFrom(this.table(child)))
        .filter((key) => key.parent === parent),
    );
  }

  #childrenOf(parent: string): Iterable<string> {
    if (!this.#childNames) {
      const children = new Map<string, Set<string>>();
      for (const { name, references } of this.#entities) {
        for (const reference of references) remembered(children, reference.parent, () => new Set()).add(name);
      }
      this.#childNames = children;
    }
    return this.#childNames.get(parent) ?? [];
  }

  #foreignKey(child: Table, reference: Reference): ForeignKey[] {
    const { columns, onDelete, onUpdate, cleared } = reference;
    if (!reference.enforced || columns.length === 0) return [];
    const parent = this.table(reference.parent);
    const parentColumns = reference.parentColumns.length ? reference.parentColumns : primaryKeyOf(parent.entity);
    const fits = parentColumns.length === columns.length && parentColumns.every((name) => parent.columns.has(name));
    return fits
      ? [{ child, columns, parent, parentColumns, onDelete, onUpdate, cleared, deferred: reference.deferred === true }]
      : [];
  }
}
