import type { TypeName } from "../code.js";
import type { Shape } from "../languages/language.js";
import { NONE } from "../nodes.js";
import { Vocabulary } from "../words.js";
import type { Modules } from "./modules.js";
import type { Owner, Type, Unit } from "./program.js";

const CAPPED = new Vocabulary("lru lfu bounded ring circular capped");
const EXPIRING = new Vocabulary("ttl expiring expirable");
/** What programs call a map or a set that only adds a lock or a type. */
const WRAPPED = /^(?:Sync|Safe|Concurrent|RW|Typed)?(Map|Set)$/;
const PLAIN = /^(|string|str|bool|boolean|any|Any|object|error|function|enum|Callable|Function|bytes|None|T|K|V)$/;

export function isCollection(shape: Shape | undefined): boolean {
  return shape !== undefined && shape !== "counter";
}

export function itemOf(type: Type | undefined): Type | undefined {
  return isCollection(type?.shape) || type?.name === "array" ? type?.args.at(-1) : undefined;
}

/** Resolves the names of types. */
export class Types {
  private readonly resolved = new Map<TypeName, Type>();

  constructor(private readonly modules: Modules) {}

  of(written: TypeName, unit: Unit): Type {
    const known = this.resolved.get(written);
    if (known) return known;
    // A type may be defined by itself.
    this.resolved.set(written, { name: written.name, args: NONE });
    const type = this.resolve(written, unit);
    this.resolved.set(written, type);
    return type;
  }

  ownerNamed({ name, from }: TypeName, unit: Unit): Owner | undefined {
    const around = from === undefined ? undefined : this.modules.lookUp(unit, from);
    const inModule = around?.kind === "module" ? this.modules.memberOf(around.units, name) : undefined;
    const found = from === undefined ? this.modules.lookUp(unit, name) : inModule;
    return found?.kind === "owner" ? found : undefined;
  }

  /** A class may be a collection itself: by another name, or by inheritance. */
  instance(owner: Owner): Type {
    const { underlying, bases = NONE } = owner.declared ?? {};
    const parents = (underlying ? [underlying] : bases).map((base) => this.of(base, owner.unit));
    const [parent] = parents;
    if (underlying && parent?.owner && owner.methods.size === 0) return parent;
    const collection = parents.find(({ shape }) => isCollection(shape) && shape !== "emitter");
    // A subclass may well bound itself, in methods that stand in for the collection's.
    const shape = underlying || owner.methods.size === 0 ? collection?.shape : undefined;
    return { name: owner.name, owner, shape, args: collection?.args ?? NONE };
  }

  private resolve(written: TypeName, unit: Unit): Type {
    const { name, from } = written;
    const owner = this.ownerNamed(written, unit);
    const { shapes, folderScoped } = unit.language;
    // Each use of such a wrapper has its own bound, which the one map inside it cannot show.
    const wrapped = folderScoped && written.args.length ? WRAPPED.exec(name)?.[1] : undefined;
    if (owner && !wrapped) return this.instance(owner);
    const args = written.args.map((arg) => this.of(arg, unit));
    if (wrapped && !CAPPED.isIn(from ?? "") && !EXPIRING.isIn(from ?? ""))
      return { name, shape: wrapped === "Map" ? "map" : "set", args };
    const shape = shapes.get(`${from}.${name}`) ?? (from && folderScoped ? undefined : shapes.get(name));
    if (shape) return { name, shape, args };
    if (CAPPED.isIn(`${from} ${name}`) || /[a-z]Cache$/.test(name)) return { name, shape: "capped", args };
    if (EXPIRING.isIn(`${from} ${name}`)) return { name, shape: "expiring", args };
    return { name: from ? `${from}.${name}` : name, args, isForeign: !PLAIN.test(name) };
  }
}
