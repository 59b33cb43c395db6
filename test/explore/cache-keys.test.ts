import { describe, expect, test } from "vitest";
import { isSerious, reportOn } from "../checks/auditing.js";
import { sampledEach } from "../tiers.js";

const OWNERS = "CREATE TABLE owners (id int PRIMARY KEY);";
const CREATE = { "POST /kennels": "INSERT INTO kennels (owner_id, sign) VALUES (:owner, :sign)" };

/** A cache of signs by the column `key`, from which a write removes the entries under the columns `removed`. */
function kennels({ columns, key = "id", others = {} }, removed) {
  const read = `SELECT sign FROM kennels WHERE ${key} = :wanted`;
  return {
    instances: 1,
    schema: `${OWNERS} CREATE TABLE kennels (${columns}, sign text NOT NULL);`,
    resources: {
      gate: { in: "memory" },
      signs: { in: "cache", cap: 100, mirrors: read.replace(":wanted", ":key") },
    },
    operations: {
      "GET /sign": ["lock gate", read, "require rows = 1", "set signs[:wanted] = sign"].join("\n"),
      "PUT /sign": [
        "lock gate",
        "SELECT id, owner_id FROM kennels WHERE id = :kennel",
        "require rows = 1",
        ...removed.map((column) => `remove signs[:${column}]`),
        "UPDATE kennels SET sign = :text WHERE id = :kennel",
      ].join("\n"),
      ...others,
    },
  };
}

const seriousIn = async (design) => (await reportOn(design)).findings.filter(isSerious).map(({ id }) => id);

const TABLES = [
  ["a plain column", { columns: "id int PRIMARY KEY, owner_id int NOT NULL" }],
  ["a reference", { columns: "id int PRIMARY KEY, owner_id int NOT NULL REFERENCES owners (id)" }],
  [
    "a reference, in rows that a request makes",
    { columns: "id serial PRIMARY KEY, owner_id int NOT NULL REFERENCES owners (id)", others: CREATE },
  ],
  [
    "the primary key",
    { columns: "id int PRIMARY KEY, owner_id int NOT NULL UNIQUE REFERENCES owners (id)", key: "owner_id" },
  ],
  [
    "the primary key, in rows that a request makes",
    {
      columns: "id serial PRIMARY KEY, owner_id int NOT NULL UNIQUE REFERENCES owners (id)",
      key: "owner_id",
      others: CREATE,
    },
  ],
];

sampledEach(
  describe,
  TABLES,
  3,
)("where %s is not the cache's key", (_, table) => {
  const [right, wrong] = table.key === "owner_id" ? ["owner_id", "id"] : ["id", "owner_id"];

  test("removing the entry under it leaves the cache wrong", async () => {
    expect(await seriousIn(kennels(table, [wrong]))).toEqual(["state-desync:put-sign:signs"]);
  });

  test("removing the entry under the key as well does not", async () => {
    expect(await seriousIn(kennels(table, [wrong, right]))).toEqual([]);
  });
});
