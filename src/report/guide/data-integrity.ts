import type { Chapter } from "./entry.js";

export const DATA_INTEGRITY: Chapter<"data-integrity"> = {
  "cascade-bomb": {
    level: "critical, high or med",
    what: "A cascade reaches data with `retention: keep` (critical; suspected where only a name such as payments says so), reaches a table with `size: large` (high), follows three or more references (med), or erases rows that name files in an object store (med, suspected).",
    why: "One short DELETE erases records that had to stay, or locks thousands of rows at once.",
    mend: "Restrict the delete, set the reference to NULL, soft-delete the parent, or clean up in batches.",
    example: `
 entities:
   staff:
     fields: {id: int primary key}
   payslips:
     retention: keep
     fields:
       id: int primary key
-      staff_id: int not null references staff on delete cascade
+      staff_id: int not null references staff on delete restrict`,
  },
  "orphan-records": {
    level: "high; low where no operation deletes the parent",
    what: "A reference has no foreign key, and a parent can be deleted without its children.",
    why: "The children point at nothing: joins drop them, counts include them, and personal data stays behind.",
    mend: "Add a foreign key that says what deletion does.",
    example: `
 entities:
   polls:
     fields: {id: int primary key}
   choices:
     fields:
       id: int primary key
-      poll_id: int not null
-    unenforced_references: {poll_id: polls}
+      poll_id: int not null references polls on delete cascade
 operations:
   DELETE /polls/:id: DELETE FROM polls WHERE id = :id`,
  },
  "missing-delete-policy": {
    level: "low, with a question",
    what: "A relation does not say what deleting the parent does, or nothing says what a soft delete does to live children. Where an operation deletes the parent, each relation is asked about; otherwise each parent, and all diagrams together.",
    why: "The database's default refuses the delete, and a user meets that as an error that nobody planned.",
    mend: "Choose cascade, set null, restrict or a soft delete.",
    example: `
 entities:
   depots:
     fields: {id: int primary key}
   vans:
     fields:
       id: int primary key
-      depot_id: int not null references depots
+      depot_id: int not null references depots on delete restrict`,
  },
  "set-null-conflict": {
    level: "high",
    what: "A foreign key says ON DELETE SET NULL, and its column is NOT NULL.",
    why: "Deleting a parent that has children always fails. MySQL does not even create the key.",
    mend: "Let the column be NULL, or choose another policy.",
    example: `
 entities:
   mentors:
     fields: {id: int primary key}
   interns:
     fields:
       id: int primary key
-      mentor_id: int not null references mentors on delete set null
+      mentor_id: int references mentors on delete set null`,
  },
  "soft-delete-ghost": {
    level: "high",
    what: "A query reads a soft-deleted table and never mentions the mark.",
    why: "Deleted rows show up in lists and totals, or a deleted account can still log in.",
    mend: "Filter by the mark, best in a view or a default scope. Where it is meant, write `-- including deleted`.",
    example: `
 entities:
   notes:
     fields: {id: int primary key, deleted_at: timestamp}
 operations:
   GET /notes/count: |
     SELECT count(*) AS n FROM notes
+      WHERE deleted_at IS NULL
     show "Notes" = n`,
  },
  "soft-delete-unique": {
    level: "med",
    what: "A unique key also covers soft-deleted rows.",
    why: "A name cannot be used again, because of a row that nobody can see.",
    mend: "Make it a partial index over the live rows.",
    example: `
 entities:
   projects:
     fields:
       id: int primary key
       name: text not null
       deleted_at: timestamp
     constraints:
-      - unique (name)
+      - unique (name) where deleted_at is null`,
  },
  "nullable-relation": {
    level: "low",
    what: "An inner join or a step relies on a reference that may be NULL.",
    why: "Rows without a parent vanish from the result, and no error says so.",
    mend: "Use a left join, test for NULL, or make the column NOT NULL.",
    example: `
 entities:
   vets:
     fields: {id: int primary key, name: text not null}
   pets:
     fields:
       id: int primary key
       vet_id: int references vets on delete set null
 operations:
   GET /pets/:id: |
     SELECT v.name FROM pets p
-      JOIN vets v ON v.id = p.vet_id
+      LEFT JOIN vets v ON v.id = p.vet_id
       WHERE p.id = :id
     require rows = 1
     show "Vet" = name`,
  },
  "circular-reference": {
    level: "high where all are NOT NULL and none is deferred; otherwise low",
    what: "References form a cycle. An optional reference to a row's own table, as in a tree, does not count.",
    why: "No row of the cycle can be inserted first, and deleting or restoring has no safe order.",
    mend: "Let one reference be NULL, defer it, or move it out of the cycle.",
    example: `
 entities:
   bands:
     fields:
       id: int primary key
-      leader_id: int not null references players on delete restrict
   players:
     fields:
       id: int primary key
       band_id: int not null references bands on delete restrict
+      is_leader: boolean not null default false
+    constraints:
+      - unique (band_id) where is_leader`,
  },
  "junction-duplicates": {
    level: "high",
    what: "A many-to-many table has no unique key on its pair. With data of its own it is suspected, and only where its name says that it is a link. A table that is named for occurrences (orders, visits, messages) is left out.",
    why: "A retry stores the link twice. Lists then repeat an item, and removing the link may leave one behind.",
    mend: "Add a unique key on the pair, and insert with ON CONFLICT DO NOTHING.",
    example: `
 entities:
   cooks:
     fields: {id: int primary key}
   skills:
     fields: {id: int primary key}
   cook_skills:
     fields:
       cook_id: int not null references cooks on delete cascade
       skill_id: int not null references skills on delete cascade
+    constraints:
+      - primary key (cook_id, skill_id)`,
  },
};
