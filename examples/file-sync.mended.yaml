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
    UNIQUE (account_id, name),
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
    file_id bigint NOT NULL,
    FOREIGN KEY (file_id) REFERENCES files (id) ON DELETE CASCADE
  );

operations:
  POST /accounts/:id/folders: |
    INSERT IGNORE INTO folders (account_id, name) VALUES (:id, :name)
    require rows = 1

  POST /folders/:id/files: |
    require :bytes > 0
    BEGIN
    SELECT account_id FROM folders WHERE id = :id
    require rows = 1
    UPDATE accounts SET free_bytes = free_bytes - :bytes WHERE id = :account_id AND free_bytes >= :bytes
    require rows = 1
    INSERT INTO files (folder_id, bytes, content_hash) VALUES (:id, :bytes, :content_hash)
    COMMIT

  # The client names the revision that it edited, and is turned away if another device was first.
  PUT /files/:id: |
    UPDATE files SET content_hash = :content_hash, revision = revision + 1
      WHERE id = :id AND revision = :base_revision
    require rows = 1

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
