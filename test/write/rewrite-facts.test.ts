import { describe, expect, it } from "vitest";
import { parseExpression } from "../../src/sql/parse/index.js";
import { fileChangesBetween, rewrite } from "../../src/write/rewrite/index.js";
import { designFilesOf, inEntity, inLifecycle, lines, rewritten } from "./rewriting.js";

const sql = (...statements) => lines("# Shop", "", "```sql", ...statements, "```");
const block = (...yaml) => lines("", "## Design decisions", "", "```yaml logic-audit", ...yaml, "```");
const withPolicy = (onDelete) =>
  inEntity("orders", ({ references }) => ({
    references: references.map((each) => ({ ...each, onDelete, enforced: true, inferred: false })),
  }));
const withKey = (columns, where) =>
  inEntity("orders", ({ keys, span }) => ({
    keys: [...keys, { kind: "unique", span, columns, where: where && parseExpression(where) }],
  }));
const withColumn = inEntity("orders", ({ columns, span }) => ({
  columns: [...columns, { name: "note", span, type: "text", kind: "text", notNull: true }],
}));
const withExit = inLifecycle(({ transitions, span }) => ({
  transitions: [...transitions, { span, from: "held", to: "done", effects: [], after: 86_400_000 }],
}));

describe("rewriting DDL", () => {
  const users = "create table users (id int primary key);";
  const orders = (...items) => sql(users, "CREATE TABLE orders (", ...items.map((item) => `\t${item}`), ");");

  it("puts a column after the last one, and leaves its comment on its line", async () => {
    expect(await rewritten("d.md", orders("id int PRIMARY KEY,", "code text -- shown"), withColumn)).toBe(
      orders("id int PRIMARY KEY,", "code text, -- shown", "note text NOT NULL"),
    );
    expect(await rewritten("d.md", orders("id int, -- key", "PRIMARY KEY (id)"), withColumn)).toBe(
      orders("id int, -- key", "note text NOT NULL,", "PRIMARY KEY (id)"),
    );
  });

  it("states a policy in the letter case of its reference", async () => {
    expect(await rewritten("d.md", orders("user_id int references users (id) not null"), withPolicy("cascade"))).toBe(
      orders("user_id int references users (id) on delete cascade not null"),
    );
  });

  it("gives a column that is only named like a reference its foreign key", async () => {
    expect(await rewritten("d.md", orders("user_id int"), withPolicy("restrict"))).toBe(
      orders("user_id int REFERENCES users (id) ON DELETE RESTRICT"),
    );
  });

  it("writes a partial key as an index", async () => {
    expect(await rewritten("d.md", sql("CREATE TABLE orders (a int, b int)"), withKey(["a"], "b > 0"))).toBe(
      sql("CREATE TABLE orders (a int, b int);", "CREATE UNIQUE INDEX orders_a_idx ON orders (a) WHERE b > 0;"),
    );
  });

  it("edits the included file that has the table, and no other", async () => {
    const start = await designFilesOf("d.yaml", "include: db/schema.sql\n", {
      "db/schema.sql": "CREATE TABLE orders (a int, b int);\n",
    });
    const result = await rewrite(start, { kind: "edit", edit: withKey(["a", "b"])(start.design) });
    expect(fileChangesBetween(start, result).map(({ file, after }) => [file, String(after)])).toEqual([
      ["db/schema.sql", "CREATE TABLE orders (a int, b int, UNIQUE (a, b));\n"],
    ]);
  });

  it("escapes what it adds to a schema in a JSON string", async () => {
    const json = (schema) => JSON.stringify({ schema });
    expect(await rewritten("d.json", json("CREATE TABLE orders (a int, b int);"), withKey(["a"], "b > 0"))).toBe(
      json("CREATE TABLE orders (a int, b int);\nCREATE UNIQUE INDEX orders_a_idx ON orders (a) WHERE b > 0;"),
    );
  });

  it("uses one block for a notation that it does not edit", async () => {
    const before = lines(
      "## Table `orders`",
      "",
      "| Column | Type | Notes |",
      "| - | - | - |",
      "| id | int | PK |",
      "| code | text | |",
    );
    const once = await rewritten("d.md", before, withKey(["code"]));
    expect(once).toBe(before + block("entities:", "  orders:", "    constraints:", "      - unique (code)"));
    expect(await rewritten("d.md", once, () => ({ instances: 3 }))).toBe(
      once.replace("entities:", "instances: 3\nentities:"),
    );
  });
});

