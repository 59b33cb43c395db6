/** What the verbs of reading and changing do to rows. */
import type { Expr } from "../../../model/sql.js";
import { binary, column, literal } from "../../../sql/build.js";
import { andAll } from "../../../sql/walk.js";
import { singular, wordsOf } from "../../names.js";
import { filterOf } from "../conditions/filter.js";
import type { Clause, QualifiedObject } from "../language/clause.js";
import { headOf, nounsOf, spaced } from "../language/phrases.js";
import { type PartyRole, placeIn, WORDS } from "../language/vocabulary.js";
import type { FlowBuilder } from "../steps/builder.js";
import { columnOf, fieldOf, type NamedColumn, type ObjectUse, tableOf } from "../steps/objects.js";
import { quotedClauses } from "../steps/quoted-sql.js";
import { aggregate } from "../steps/reads.js";
import type { RowTarget } from "../steps/row.js";
import type { KnownTable } from "../steps/schema.js";
import { valueNamed } from "../steps/values.js";
import { insert, update } from "../steps/writes.js";

/** A clause, with where it goes: the participant of a diagram, or a place that its words name. */
export interface Said extends Clause, QualifiedObject {
  readonly place?: PartyRole;
  readonly party: string;
}

/** False when the clause was not understood. */
export type Act = (builder: FlowBuilder, said: Said) => boolean;

function useOf({ place, lemma, meaning }: Said): ObjectUse {
  // What a service tells itself makes no table known.
  const stored =
    place === "database" || lemma === "insert" || lemma === "persist" || (place === "service" ? false : undefined);
  return { stored, fresh: meaning === "insert" };
}

/** The tests that the words before a table's name stand for: "the oldest pending job". Undefined for one that is lost. */
function adjectivesOf(builder: FlowBuilder, table: KnownTable, object: string): (Expr | undefined)[] {
  const words = wordsOf(headOf(object).replace(/`\w+_\w+`/g, ""));
  const noun = words.findIndex((word) => table.endsIn(word));
  return words
    .filter((word, at) => at < noun && !wordsOf(table.name).includes(word))
    .flatMap((word) => filterOf(builder, table, word) ?? (WORDS.selective.test(word) ? [undefined] : []));
}

/** What a clause says of the rows that it acts on and of its statement. Nothing when a part of that is not understood. */
export function targetOf(builder: FlowBuilder, table: KnownTable, said: Said): RowTarget | undefined {
  const { meaning, object, conditions, fragments } = said;
  const clauses = fragments.map((fragment) => quotedClauses(builder, table, fragment));
  // "With status `open`" picks rows out, unless the step gives them that status.
  const onlyPicks = meaning === "read" || meaning === "lock" || meaning === "delete";
  const status = onlyPicks ? /\s(?:with|in) (`?stat(?:us|e)\b.*)/i.exec(object)?.[1] : undefined;
  // In "lower the stock if it is above zero", "it" is the column.
  const name = table.statesIn(conditions.join(" ")).length === 0 && table.columnsIn(headOf(object)).at(-1);
  const phrases = [status, ...conditions.map((each) => (name ? each.replace(/^it\s/i, `\`${name}\` `) : each))];
  const tests = [
    ...(meaning === "insert" || meaning === "save" ? [] : adjectivesOf(builder, table, object)),
    ...phrases.flatMap((phrase) => (phrase === undefined ? [] : [filterOf(builder, table, phrase)])),
  ];
  if (!clauses.every(Boolean) || !tests.every(Boolean)) return undefined;
  const filter = andAll([...tests, ...clauses.map((each) => each?.filter)]);
  return { ...Object.assign({}, ...clauses), table, text: object, filter };
}

/** An act on the table that the clause's object names. */
export function onTable(act: (builder: FlowBuilder, target: RowTarget, said: Said) => boolean): Act {
  return (builder, said) => {
    const { subject, object, lemma, meaning, place } = said;
    const isMove = /^(?:become|move|transition)$/.test(lemma) && builder.tablesIn(object).length === 0;
    const text = isMove ? `${subject} to ${object.replace(/^(?:in)?to\s/, "")}` : object;
    const table = tableOf(builder, text, useOf(said));
    const target = table && targetOf(builder, table, { ...said, object: text });
    if (table) return !!target && act(builder, target, said);
    // "Set a cookie", "read the request body".
    const isStateless = WORDS.stateless.test(spaced(headOf(text))) && !WORDS.state.test(spaced(headOf(text)));
    return isStateless && !place && meaning !== "save" && !!builder.emit({ kind: "pass" });
  };
}

