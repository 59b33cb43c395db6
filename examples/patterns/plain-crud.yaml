# Each request is one statement, and the database keeps the rules.
title: Plain CRUD

schema: |
  CREATE TABLE notebooks (id bigserial PRIMARY KEY, name text NOT NULL UNIQUE);
  CREATE TABLE notes (
    id bigserial PRIMARY KEY,
    notebook_id bigint NOT NULL REFERENCES notebooks ON DELETE CASCADE,
    body text NOT NULL,
    version int NOT NULL DEFAULT 0
  );

operations:
  POST /notebooks: |
    INSERT INTO notebooks (name) VALUES (:name) ON CONFLICT DO NOTHING
    require rows = 1

  DELETE /notebooks/:id: |
    DELETE FROM notebooks WHERE id = :id

  POST /notebooks/:id/notes: |
    INSERT INTO notes (notebook_id, body) VALUES (:id, :body)

  GET /notes/:id: |
    SELECT body FROM notes WHERE id = :id
    require rows = 1
    show "Note" = body

  PUT /notes/:id: |
    UPDATE notes SET body = :body, version = version + 1 WHERE id = :id AND version = :version
    require rows = 1

  DELETE /notes/:id: |
    DELETE FROM notes WHERE id = :id
