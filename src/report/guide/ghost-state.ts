import type { Chapter } from "./entry.js";

export const GHOST_STATE: Chapter<"ghost-state"> = {
  "phantom-state": {
    level: "high",
    what: "A value in memory that is not `ephemeral` is lost by a clean restart, and neither a flush nor a reload covers it.",
    why: "Every deploy sets it back, and each instance has its own idea of it.",
    mend: "Keep it in a table, or flush it and load it at start-up. If losing it is fine, mark it `ephemeral`.",
    example: `
 resources:
-  signatures: {in: memory, initial: 0}
+  signatures: {in: storage, initial: 0}
 operations:
   POST /petition: add 1 to signatures
   GET /petition: |
     get n = signatures
     show "Signatures" = n`,
  },
  "unwritten-table": {
    level: "med",
    what: "Operations read a table that none writes, while memory holds what it should. With nothing in memory, the report asks who fills the table.",
    why: "The schema makes the value look saved, and every reader gets an empty table.",
    mend: "Write the table when the value changes, or flush to it periodically.",
    example: `
 entities:
   visits:
     fields: {id: serial primary key}
-resources:
-  visit_count: {in: memory, initial: 0}
 operations:
-  POST /visits: add 1 to visit_count
+  POST /visits: INSERT INTO visits DEFAULT VALUES
   GET /visits: |
     SELECT count(*) AS n FROM visits
     show "Visits" = n`,
  },
  "state-desync": {
    level: "high",
    what: "One operation, run alone, leaves a mirror with no `ttl` wrong.",
    why: "A second path, often an administrator's, forgets what the main one does, and the copy drifts for good.",
    mend: "Change the copy on every path, in the same transaction, or compute it when it is read.",
    example: `
 entities:
   crates:
     fields: {id: int primary key, bottles: int not null}
     mirrors:
       bottles: SELECT count(*) FROM wines WHERE crate_id = :id
   wines:
     fields:
       id: int primary key
       crate_id: int not null references crates on delete restrict
 operations:
   DELETE /wines/:id: |
     BEGIN
     DELETE FROM wines WHERE id = :id RETURNING crate_id
     require rows = 1
+    UPDATE crates SET bottles = bottles - 1 WHERE id = :crate_id
     COMMIT`,
  },
  "silent-reset": {
    level: "high",
    what: "An accumulator is cleared, and its value is never stored.",
    why: "Whatever it had counted is gone at each reset.",
    mend: "Carry the value over in the statement that clears it.",
    example: `
 entities:
   pumps:
     fields: {id: int primary key, litres: int not null, past: int not null}
 operations:
   POST /pumps/:id/pour: |
     UPDATE pumps SET litres = litres + 1 WHERE id = :id
   close the day:
     trigger: cron
     singleton: true
-    steps: UPDATE pumps SET litres = 0
+    steps: UPDATE pumps SET past = past + litres, litres = 0`,
  },
  "wrong-source": {
    level: "high",
    what: "A value that is shown as lifetime or all-time falls when something is reset.",
    why: "The number looks right until the first reset, which is long after it was tested.",
    mend: "Show it from a source that is never reset.",
    example: `
 entities:
   runners:
     fields: {id: int primary key, laps: int not null, past: int not null}
 operations:
   POST /runners/:id/lap: |
     UPDATE runners SET laps = laps + 1 WHERE id = :id
   start a new week:
     trigger: cron
     singleton: true
     steps: UPDATE runners SET past = past + laps, laps = 0
   GET /runners/:id: |
     SELECT laps, past FROM runners WHERE id = :id
-    show "All-time laps" = laps
+    show "All-time laps" = past + laps`,
  },
  "partial-write": {
    level: "high",
    what: "A fault or a rejection leaves some of an operation's writes and not the others.",
    why: "The data is left in a shape that no finished request gives, and no retry mends it.",
    mend: "Put the writes in one transaction, or undo the earlier ones when a later one fails.",
    example: `
 entities:
   clubs:
     fields: {id: serial primary key, name: text not null}
   officers:
     fields:
       club_id: int primary key references clubs on delete cascade
       person: text not null
 operations:
   POST /clubs: |
+    BEGIN
     INSERT INTO clubs (name) VALUES (:name) RETURNING id
     INSERT INTO officers (club_id, person) VALUES (:id, :person)
+    COMMIT`,
  },
  "unwired-sync": {
    level: "high",
    what: "An outbox has no relay, or the queue that should refresh a mirror has no consumer.",
    why: "Half of the mechanism is there, so reviewers take the whole for granted.",
    mend: "Add the relay or the consumer.",
    example: `
 entities:
   hires:
     fields: {id: serial primary key, name: text not null}
   outbox:
     fields: {id: serial primary key, name: text not null}
 operations:
   POST /hires: |
     BEGIN
     INSERT INTO hires (name) VALUES (:name)
     INSERT INTO outbox (name) VALUES (:name)
     COMMIT
+  relay:
+    trigger: poll
+    steps: |
+      for SELECT id, name FROM outbox ORDER BY id:
+        publish hired(name = :name)
+        DELETE FROM outbox WHERE id = :id`,
  },
};
