// Designs whose operations meet. Each function gives the text of a file.

/** Ten operations that rent out one kind of vehicle, and are paid from the wallets that all fleets share. Sound. */
function fleet(index) {
  const [name, fare, bonus] = [`fleet${index}`, 4 + 2 * index, index + 1];
  const advance = (from, to, id) => `
    UPDATE ${name}_rides SET phase = '${to}' WHERE id = ${id} AND phase = '${from}' RETURNING wallet_id, dock_id
    require rows = 1`;
  const announce = (news, id) => `INSERT INTO ${name}_news (ride_id, news) VALUES (${id}, '${news}')`;
  const record = (wallet, cents) => `INSERT INTO postings (wallet_id, cents) VALUES (${wallet}, ${cents})`;
  const park = (dock) => `UPDATE ${name}_docks SET parked = parked + 1 WHERE id = ${dock}`;
  const steps = (text) => text.replace(/^ {4}/gm, "").replace(/^\s*\n/gm, "");
  const upon = (news, text) => ({ trigger: { queue: `${name}_${news}` }, steps: steps(text) });
  const passOn = (news) => `  if news = '${news}':\n    publish ${name}_${news}(ride_id = :ride_id)\n`;
  const schema = `
CREATE TABLE ${name}_docks (id int PRIMARY KEY, parked int NOT NULL CHECK (parked >= 0));
CREATE TABLE ${name}_rides (id serial PRIMARY KEY, phase text NOT NULL,
  wallet_id int NOT NULL REFERENCES wallets ON DELETE RESTRICT, dock_id int NOT NULL REFERENCES ${name}_docks ON DELETE RESTRICT);
CREATE TABLE ${name}_news (id serial PRIMARY KEY, ride_id int NOT NULL REFERENCES ${name}_rides ON DELETE RESTRICT, news text NOT NULL);`;
  const operations = {
    [`reserve ${name}`]: steps(`
    BEGIN
    UPDATE ${name}_docks SET parked = parked - 1 WHERE id = :dock AND parked > 0
    require rows = 1
    INSERT INTO ${name}_rides (wallet_id, dock_id, phase) VALUES (:wallet, :dock, 'reserved') RETURNING id
    ${announce("reserved", ":id")}
    COMMIT`),
    [`announce ${name}`]: {
      trigger: "poll",
      singleton: true,
      steps: `for SELECT id, ride_id, news FROM ${name}_news ORDER BY id:\n${["reserved", "funded", "unfunded"].map(passOn).join("")}  DELETE FROM ${name}_news WHERE id = :id`,
    },
    [`fund ${name}`]: upon(
      "reserved",
      `
    BEGIN
    ${advance("reserved", "funded", ":ride_id")}
    UPDATE wallets SET cents = cents - ${fare} WHERE id = :wallet_id AND cents >= ${fare}
    if rows = 1:
      ${record(":wallet_id", -fare)}
      ${announce("funded", ":ride_id")}
    else:
      UPDATE ${name}_rides SET phase = 'unfunded' WHERE id = :ride_id
      ${announce("unfunded", ":ride_id")}
    COMMIT`,
    ),
    [`unlock ${name}`]: upon("funded", advance("funded", "riding", ":ride_id")),
    [`free ${name}`]: upon("unfunded", `BEGIN${advance("unfunded", "void", ":ride_id")}\n${park(":dock_id")}\nCOMMIT`),
    [`withdraw ${name}`]: steps(`BEGIN${advance("reserved", "withdrawn", ":id")}\n${park(":dock_id")}\nCOMMIT`),
    [`refund ${name}`]: steps(`
    BEGIN
    ${advance("riding", "refunded", ":id")}
    UPDATE wallets SET cents = cents + ${fare} WHERE id = :wallet_id
    ${record(":wallet_id", fare)}
    COMMIT`),
    [`deliver ${name}`]: `${park(":id")}\nrequire rows = 1`,
    [`reward ${name}`]: steps(`
    BEGIN
    UPDATE wallets SET cents = cents + ${bonus} WHERE id = :wallet
    require rows = 1
    ${record(":wallet", bonus)}
    COMMIT`),
    [`track ${name}`]: `SELECT phase FROM ${name}_rides WHERE id = :id\nshow "Phase" = phase`,
  };
  return { schema, operations };
}

