// The designs that the speed benchmark times. Each function gives the text of a file.

function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Identical checkouts under an optimistic lock, with three in stock. Every outcome is sound. */
function checkouts(count) {
  return `
schema: |
  CREATE TABLE shelves (id int PRIMARY KEY, units int NOT NULL, revision int NOT NULL);
  CREATE TABLE tills (id int PRIMARY KEY, sold int NOT NULL);
operations:
  buy: |
    SELECT units, revision FROM shelves WHERE id = 1
    require units > 0
    UPDATE shelves SET units = :units - 1, revision = :revision + 1 WHERE id = 1 AND revision = :revision
    require rows = 1
    UPDATE tills SET sold = sold + 1 WHERE id = 1
scenarios:
  all at once:
    given: {shelves: [{id: 1, units: 3, revision: 0}], tills: [{id: 1, sold: 0}]}
    requests: [${times(count, () => "{buy: {}}")}]
`;
}

/** Each account pays the next, so no two requests are alike and each meets two others. */
function ring(count) {
  return `
schema: CREATE TABLE purses (id int PRIMARY KEY, coins int NOT NULL, revision int NOT NULL);
operations:
  pay: |
    SELECT coins, revision FROM purses WHERE id = :payer
    require coins >= 1
    UPDATE purses SET coins = :coins - 1, revision = :revision + 1 WHERE id = :payer AND revision = :revision
    require rows = 1
    UPDATE purses SET coins = coins + 1, revision = revision + 1 WHERE id = :payee
scenarios:
  all at once:
    given: {purses: [${times(count, (id) => `{id: ${id}, coins: 1, revision: 0}`)}]}
    requests: [${times(count, (id) => `{pay: {payer: ${id}, payee: ${(id + 1) % count}}}`)}]
`;
}

function budgetTable(index) {
  return `CREATE TABLE budget_${index} (id int PRIMARY KEY, status text NOT NULL DEFAULT 'open', funds int NOT NULL);`;
}

/** Five operations on one table. Every fourth table's `spend` lacks its lock, which is one double spend. */
function budgetOperations(index) {
  const [table, price] = [`budget_${index}`, index + 1];
  return {
    [`open ${table}`]: [`INSERT INTO ${table} (id, funds) VALUES (:id, 2) ON CONFLICT DO NOTHING`],
    [`show ${table}`]: [`SELECT funds FROM ${table} WHERE id = :id`, 'show "Funds" = funds'],
    [`top up ${table}`]: [`UPDATE ${table} SET funds = funds + 1 WHERE id = :id AND status = 'open'`],
    [`shut ${table}`]: [`UPDATE ${table} SET status = 'shut' WHERE id = :id AND status = 'open'`, "require rows = 1"],
    [`spend ${table}`]: [
      "BEGIN",
      `SELECT funds FROM ${table} WHERE id = :id${index % 4 === 0 ? "" : " FOR UPDATE"}`,
      `require funds >= ${price}`,
      `UPDATE ${table} SET funds = funds - ${price} WHERE id = :id`,
      "COMMIT",
    ],
  };
}

function service(operations) {
  const tables = operations / 5;
  const lifecycle = { initial: "open", terminal: ["shut"], transitions: ["open -> shut"] };
  return JSON.stringify({
    schema: times(tables, budgetTable).join("\n"),
    entities: Object.fromEntries(times(tables, (index) => [`budget_${index}`, { lifecycle }])),
    operations: Object.assign({}, ...times(tables, budgetOperations)),
  });
}

/** The same service as a document with prose between its blocks, of about this many kilobytes. */
function document(kilobytes) {
  const prose = "The team that owns this budget reviews it each quarter, and *finance* signs it off.\n\n".repeat(24);
  const fence = (tag, lines) => `\`\`\`${tag}\n${lines.join("\n")}\n\`\`\`\n`;
  const sections = [];
  for (let size = 0; size < kilobytes * 1000; size += sections.at(-1).length) {
    const index = sections.length;
    const operations = Object.entries(budgetOperations(index)).map(
      ([name, steps]) => `### ${name}\n\n${fence("steps", steps)}`,
    );
    sections.push([`## Budget ${index}\n`, prose, fence("sql", [budgetTable(index)]), ...operations].join("\n"));
  }
  return sections.join("\n");
}

function lifecycle(states) {
  const transitions = times(states - 1, (index) => `s${index} -> s${index + 1}`);
  return JSON.stringify({
    entities: { cases: { lifecycle: { initial: "s0", terminal: [`s${states - 1}`], transitions } } },
  });
}

/** A tree of tables, each with four children. */
function schema(tables) {
  const reference = (index) =>
    index > 0 ? `, parent_id int NOT NULL REFERENCES t${(index - 1) >> 2} ON DELETE RESTRICT` : "";
  return JSON.stringify({
    schema: times(tables, (index) => `CREATE TABLE t${index} (id int PRIMARY KEY${reference(index)});`).join("\n"),
  });
}

export const DESIGNS = { checkouts, ring, service, document, lifecycle, schema };
