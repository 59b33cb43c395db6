import type { Chapter } from "./entry.js";

export const CONCURRENCY: Chapter<"concurrency"> = {
  "lost-update": {
    level: "high",
    what: "A write that follows a read overwrites another request's write.",
    why: "Both callers are told that it worked, and one change is gone without a trace.",
    mend: "Compute the new value in the update, lock the row with FOR UPDATE, or check a version column.",
    example: `
 entities:
   songs:
     fields: {id: int primary key, plays: int not null}
 operations:
   POST /songs/:id/play: |
-    SELECT plays FROM songs WHERE id = :id
-    UPDATE songs SET plays = :plays + 1 WHERE id = :id
+    UPDATE songs SET plays = plays + 1 WHERE id = :id`,
  },
  "conflicting-transition": {
    level: "high",
    what: "Two requests both move one row out of the same state.",
    why: "Both callers believe that they won, and each goes on to act on its own outcome.",
    mend: "Name the old state in the update, and turn away the request that matched no row.",
    example: `
 entities:
   offers:
     fields: {id: int primary key, status: text not null}
     lifecycle:
       initial: open
       terminal: [taken, withdrawn]
       transitions: [open -> taken, open -> withdrawn]
 operations:
   POST /offers/:id/take: |
-    SELECT status FROM offers WHERE id = :id
-    require status = 'open'
-    UPDATE offers SET status = 'taken' WHERE id = :id
+    UPDATE offers SET status = 'taken'
+      WHERE id = :id AND status = 'open'
+    require rows = 1
   POST /offers/:id/withdraw: |
     UPDATE offers SET status = 'withdrawn'
       WHERE id = :id AND status = 'open'
     require rows = 1`,
  },
  "duplicate-creation": {
    level: "high",
    what: "Two requests both find nothing and both insert, or one `cron` run happens on two instances.",
    why: "Code that expects one row finds two, and later changes reach only one of them.",
    mend: "Add a unique key and an upsert. Make a `cron` a singleton, or key its work by period.",
    example: `
 entities:
   devices:
-    fields: {id: serial primary key, serial_no: text not null}
+    fields: {id: serial primary key, serial_no: text not null unique}
 operations:
   POST /devices: |
-    SELECT id FROM devices WHERE serial_no = :serial_no
-    require rows = 0
     INSERT INTO devices (serial_no) VALUES (:serial_no)
+      ON CONFLICT DO NOTHING
+    require rows = 1`,
  },
  deadlock: {
    level: "high",
    what: "Requests wait for each other's locks.",
    why: "The database ends one of them with an error. Locks outside a database wait for ever.",
    mend: "Take locks in the same order everywhere.",
    example: `
 entities:
   pilots:
     fields: {id: int primary key, edits: int not null}
   planes:
     fields: {id: int primary key, edits: int not null}
 operations:
   POST /assign: |
     BEGIN
     UPDATE pilots SET edits = edits + 1 WHERE id = :pilot
     UPDATE planes SET edits = edits + 1 WHERE id = :plane
     COMMIT
   POST /ground: |
     BEGIN
-    UPDATE planes SET edits = edits + 1 WHERE id = :plane
     UPDATE pilots SET edits = edits + 1 WHERE id = :pilot
+    UPDATE planes SET edits = edits + 1 WHERE id = :plane
     COMMIT`,
  },
  "inconsistent-read": {
    level: "med",
    what: "A request shows values that never held together.",
    why: "A page or an export counts one thing twice, or not at all, although the data is right.",
    mend: "Read the values in one statement, or in one transaction at repeatable read.",
    example: `
 entities:
   docks:
     fields: {id: int primary key, free: int not null, used: int not null}
 operations:
   POST /docks/:id/park: |
     UPDATE docks SET free = free - 1, used = used + 1
       WHERE id = :id AND free > 0
     require rows = 1
   GET /docks/:id: |
-    SELECT free FROM docks WHERE id = :id
-    SELECT used FROM docks WHERE id = :id
+    SELECT free, used FROM docks WHERE id = :id
     show "Free" = free
     show "Used" = used`,
  },
  "unchecked-write": {
    level: "high",
    what: "A guarded write matches no row, nobody looks, and the request's other writes or effects stand as if it had.",
    why: "The guard protects one row, and the rest of the work is done regardless.",
    mend: "Check the row count straight after the write.",
    example: `
 entities:
   tours:
     fields: {id: int primary key, places: int not null}
   passes:
     fields: {id: serial primary key, tour: int not null}
 operations:
   POST /tours/:id/join: |
     BEGIN
     UPDATE tours SET places = places - 1 WHERE id = :id AND places > 0
+    require rows = 1
     INSERT INTO passes (tour) VALUES (:id)
     COMMIT`,
  },
  "negative-quantity": {
    level: "high, suspected",
    what: "A balance or a stock is decreased with no guard or CHECK, and a value below zero is committed.",
    why: "Something is handed out that does not exist.",
    mend: "Guard the update, or add a CHECK.",
    example: `
 entities:
   parts:
     fields: {id: int primary key, stock: int not null}
 operations:
   POST /parts/:id/use: |
-    UPDATE parts SET stock = stock - 1 WHERE id = :id
+    UPDATE parts SET stock = stock - 1 WHERE id = :id AND stock > 0
     require rows = 1`,
  },
};