/** The fleets, and `cashback`, which loses their updates since it takes a lock that they do not. */
export function rentals(operations) {
  const fleets = Array.from({ length: operations / 10 }, (_, index) => fleet(index));
  const cashback = [
    "BEGIN",
    "SELECT pg_advisory_xact_lock(:id)",
    "SELECT cents FROM wallets WHERE id = :id",
    "require rows = 1",
    "UPDATE wallets SET cents = :cents + 3 WHERE id = :id",
    "COMMIT",
  ];
  const design = {
    schema: `CREATE TABLE wallets (id int PRIMARY KEY, cents int NOT NULL CHECK (cents >= 0));
CREATE TABLE postings (id serial PRIMARY KEY, wallet_id int NOT NULL REFERENCES wallets ON DELETE RESTRICT, cents int NOT NULL);${fleets.map(({ schema }) => schema).join("")}`,
    operations: Object.assign({}, ...fleets.map((each) => each.operations), { cashback }),
  };
  return JSON.stringify(design, null, 2);
}

/** A worker with a lease and two checkpoints. Its message can be lost, and `abort` does not wait for it. */
export function renderFarm() {
  return `
entities:
  studios:
    fields: {id: int primary key, slots: int not null, busy: int not null default 0}
    mirrors:
      busy: SELECT count(*) FROM films WHERE studio_id = :id AND phase IN ('waiting', 'rendering')
  films:
    fields:
      id: uuid primary key
      studio_id: int not null references studios on delete restrict
      phase: text not null
      reel: int not null default 0
      node: text
      held_until: timestamp
    monotonic: reel
    lifecycle:
      field: phase
      initial: waiting
      terminal: [done, aborted]
      transitions: [waiting -> rendering -> done, rendering -> waiting, {from: any, to: aborted}]
queues:
  renders: {delivery: at-least-once}
externals:
  gpu.render: {effect: write}
operations:
  submit: |
    BEGIN
    UPDATE studios SET busy = busy + 1 WHERE id = :studio AND busy < slots
    require rows = 1
    INSERT INTO films (id, studio_id, phase) VALUES (uuid(), :studio, 'waiting') RETURNING id AS film
    COMMIT
    publish renders(film = :film)
  render:
    trigger: {queue: renders}
    steps: |
      let self = uuid()
      UPDATE films SET phase = 'rendering', node = :self, held_until = now() + interval '5 minutes'
        WHERE id = :film AND phase = 'waiting' RETURNING reel, studio_id
      require rows = 1
      if reel < 1:
        call gpu.render(:film, 1) key concat(:film, 1)
        UPDATE films SET reel = 1 WHERE id = :film
      if reel < 2:
        call gpu.render(:film, 2) key concat(:film, 2)
        UPDATE films SET reel = 2 WHERE id = :film
      BEGIN
      UPDATE films SET phase = 'done' WHERE id = :film AND node = :self AND phase = 'rendering'
      require rows = 1
      UPDATE studios SET busy = busy - 1 WHERE id = :studio_id
      COMMIT
  requeue:
    trigger: poll
    steps: |
      for SELECT id FROM films WHERE phase = 'rendering' AND held_until < now():
        UPDATE films SET phase = 'waiting', node = NULL WHERE id = :id AND phase = 'rendering' AND held_until < now()
        publish renders(film = :id)
  abort: |
    SELECT phase, studio_id FROM films WHERE id = :id
    require phase IN ('waiting', 'rendering')
    UPDATE films SET phase = 'aborted' WHERE id = :id
    UPDATE studios SET busy = busy - 1 WHERE id = :studio_id
`;
}
