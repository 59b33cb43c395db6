import type { Chapter } from "./entry.js";

export const STATE_MACHINE: Chapter<"state-machine"> = {
  "zombie-state": {
    level: "high",
    what: "A row can reach a state that is not terminal and has no path to one: a dead end or a closed loop.",
    why: "Such rows never finish. They hold on to stock, money or attention until somebody edits the database.",
    mend: "Add a timeout or an administrator's exit. If the state is an end, list it under `terminal`.",
    example: `
 entities:
   parcels:
     lifecycle:
       initial: in_transit
       terminal: [delivered, returned]
       transitions:
         - in_transit -> delivered
         - in_transit -> returned
         - in_transit -> at_customs
+        - at_customs -> delivered
+        - {from: at_customs, to: returned, after: 30d}`,
  },
  "unreachable-state": {
    level: "med",
    what: "No path leads from an initial state to this one.",
    why: "Either a transition was forgotten, or code will be written for a state that no row ever has.",
    mend: "Add the way in, or remove the state.",
    example: `
 entities:
   rentals:
     lifecycle:
       initial: out
       terminal: [returned]
       transitions:
         - out -> returned
+        - {from: out, to: overdue, after: 14d}
         - overdue -> returned`,
  },
  resurrection: {
    level: "high",
    what: "A declared transition leaves a terminal state.",
    why: "Refunds, clean-ups and reports act on a finished row once. When it comes back, all of them are wrong.",
    mend: "Remove the transition and start again with a new row, or stop calling the state terminal.",
    example: `
 entities:
   auctions:
     lifecycle:
       initial: open
       terminal: [sold]
       transitions:
         - {from: open, to: sold, event: close}
-        - {from: sold, to: open, event: late bid}`,
  },
  "implicit-state": {
    level: "med",
    what: "A transition, a step or a second notation uses a state that the list, the enum or the CHECK lacks, or a sentence moves a row to a state that its lifecycle does not show.",
    why: "The database refuses the value, or code that was written from the list does not handle it.",
    mend: "Add the state to every list, or correct its spelling.",
    example: `
 entities:
   scans:
     lifecycle:
-      states: [queued, clean]
+      states: [queued, quarantined, clean]
       initial: queued
       terminal: [clean]
       transitions:
         - queued -> clean
         - queued -> quarantined
         - quarantined -> clean`,
  },
  "missing-initial-state": {
    level: "med",
    what: "Neither the lifecycle, nor the column's default, nor an insert says in which state a row starts.",
    why: "Each piece of code that creates a row chooses for itself, and no state can be checked for a way in.",
    mend: "Name the initial state, and make it the column's default.",
    example: `
 entities:
   quotes:
     lifecycle:
+      initial: offered
       terminal: [accepted, lapsed]
       transitions:
         - offered -> accepted
         - offered -> lapsed`,
  },
  "ambiguous-transition": {
    level: "med",
    what: "One event leaves a state for two targets, and no guards tell them apart.",
    why: "The order of two lines of code decides the outcome.",
    mend: "Add guards of which exactly one holds, or give each outcome its own event.",
    example: `
 entities:
   exams:
     lifecycle:
       initial: sat
       terminal: [passed, failed]
       transitions:
-        - {from: sat, to: passed, event: mark}
-        - {from: sat, to: failed, event: mark}
+        - {from: sat, to: passed, event: mark, guard: score >= 50}
+        - {from: sat, to: failed, event: mark, guard: score < 50}`,
  },
  "missing-transition": {
    level: "med, with a question",
    what: "A side state, such as paused, reaches some terminal state only by going back to where it came from. States that are named for another try (retry, failed, rework) are left out.",
    why: "A user has to resume something only to end it, and resuming may charge them or send mail.",
    mend: "Add the transition. If the detour is meant, list the pair under `forbidden`.",
    example: `
 entities:
   memberships:
     lifecycle:
       initial: active
       terminal: [cancelled]
       transitions:
         - active -> frozen
         - frozen -> active
         - active -> cancelled
+        - frozen -> cancelled`,
  },
  "missing-effect": {
    level: "med",
    what: "An operation makes a transition, and the transition's declared `effects` never follow.",
    why: "The design promises a message or a call that nobody will write.",
    mend: "Make the call in the operation, or through an outbox where it must not be lost.",
    example: `
 entities:
   repairs:
     fields: {id: int primary key, status: text not null}
     lifecycle:
       initial: open
       terminal: [ready]
       transitions:
         - {from: open, to: ready, effects: [sms.send]}
 externals:
   sms.send: {effect: notification, tolerates: [duplicate, loss]}
 operations:
   POST /repairs/:id/finish: |
     UPDATE repairs SET status = 'ready'
       WHERE id = :id AND status = 'open'
     require rows = 1
+    call sms.send(:id)`,
  },
  "unenforced-guard": {
    level: "med, suspected, with a question",
    what: "An operation makes a guarded transition, and tests nothing but the row's key and state.",
    why: "The guard exists only in the document, so any request can get past it.",
    mend: "Put the guard in the update's WHERE clause, and state it as an invariant.",
    example: `
 entities:
   leases:
     fields:
       id: int primary key
       status: text not null
       deposit_paid: boolean not null
     lifecycle:
       initial: draft
       terminal: [active]
       transitions:
         - {from: draft, to: active, guard: the deposit is paid}
 operations:
   POST /leases/:id/activate: |
     UPDATE leases SET status = 'active'
-      WHERE id = :id AND status = 'draft'
+      WHERE id = :id AND status = 'draft' AND deposit_paid
     require rows = 1`,
  },
  "illegal-transition": {
    level: "high",
    what: "One operation, run alone, can commit a change of state that the lifecycle lacks.",
    why: "The lifecycle is then only a drawing: a late or repeated request moves a row anywhere.",
    mend: "Name the states that may be left in the update's WHERE clause, and check the row count.",
    example: `
 entities:
   invites:
     fields: {id: int primary key, status: text not null}
     lifecycle:
       initial: sent
       terminal: [accepted, revoked]
       transitions: [sent -> accepted, sent -> revoked]
 operations:
   POST /invites/:id/accept: |
     UPDATE invites SET status = 'accepted'
-      WHERE id = :id
+      WHERE id = :id AND status = 'sent'
     require rows = 1`,
  },
  "stuck-state": {
    level: "high",
    what: "After a fault, a row stays in a state that only the interrupted operation would have moved on, or a shared lock stays held.",
    why: "Processes die in the middle of their work at every deploy, and nothing picks that work up again.",
    mend: "Give the claim a deadline and add a sweeper, or do the whole of the work in one transaction.",
    example: `
 entities:
   videos:
     fields: {id: int primary key, status: text not null}
     lifecycle:
       initial: uploaded
       terminal: [ready]
       transitions: [uploaded -> encoding, encoding -> ready]
 externals:
   encoder.run: {effect: none}
 operations:
   POST /videos/:id/encode: |
     UPDATE videos SET status = 'encoding'
       WHERE id = :id AND status = 'uploaded'
     require rows = 1
     call encoder.run(:id)
     UPDATE videos SET status = 'ready' WHERE id = :id
+  finish what was left:
+    trigger: poll
+    steps: |
+      for SELECT id FROM videos WHERE status = 'encoding':
+        call encoder.run(:id)
+        UPDATE videos SET status = 'ready' WHERE id = :id`,
  },
};
