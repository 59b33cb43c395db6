import { describe, expect, test } from "vitest";
import { ddlDraft } from "../../src/read/ddl.js";
import { merge } from "../../src/read/merge/index.js";

const at = (line) => ({ file: "a.md", line, start: line, end: line });
const ddl = (text) => ddlDraft(text, () => at(1));
const edgesOf = ({ transitions }) => transitions.map(({ from, to }) => `${from}>${to}`).join(" ");

function machine(edges, more = {}, rank = "exact", line = 1) {
  const transitions = edges.split(" ").map((edge) => edge.split(">"));
  const lifecycle = {
    span: at(line),
    transitions: transitions.map(([from, to]) => ({ span: at(line), from, to, effects: [] })),
  };
  return { rank, lifecycles: [{ ...lifecycle, ...more }] };
}

describe("entities", () => {
  test("a sketch joins the table of the same name, which keeps its spelling", () => {
    const references = [
      { span: at(2), columns: [], parent: "Order", parentColumns: [], onDelete: "unstated", enforced: true },
    ];
    const sketch = { rank: "exact", entities: [{ name: "OrderItem", span: at(2), sketched: true, references }] };
    const { entities } = merge([
      sketch,
      ddl("CREATE TABLE order_items (order_id int REFERENCES orders ON DELETE CASCADE)"),
    ]);
    expect(entities).toMatchObject([
      { name: "order_items", sketched: undefined, references: [{ columns: ["order_id"], onDelete: "cascade" }] },
    ]);
  });

  test("one schema may have both a singular and a plural", () => {
    expect(merge([ddl("CREATE TABLE stat (a int); CREATE TABLE stats (b int)")]).entities).toHaveLength(2);
  });

  test("a later statement alters an earlier table", () => {
    const drafts = [
      ddl("CREATE TABLE t (a int, b int)"),
      ddl("ALTER TABLE t DROP COLUMN a, ADD c int, ADD UNIQUE (c)"),
    ];
    expect(merge(drafts).entities).toMatchObject([
      { columns: [{ name: "b" }, { name: "c" }], keys: [{ columns: ["c"] }] },
    ]);
  });

  test("notations that disagree about a deletion get a warning", () => {
    const table = (policy) => ddl(`CREATE TABLE posts (user_id int REFERENCES users ON DELETE ${policy})`);
    const { entities, warnings } = merge([table("CASCADE"), table("RESTRICT")]);
    expect(entities[0].references).toMatchObject([{ onDelete: "cascade" }]);
    expect(warnings).toHaveLength(1);
  });
});

describe("machines", () => {
  const SCHEMA = ddl(`CREATE TYPE phase AS ENUM ('in_review', 'live', 'gone');
    CREATE TABLE posts (stage phase); CREATE TABLE users (status text CHECK (status IN ('new', 'gone')))`);

  test("an enum alone is no lifecycle", () => {
    expect(merge([SCHEMA]).entities.flatMap(({ lifecycles }) => lifecycles)).toEqual([]);
  });

  test("one that names no entity goes to the column that allows its states", () => {
    const [lifecycle] = merge([machine("In-Review>Live Live>Hidden"), SCHEMA]).entities[0].lifecycles;
    expect([lifecycle.field, lifecycle.listed, edgesOf(lifecycle)]).toEqual([
      "stage",
      true,
      "in_review>live live>Hidden",
    ]);
    expect(lifecycle.states.map(({ name, implicit }) => (implicit ? `${name}?` : name))).toEqual([
      "in_review",
      "live",
      "Hidden?",
      "gone",
    ]);
  });

  test("one drawn twice is one, and what the second adds is said", () => {
    const { entities, warnings } = merge([machine("a>b b>c"), machine("A>B A>C", {}, "exact", 9)]);
    expect(entities.map(({ lifecycles }) => lifecycles.map(edgesOf))).toEqual([["a>b b>c a>c"]]);
    expect(warnings).toMatchObject([{ span: { line: 9 }, text: expect.stringContaining("a -> c") }]);
  });

  test("two may share their states' names", () => {
    const drafts = ["Order states", "Refund states"].map((hint) => machine("new>done new>failed", { hints: [hint] }));
    expect(merge(drafts).entities.map(({ lifecycles }) => lifecycles.length)).toEqual([1, 1]);
  });

  test("a block overrides a diagram, and one with no transitions only adds to it", () => {
    const diagram = machine("a>b b>c", { entity: "jobs" });
    const marks = { rank: "declared", lifecycles: [{ span: at(5), entity: "Job", transitions: [], terminal: ["C"] }] };
    const lifecycleOf = (block) => merge([diagram, block]).entities[0].lifecycles[0];
    expect([edgesOf(lifecycleOf(marks)), lifecycleOf(marks).terminal]).toEqual(["a>b b>c", ["c"]]);
    expect(edgesOf(lifecycleOf(machine("a>b", { entity: "jobs" }, "declared")))).toBe("a>b");
  });
});

test("exact steps replace a reading of prose, and keep its other facts", () => {
  const prose = { name: "Pay", span: at(1), confidence: "suspected", steps: [], service: "billing" };
  const exact = { name: "pay", span: at(2), confidence: "confirmed", steps: [{ kind: "pass", span: at(3) }] };
  const { operations } = merge([
    { rank: "loose", operations: [prose] },
    { rank: "declared", operations: [exact] },
  ]);
  expect(operations).toEqual([{ ...exact, service: "billing" }]);
});
