import { groupBy, remembered } from "../../model/collections.js";
import type { MemberNode } from "../code.js";
import { lastName, NONE } from "../nodes.js";
import { wordsOf } from "../words.js";
import type { StaticValue } from "./program.js";
import {
  type CodeProgram,
  type CodeRoutine,
  inherited,
  type Owner,
  type Unit,
  type Variable,
  type VariablePath,
} from "./program.js";
import type { Types } from "./types.js";

/** A name that more classes than this have says nothing about which is meant. */
const MOST_NAMESAKES = 12;

function isStructural({ declared }: Owner): boolean {
  return !declared || !!declared.isInterface;
}

/** A field that a subclass assigns is its base's. */
function mergeInherited(owner: Owner): void {
  for (const [name, field] of owner.fields) {
    const older = inherited(owner, (each) => (each === owner ? undefined : each.fields.get(name)));
    const isRedeclared = owner.declared?.fields.some((declared) => declared.name === name);
    if (!older || isRedeclared || older.owner?.declared?.isInterface) continue;
    older.values = [...(older.values ?? NONE), ...(field.values ?? NONE)];
    owner.fields.delete(name);
  }
}

/** Finds fields and methods where the type of the object does not settle which is meant. */
export class Members {
  private readonly fields: Map<string, Variable[]>;
  private readonly methods: Map<string, CodeRoutine[]>;
  private readonly dispatched = new Map<Owner, Map<string, readonly CodeRoutine[]>>();
  private readonly guesses = new Map<string, StaticValue>();
  private readonly twins = new Map<Variable, readonly VariablePath[]>();

  constructor({ owners }: CodeProgram, types: Types) {
    for (const owner of owners) {
      for (const base of owner.declared?.bases ?? NONE) {
        const found = types.ownerNamed(base, owner.unit);
        if (!found || found === owner) continue;
        owner.bases.push(found);
        found.heirs.push(owner);
      }
    }
    for (const owner of owners) if (owner.bases.length) mergeInherited(owner);
    const keyOf = ({ unit, name }: Variable | CodeRoutine): string => `${unit.language.name} ${name}`;
    const mayHoldState = (field: Variable): boolean =>
      !!field.owner?.declared || !!field.values?.some(({ node }) => node.kind === "call" || node.kind === "make");
    this.fields = groupBy(owners.flatMap(({ fields }) => [...fields.values()]).filter(mayHoldState), keyOf);
    this.methods = groupBy(
      owners.filter(({ declared }) => !declared?.isInterface).flatMap(({ methods }) => [...methods.values()]),
      keyOf,
    );
  }

  /** The method, its overrides, and for an interface the methods of whatever fits it. */
  methodsOf(owner: Owner, name: string): readonly CodeRoutine[] {
    return remembered(
      remembered(this.dispatched, owner, () => new Map()),
      name,
      () => {
        const own = inherited(owner, ({ methods }) => methods.get(name));
        const family = new Set([owner]);
        for (const each of family) for (const heir of each.heirs) family.add(heir);
        const overrides = [...family].flatMap(({ methods }) => methods.get(name) ?? []);
        const fitting = own?.owner?.declared?.isInterface ? this.fitting(own.owner, name) : NONE;
        return [...new Set([...(own ? [own] : NONE), ...overrides, ...fitting])];
      },
    );
  }

  private fitting(wanted: Owner, name: string): CodeRoutine[] {
    const names = [...wanted.methods.keys()];
    const fits = (owner: Owner): boolean => {
      const had = names.filter((each) =>
        inherited(owner, ({ methods, fields }) => methods.get(each) ?? fields.get(each)),
      );
      return had.length * 2 > names.length;
    };
    const namesakes = this.methods.get(`${wanted.unit.language.name} ${name}`) ?? NONE;
    return namesakes.slice(0, 200).filter(({ owner }) => owner && fits(owner));
  }

  /** A field of an interface may be that of any record with a field of its name. */
  withTwins(field: Variable): readonly VariablePath[] {
    if (!field.owner?.declared?.isInterface) return [{ variable: field, depth: 0 }];
    return remembered(this.twins, field, () => {
      const namesakes = this.fields.get(`${field.unit.language.name} ${field.name}`) ?? NONE;
      const others = namesakes.length > MOST_NAMESAKES ? NONE : namesakes.filter((other) => other !== field);
      return [
        { variable: field, depth: 0 },
        ...others.map((variable): VariablePath => ({ variable, depth: 0, guess: "among" })),
      ];
    });
  }

  guess(node: MemberNode, unit: Unit, isForeign: boolean): StaticValue {
    const key = `${unit.language.name} ${node.name}`;
    const receiver = this.methods.has(key) ? lastName(node.of) : "";
    return remembered(this.guesses, `${key} ${receiver} ${isForeign}`, () => this.byName(node, unit, isForeign));
  }

  private byName(node: MemberNode, unit: Unit, isForeign: boolean): StaticValue {
    const key = `${unit.language.name} ${node.name}`;
    const few = <Found>(all: readonly Found[] | undefined): readonly Found[] =>
      !all || all.length > MOST_NAMESAKES ? NONE : all;
    const fields = few(this.fields.get(key));
    const concrete = fields.filter(({ owner }) => owner && !isStructural(owner));
    const isOnly = (field: Variable): boolean =>
      !isForeign && (fields.length === 1 || (concrete.length === 1 && concrete[0] === field));
    const places = fields.map(
      (variable): VariablePath => ({ variable, depth: 0, guess: isOnly(variable) ? "only" : "among" }),
    );
    const receiver = wordsOf(lastName(node.of));
    const namesakes: readonly CodeRoutine[] = this.methods.get(key) ?? NONE;
    const alike = namesakes
      .slice(0, 200)
      .filter(({ owner }) => wordsOf(owner?.name ?? "").some((word) => receiver.includes(word)));
    // `clear` on something unknown is more likely a collection's than that of any one class.
    const routines = alike.length || unit.language.effects.has(node.name) ? few(alike) : few(namesakes);
    return { places, routines: routines.length ? routines : undefined, isGuess: true };
  }
}
