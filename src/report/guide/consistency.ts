import type { Chapter } from "./entry.js";

export const CONSISTENCY: Chapter<"consistency"> = {
  "dual-write": {
    level: "high",
    what: "A fault separates a commit from its effect or message, or a consumer runs before the commit that it depends on.",
    why: "No transaction covers both a database and a queue. A crash between them leaves one without the other.",
    mend: "Write the message to an outbox in the same transaction, and relay it.",
    example: `
 entities:
   claims:
     fields: {id: serial primary key, story: text not null}
+  outbox:
+    fields: {claim: int primary key}
 operations:
   POST /claims: |
+    BEGIN
     INSERT INTO claims (story) VALUES (:story) RETURNING id
-    publish claim_filed(id = :id)
+    INSERT INTO outbox (claim) VALUES (:id)
+    COMMIT
+  relay:
+    trigger: poll
+    steps: |
+      for SELECT claim FROM outbox ORDER BY claim:
+        publish claim_filed(id = :claim)
+        DELETE FROM outbox WHERE claim = :claim`,
  },
  "duplicate-effect": {
    level: "high",
    what: "A retry or a redelivery repeats a write or an effect.",
    why: "Clients retry after a timeout and queues deliver twice, so somebody is paid or charged twice.",
    mend: "Send an idempotency key that survives the retry, or record the message in an inbox table.",
    example: `
 externals:
   bank.pay: {effect: payment}
 operations:
   pay the prize:
     trigger: {queue: prize_won}
-    steps: call bank.pay(:winner)
+    steps: call bank.pay(:winner) key :message_id`,
  },
  "stale-read": {
    level: "high",
    what: "A lagging replica hides a write from the request that made it, its consumer or a `read_your_writes` operation; or a stale value from a replica or a cache feeds a write or an effect.",
    why: "A user saves, and sees the old value. Worse, a decision is made from it.",
    mend: "Read from the primary, or use what the write returned.",
    example: `
 entities:
   profiles:
     fields: {id: int primary key, bio: text not null}
 operations:
   PUT /profiles/:id: |
     UPDATE profiles SET bio = :new_bio WHERE id = :id
     require rows = 1
-    replica SELECT bio FROM profiles WHERE id = :id
+    SELECT bio FROM profiles WHERE id = :id
     show "Bio" = bio`,
  },
  "version-regression": {
    level: "high",
    what: "A `monotonic` value goes down, through a late event or a restored checkpoint.",
    why: "Newer data is replaced by older, and whatever compares versions is misled.",
    mend: "Write only when the new value is higher.",
    example: `
 entities:
   cars:
     fields: {id: int primary key, odometer: int not null}
     monotonic: [odometer]
 operations:
   store a reading:
     trigger: {queue: reading_taken}
     steps: |
       UPDATE cars SET odometer = :km
-        WHERE id = :id
+        WHERE id = :id AND odometer < :km`,
  },
  "multiple-writers": {
    level: "high",
    what: "A service writes state that another owns, or two services write state that has no owner.",
    why: "Each skips the other's checks, caches and events, and neither can change the schema.",
    mend: "Name one owner. The others ask it, by a call or through a queue.",
    example: `
 entities:
   rooms:
     owner: front-desk
     fields: {id: int primary key, clean: boolean not null}
 operations:
   POST /rooms/:id/cleaned:
     service: housekeeping
+    steps: publish room_cleaned(id = :id)
+  mark the room clean:
+    service: front-desk
+    trigger: {queue: room_cleaned}
     steps: UPDATE rooms SET clean = true WHERE id = :id`,
  },
};
