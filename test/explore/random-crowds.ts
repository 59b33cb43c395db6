import fc from "fast-check";

const SHARED_TABLES = `
  CREATE TABLE tills (id int PRIMARY KEY, cash int NOT NULL, open boolean NOT NULL);
  CREATE TABLE bins (id int PRIMARY KEY, units int NOT NULL);
  CREATE TABLE slips (id serial PRIMARY KEY, till_id int NOT NULL, worth int NOT NULL);`;
const ownTable = (name) =>
  `CREATE TABLE ${name} (id int PRIMARY KEY, size int NOT NULL, done boolean NOT NULL DEFAULT false);`;

// OWN stands for a table that no other operation has, and N for an amount. Each phrase sets `seen`.
const ONE = "require rows = 1";
const LOOK = "SELECT cash AS seen FROM tills WHERE id = :till";
const EARN = "UPDATE tills SET cash = cash + N WHERE id = :till RETURNING cash AS seen";
const STOCK = "UPDATE bins SET units = units + 1 WHERE id = :till";
const WHILE_OPEN = "SELECT cash AS seen, open FROM tills WHERE id = :till\nrequire open";
const CLOSE = "UPDATE tills SET open = false WHERE id = :till";

/** Phrases that meet. Whether they do harm turns on their amounts, or on what becomes of `seen`. */
export const RIVALRIES = {
  earning: [EARN, `${LOOK}\nUPDATE tills SET cash = :seen + N WHERE id = :till`],
  locking: [`${EARN}\n${STOCK}`, `${STOCK}\n${EARN}`],
  spending: [
    `UPDATE tills SET cash = cash - N WHERE id = :till AND cash >= N RETURNING cash AS seen\n${ONE}`,
    `${LOOK}\nrequire seen >= N\nUPDATE tills SET cash = cash - N WHERE id = :till`,
  ],
  closing: [`${LOOK}\nrequire seen < N\n${CLOSE}`, `${WHILE_OPEN}\nUPDATE tills SET cash = N WHERE id = :till`],
  slips: [
    `SELECT count(*) AS seen FROM slips WHERE till_id = :till AND worth > N\nrequire seen = 0\n${CLOSE}`,
    `${WHILE_OPEN}\nINSERT INTO slips (till_id, worth) VALUES (:till, N)`,
  ],
  skew: [
    `${STOCK}\n${LOOK}`,
    "UPDATE tills SET cash = cash + 1 WHERE id = :till\nSELECT units AS seen FROM bins WHERE id = :till",
  ],
};
const BEFORE = ["", "", `UPDATE OWN SET done = true WHERE id = :id AND NOT done\n${ONE}`];
export const OWN_WORK = {
  counts: "UPDATE OWN SET size = size + 1 WHERE id = :id",
  copies: "UPDATE OWN SET size = :seen WHERE id = :id",
};
const TIP = "UPDATE tills SET cash = cash + 1 WHERE id = :till";

const ownWork = fc.record({ before: fc.constantFrom(...BEFORE), after: fc.constantFrom(...Object.values(OWN_WORK)) });
const amount = fc.constantFrom(2, 3, 5, 7);
const sixOf = (arbitrary) => fc.array(arbitrary, { minLength: 6, maxLength: 6 });

export function crowdOf({ rivalry, works, amounts, isWrapped, tips }) {
  const operations = works.map(({ before, after }, at) => {
    const lines = [before, rivalry[at % 2], after].filter(Boolean);
    const text = (isWrapped ? ["BEGIN", ...lines, "COMMIT"] : lines).join("\n");
    return [`work ${at}`, text.replaceAll("OWN", `jobs_${at}`).replaceAll(/\bN\b/g, amounts[at])];
  });
  return {
    schema: SHARED_TABLES + works.map((_, at) => ownTable(`jobs_${at}`)).join(""),
    operations: { ...Object.fromEntries(operations), ...(tips && { tip: TIP }) },
  };
}

/** Six operations that each do one of two things to shared tables, amid work on a table of their own. Often that work is the same. */
export const randomCrowd = fc
  .record({
    rivalry: fc.constantFrom(...Object.values(RIVALRIES)),
    works: fc.oneof(
      sixOf(ownWork),
      ownWork.map((work) => Array(6).fill(work)),
    ),
    amounts: sixOf(amount),
    isWrapped: fc.constantFrom(true, true, false),
    tips: fc.boolean(),
  })
  .map(crowdOf);
