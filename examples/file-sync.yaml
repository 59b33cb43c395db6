title: File sync
database: mysql

schema: |
  CREATE TABLE accounts (
    id bigint PRIMARY KEY,
    free_bytes bigint NOT NULL
  );
  CREATE TABLE folders (
    id bigint AUTO_INCREMENT PRIMARY KEY,
    account_id bigint NOT NULL,
    name varchar(255) NOT NULL,
    FOREIGN KEY (account_id) REFERENCES accounts (id) ON DELETE RESTRICT
  );
  CREATE TABLE files (
    id bigint AUTO_INCREMENT PRIMARY KEY,
    folder_id bigint NOT NULL,
    bytes bigint NOT NULL,
    content_hash varchar(64) NOT NULL,
    revision int NOT NULL DEFAULT 1,
    FOREIGN KEY (folder_id) REFERENCES folders (id) ON DELETE RESTRICT
  );
  CREATE TABLE links (
    token varchar(36) PRIMARY KEY,
    file_id bigint NOT NULL
  );

entities:
  links:
    unenforced_references:
      file_id: files

operations:
  POST /accounts/:id/folders: |
    SELECT id FROM folders WHERE account_id = :id AND name = :name
    require rows = 0
    INSERT INTO folders (account_id, name) VALUES (:id, :name)

  POST /folders/:id/files: |
    require :bytes > 0
    SELECT account_id FROM folders WHERE id = :id
    require rows = 1
    UPDATE accounts SET free_bytes = free_bytes - :bytes WHERE id = :account_id AND free_bytes >= :bytes
    require rows = 1
    INSERT INTO files (folder_id, bytes, content_hash) VALUES (:id, :bytes, :content_hash)

  # The client names the revision that it edited, and is turned away if another device was first.
  PUT /files/:id: |
    SELECT revision FROM files WHERE id = :id
    require revision = :base_revision
    UPDATE files SET content_hash = :content_hash, revision = :base_revision + 1 WHERE id = :id

  DELETE /files/:id: |
    BEGIN
    SELECT folder_id, bytes FROM files WHERE id = :id FOR UPDATE
    require rows = 1
    SELECT account_id FROM folders WHERE id = :folder_id
    DELETE FROM files WHERE id = :id
    UPDATE accounts SET free_bytes = free_bytes + :bytes WHERE id = :account_id
    COMMIT

  GET /files/:id: |
    SELECT content_hash, revision FROM files WHERE id = :id
    require rows = 1
    show "Content" = content_hash
    show "Revision" = revision

  POST /files/:id/links: |
    INSERT INTO links (token, file_id) VALUES (uuid(), :id)

  DELETE /links/:token: |
    DELETE FROM links WHERE token = :token

  GET /accounts/:id: |
    SELECT free_bytes FROM accounts WHERE id = :id
    require rows = 1
    show "Free space" = free_bytes