describe("rewriting YAML", () => {
  it("moves an unenforced reference onto its field", async () => {
    const design = (...rest) =>
      lines("entities:", "  users: {fields: {id: int primary key}}", "  orders:", "    fields:", ...rest);
    const before = design("      user_id: 'int' # buyer", "    unenforced_references:", "      user_id: users");
    expect(await rewritten("d.yaml", before, withPolicy("cascade"))).toBe(
      design("      user_id: 'int references users (id) on delete cascade' # buyer"),
    );
  });

  it("quotes in a flow mapping what would otherwise end a value", async () => {
    expect(await rewritten("d.yaml", "entities: {orders: {fields: {a: int, b: int}}}", withKey(["a", "b"]))).toBe(
      'entities: {orders: {fields: {a: int, b: int}, constraints: ["unique (a, b)"]}}',
    );
  });

  it("keeps what is left of an item that stands for several transitions", async () => {
    const design = (item) =>
      lines("entities:", "  jobs:", "    lifecycle:", "      transitions:", `      - ${item} # all`, "      - c -> d");
    const edit = inLifecycle(({ transitions }) => ({
      transitions: transitions.filter(({ from, to }) => from !== "c" || to === "d"),
    }));
    expect(await rewritten("d.yaml", design("{from: [a, b, c], to: e, event: stop}"), edit)).toBe(
      design("{from: [a, b], to: e, event: stop}"),
    );
  });

  it("finds the lifecycle of the right field", async () => {
    const design = (terminal) =>
      lines(
        "entities:",
        "  jobs:",
        "    lifecycle:",
        `      - {field: phase, transitions: [a -> b, a -> c], terminal: ${terminal}}`,
        "      - {transitions: [x -> y], terminal: y}",
      );
    expect(
      await rewritten(
        "d.yaml",
        design("b"),
        inLifecycle(() => ({ terminal: ["b", "c"] })),
      ),
    ).toBe(design("[b, c]"));
  });
});

describe("rewriting a state diagram", () => {
  const diagram = (...edges) =>
    lines(
      "# Jobs",
      "```mermaid",
      "stateDiagram-v2",
      '  state "held" as H',
      "  [*] --> open",
      "  open --> H : hold",
      "  open --> done",
      ...edges,
      "  done --> [*]",
      "```",
    );

  it("adds an arrow between the ids that the diagram uses", async () => {
    expect(await rewritten("d.md", diagram(), withExit)).toBe(diagram("  H --> done : after 1d"));
  });

  it("records a forbidden pair beside it", async () => {
    const edit = inLifecycle(() => ({ forbidden: [{ from: "held", to: "done" }] }));
    expect(await rewritten("d.md", diagram(), edit)).toBe(
      diagram() + block("entities:", "  jobs:", "    lifecycle:", "      forbidden:", "        - held -> done"),
    );
  });
});

describe("decisions that change nothing else", () => {
  const decided = async (file, text, decision) =>
    String((await rewrite(await designFilesOf(file, text), decision)).files.get(file));
  const reason = 'Fine: "rare", #1 {so}\n```';

  it.each([
    ["d.yaml", "title: T\n"],
    ["d.yaml", "title: T\naccepted:\n"],
    ["d.yaml", "accepted: [{rule: deadlock, reason: r}]"],
    ["d.json", '{\n\t"title": "T"\n}'],
    ["d.md", "---\nlogic_audit: {title: T}\n---\n# T"],
  ])("keeps a reason as it was typed in %s %j", async (file, text) => {
    const after = await decided(file, text, { kind: "accept", finding: "lost-update:x", reason });
    expect((await designFilesOf(file, after)).design.accepted.at(-1)).toMatchObject({
      finding: "lost-update:x",
      reason,
    });
    if (file.endsWith("json")) expect(JSON.parse(after).accepted).toHaveLength(1);
  });

  it("says beside an answer what its letter means, except in JSON", async () => {
    const decision = { kind: "answer", question: "q", key: "B", label: "No: never" };
    expect(await decided("d.yaml", "title: T\n", decision)).toBe("title: T\nanswers:\n  q: B # No: never\n");
    expect(await decided("d.json", '{"title": "T"}', decision)).toBe('{"title": "T", "answers": {"q": "B"}}');
  });

  it("replaces an earlier answer", async () => {
    expect(await decided("d.yaml", "answers:\n  q:a: Z # old\n", { kind: "answer", question: "q:a", key: "B" })).toBe(
      "answers:\n  q:a: B # old\n",
    );
  });

  it("refuses where the text would not read back", async () => {
    const unclosed = "# T\n\n````text\nnever closed\n";
    await expect(decided("d.md", unclosed, { kind: "answer", question: "q", key: "A" })).rejects.toThrow(
      "cannot be written safely",
    );
  });
});
