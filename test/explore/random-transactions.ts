import fc from "fast-check";

export const SCHEMA = `
  CREATE TABLE tills (id int PRIMARY KEY, cash int NOT NULL CHECK (cash >= 0));
  CREATE TABLE bins (id int PRIMARY KEY, units int NOT NULL);
  CREATE TABLE slips (id serial PRIMARY KEY, till_id int NOT NULL REFERENCES tills, seen int);
  CREATE TABLE tags (id int PRIMARY KEY, seen int);`;

export const START = {
  tables: {
    tills: [1, 2].map((id) => ({ id, cash: 1 })),
    bins: [1, 2].map((id) => ({ id, units: 1 })),
    tags: [{ id: 1, seen: 0 }],
  },
  resources: {},
};

const BY_KEY = [
  "UPDATE tills SET cash = cash - 1 WHERE id = :a",
  "UPDATE tills SET cash = cash * 2 WHERE id = :a AND cash > 0\nrequire rows = 1",
  "UPDATE tills SET cash = :seen + 2 WHERE id = :a",
  "UPDATE tills SET cash = cash + 1 WHERE id = :b",
  "UPDATE bins SET units = units - 1 WHERE id = :a AND units > 0\nrequire rows = 1",
  "UPDATE bins SET units = :seen + 3 WHERE id = :a",
  "SELECT cash AS seen FROM tills WHERE id = :a",
  "SELECT cash AS seen FROM tills WHERE id = :a FOR UPDATE",
  "SELECT units AS seen FROM bins WHERE id = :a FOR UPDATE",
  "SELECT units AS seen FROM bins WHERE id = :a FOR UPDATE\nUPDATE bins SET units = :seen * 2 WHERE id = :a",
  "SELECT units AS seen FROM bins WHERE id = :a AND units > 1 FOR UPDATE",
  "INSERT INTO slips (till_id, seen) VALUES (:a, :seen)",
  "require seen > 0",
  "UPDATE bins SET units = units + 2 WHERE id = :a AND units > 1\nlet seen = rows",
  "UPDATE tills SET cash = cash + 1 WHERE id = :a AND cash > 1\nlet seen = rows",
];
const OTHERS = [
  "INSERT INTO slips (till_id) VALUES (:a) RETURNING id\nUPDATE tags SET seen = :seen + 1 WHERE id = 1",
  "INSERT INTO tags (id, seen) VALUES (:b, :seen)",
  "DELETE FROM tags WHERE id = :a AND seen = 0\nrequire rows = 1",
  "DELETE FROM tills WHERE id = :b",
  "UPDATE bins SET units = units + 5 WHERE units > 0",
  "SELECT sum(cash) AS seen FROM tills",
  "SELECT till_id AS seen FROM slips ORDER BY id LIMIT 1",
];

/** Shared locks, locks on several rows, upserts, and rows that a foreign key waits for. */
const RARER = [
  "SELECT cash AS seen FROM tills WHERE id = :a FOR KEY SHARE\nrequire seen > 0\nUPDATE tills SET cash = :seen - 1 WHERE id = :a",
  "SELECT cash AS seen FROM tills WHERE id IN (:a, :b) FOR KEY SHARE",
  "SELECT cash AS seen FROM tills WHERE id = :a FOR NO KEY UPDATE\nrequire seen > 0",
  "DELETE FROM slips WHERE till_id = :a\nlet seen = rows",
  "UPDATE tags SET seen = (SELECT sum(units) FROM bins) WHERE id = 1",
  "INSERT INTO slips (till_id, seen) SELECT id, cash FROM tills WHERE id = :a",
  "SELECT cash AS seen FROM tills WHERE id = :a FOR SHARE\nrequire seen > 0",
  "SELECT id FROM bins WHERE id = :a FOR UPDATE\nSELECT sum(units) AS seen FROM bins\nUPDATE bins SET units = :seen WHERE id = :a",
  "SELECT id AS locked FROM tills WHERE id IN (:a, :b) ORDER BY id FOR UPDATE",
  "SELECT units AS seen FROM bins WHERE units > 0 ORDER BY units LIMIT 1 FOR UPDATE",
  "SELECT units AS seen FROM bins WHERE id = :a FOR UPDATE SKIP LOCKED\nlet seen = rows",
  "UPDATE bins SET units = units * 2 WHERE id IN (:a, :b)",
  "UPDATE slips SET seen = :seen WHERE till_id = :a\nlet seen = rows",
  "INSERT INTO tags (id, seen) VALUES (:b, :seen) ON CONFLICT DO NOTHING\nlet seen = rows",
  "INSERT INTO tags (id, seen) VALUES (:b, 1) ON CONFLICT (id) DO UPDATE SET seen = tags.seen * 2 + 1 RETURNING seen",
  "SELECT seen FROM tags WHERE id = :b FOR UPDATE\nUPDATE tags SET seen = 5 WHERE id = :b\nlet seen = rows",
  "INSERT INTO tills (id, cash) VALUES (:a + 2, 1)",
  "INSERT INTO slips (till_id) VALUES (:a + 2)",
];

export const anyPhrase = fc.constantFrom(...BY_KEY, ...OTHERS, ...RARER, ...RARER);

const phrase = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...BY_KEY) },
  { weight: 1, arbitrary: fc.constantFrom(...OTHERS) },
);

/** Mostly one transaction, on rows that it names. */
export const transaction = (maxLength, phrases = phrase) =>
  fc
    .tuple(fc.array(phrases, { minLength: 1, maxLength }), fc.constantFrom(true, true, true, false))
    .map(([body, isWrapped]) =>
      ["let seen = :a + :b - 2", ...(isWrapped ? ["BEGIN", ...body, "COMMIT"] : body), 'show "seen" = seen'].join("\n"),
    );

export const params = fc.constantFrom({ a: 1, b: 2 }, { a: 1, b: 2 }, { a: 2, b: 1 }, { a: 1, b: 1 });
