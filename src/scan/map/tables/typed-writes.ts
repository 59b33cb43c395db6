/** Writes to fields of objects whose class is known, which tell one model's column from its namesakes. */
import type { CallNode, CodeNode } from "../../code.js";
import { isEmpty } from "../../facts/accesses.js";
import type { Facts } from "../../facts/index.js";
import type { Declared, Owner, Unit, Variable } from "../../facts/program.js";
import { itemOf } from "../../facts/types.js";
import { NONE } from "../../nodes.js";
import type { OrmModel } from "./models.js";
import { columnKey } from "./table.js";

export class TypedWrites {
  /** The fields that are set in classes which are no models, by column key. */
  readonly otherNames = new Set<string>();

  private readonly filled = new Set<Variable>();

  constructor(
    private readonly facts: Facts,
    private readonly models: ReadonlyMap<Declared, OrmModel>,
  ) {}

  /** The class of a value, where that settles whose fields it has. */
  classOf(node: CodeNode, unit: Unit): Owner | undefined {
    const { type, owner: made } = this.facts.values.of(node, unit);
    const owner = made ?? type?.owner;
    const isPlain = !!owner?.declared && !owner.declared.isInterface && !owner.heirs.length && !owner.bases.length;
    return isPlain ? owner : undefined;
  }

  note(owner: Owner, name: string, value: CodeNode | undefined, unit: Unit): void {
    const [model, key] = [this.models.get(owner), columnKey(name)];
    // A copy from one row to another brings no value of its own.
    const from = value?.kind === "member" && columnKey(value.name) === key ? this.classOf(value.of, unit) : undefined;
    if (isEmpty(value) || (from && this.models.has(from))) return;
    const column = model?.table.columns.get(key);
    if (column) column.isWritten = true;
    else this.otherNames.add(key);
  }

  /** The first call that is given an empty struct fills it, and unless that is a query it may set any field. */
  noteFilling(call: CallNode, isQuery: boolean, unit: Unit): void {
    for (const arg of unit.language.folderScoped ? call.args : NONE) {
      const local = unit.symbols.get(arg);
      if (local?.kind !== "variable" || local.role !== "local" || this.filled.has(local)) continue;
      this.filled.add(local);
      const startsEmpty = (local.values ?? NONE).every(({ node }) => isEmpty(node));
      if (isQuery || !startsEmpty || local.accesses?.some(({ does }) => does === "grow")) continue;
      const type = this.facts.values.typeOf(local);
      this.loosen(type?.owner ?? itemOf(type)?.owner, 2);
    }
  }

  private loosen(owner: Owner | undefined, depth: number): void {
    const model = owner && this.models.get(owner);
    if (model) model.table.hasLooseWrites = true;
    if (!owner || depth === 0) return;
    const types = [...owner.fields.values()].map((field) => this.facts.values.typeOf(field));
    for (const inner of [...owner.bases, ...types.map((type) => type?.owner ?? itemOf(type)?.owner)])
      this.loosen(inner, depth - 1);
  }
}
