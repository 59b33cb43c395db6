import type { Chapter } from "./entry.js";

export const RACE_CONDITION: Chapter<"race-condition"> = {
  "double-spend": {
    level: "critical",
    what: "Two requests pass a check on a quantity and both consume it, where one at a time only one could.",
    why: "A double click is enough, and whoever notices can do it on purpose.",
    mend: "Check and take in one statement, or lock the row first.",
    example: `
 entities:
   passes:
     fields: {id: int primary key, rides: int not null}
 operations:
   POST /passes/:id/ride: |
-    SELECT rides FROM passes WHERE id = :id
-    require rides > 0
-    UPDATE passes SET rides = rides - 1 WHERE id = :id
+    UPDATE passes SET rides = rides - 1 WHERE id = :id AND rides > 0
+    require rows = 1`,
  },
  "check-then-act": {
    level: "high",
    what: "Any other check is stale by the time that it is acted on: write skew, a double booking, a parent deleted meanwhile.",
    why: "Each request obeys the rule, and together they break it.",
    mend: "Lock what was checked, state the rule as a constraint, or run at serializable.",
    example: `
 entities:
   keepers:
     fields: {id: int primary key, on_duty: boolean not null}
 operations:
   POST /keepers/:me/leave: |
-    BEGIN
+    BEGIN ISOLATION LEVEL SERIALIZABLE
     SELECT id FROM keepers WHERE on_duty AND id <> :me
     require rows > 0
     UPDATE keepers SET on_duty = false WHERE id = :me
     COMMIT`,
  },
  "event-reordering": {
    level: "high",
    what: "Messages that are handled out of order leave an outcome that their publish order would not.",
    why: "Most queues keep no order across consumers or retries, so an old value can land last.",
    mend: "Use a queue that is ordered by the row's key, or guard the write with a version.",
    example: `
 entities:
   signs:
     fields: {id: int primary key, notice: text not null}
 queues:
-  notice_changed: {ordered: false}
+  notice_changed: {ordered_by: id}
 operations:
   PUT /signs/:id: |
     publish notice_changed(id = :id, notice = :notice)
   update the sign:
     trigger: {queue: notice_changed}
     steps: UPDATE signs SET notice = :notice WHERE id = :id`,
  },
  "stale-cache": {
    level: "high; low where a ttl ends it",
    what: "A mirror ends up wrong through a race, a fault, or a refill from a replica.",
    why: "A slow reader can put an old value back just after it was invalidated, and nothing removes it again.",
    mend: "Give entries a ttl, or change the copy in the transaction that changes its source.",
    example: `
 entities:
   shelves:
     fields: {id: int primary key, books: int not null}
     mirrors:
       books: SELECT count(*) FROM copies WHERE shelf_id = :id
   copies:
     fields:
       id: serial primary key
       shelf_id: int not null references shelves on delete restrict
 operations:
   POST /shelves/:id/copies: |
+    BEGIN
     INSERT INTO copies (shelf_id) VALUES (:id)
-    SELECT count(*) AS n FROM copies WHERE shelf_id = :id
-    UPDATE shelves SET books = :n WHERE id = :id
+    UPDATE shelves SET books = books + 1 WHERE id = :id
+    COMMIT`,
  },
  "invariant-violation": {
    level: "as declared",
    what: "A query under `invariants` returns a row in some run.",
    why: "It is a rule of your business that the operations do not keep.",
    mend: "Test the rule in the write that can break it, or make it a constraint.",
    example: `
 entities:
   lifts:
     fields: {id: int primary key, riders: int not null}
 invariants:
   no lift is overloaded:
     never: SELECT id FROM lifts WHERE riders > 2
 operations:
   POST /lifts/:id/board: |
-    UPDATE lifts SET riders = riders + 1 WHERE id = :id
+    UPDATE lifts SET riders = riders + 1 WHERE id = :id AND riders < 2
     require rows = 1`,
  },
};