/** Counts rows, or sums a column of them. */
export const tally = onTable((builder, target, { lemma }) => {
  const summed = lemma === "sum" ? columnOf(target.table, headOf(target.text)) : undefined;
  return (lemma !== "sum" || !!summed) && aggregate(builder, target, summed);
});

/** "Cancel the order" moves it to the state that the verb names. */
export const advance = onTable((builder, target, { lemma }) => {
  const { table } = target;
  const participle = `${lemma.replace(/(?<=ce)l$|(?<=i)p$/, "$&$&").replace(/e$/, "")}ed`;
  // A verb that names none of the known states may lead to any of them.
  const state = table.hasStates ? table.stateAfter(lemma) : participle;
  if (!state || !(table.open || table.column(table.stateField))) return false;
  return update(builder, target, [{ column: table.learn(table.stateField), value: literal(state) }]);
});

/** "by 2", "the amount to ...", "1 from ...": the amount, and what it is added to or taken from. */
export function amountIn({ object, operand }: Said): { amount?: string; target: string } {
  if (operand) return { amount: operand, target: object };
  const [, changed = "", by] = /^(.*?)\s+by\s+(.+)$/i.exec(object) ?? [];
  if (by) return { amount: headOf(by) || by, target: changed };
  const [, amount, target] = /^(.+?)\s+(?:to|from)\s+(.+)$/i.exec(object) ?? [];
  return target && !placeIn(target) ? { amount, target } : { target: object };
}

/** The number that a change goes to: the one named, else the only quantity of the table that is. */
function quantityOf(builder: FlowBuilder, said: Said, target: string): NamedColumn | undefined {
  const named = fieldOf(builder, headOf(target), useOf(said));
  if (named) return named.table.open || named.table.holdsNumber(named.name) ? named : undefined;
  const table = builder.tablesIn(headOf(target)).at(-1);
  const name = said.lemma !== "add" || /\d|amount/.test(said.object) ? table?.quantity : undefined;
  return table && name ? { table, name } : undefined;
}

/** Takes the row of "the receiver's account" in hand. The first party that is named has the row that is there already. */
function takePartyRow(builder: FlowBuilder, { table, name }: NamedColumn, target: string): void {
  const [party = ""] = nounsOf(headOf(target));
  if (!WORDS.party.test(party) || wordsOf(`${name} ${table.name}`).map(singular).includes(singular(party))) return;
  const isFirst = ![...builder.parties.values()].some((row) => row.table === table);
  const known = builder.parties.get(`${party} ${table.name}`) ?? (isFirst ? builder.rowOf(table) : undefined);
  const key = known?.key ?? new Map(table.key.map((each) => [each, builder.parameter(`${party}_${each}`)]));
  builder.parties.set(`${party} ${table.name}`, builder.hold(table, key, known));
}

export function change(sign: "+" | "-"): Act {
  return (builder, said) => {
    const { amount, target } = amountIn(said);
    const field = said.lemma === "add" && !amount ? undefined : quantityOf(builder, said, target);
    if (!field) return said.lemma === "add" && onTable(insert)(builder, { ...said, meaning: "insert" });
    const { table, name } = field;
    const [rows, checked] = [targetOf(builder, table, { ...said, object: target }), builder.checked.get(name)];
    // "Reserve" says that the taking can be refused, without saying how.
    if (!rows || (said.lemma === "reserve" && !checked && !rows.filter)) return false;
    const isByOne = checked || /^(?:incr|decr|increment|decrement|bump)$/.test(said.lemma);
    const taken = amount
      ? valueNamed(builder, amount)
      : (checked?.amount ?? (isByOne ? literal(1) : builder.parameter("amount")));
    if (sign === "-") checked?.settle?.(taken);
    takePartyRow(builder, field, target);
    return update(builder, rows, [{ column: name, value: binary(column(name), sign, taken) }]);
  };
}
