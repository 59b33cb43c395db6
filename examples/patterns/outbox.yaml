# The message is stored in the transaction that makes it true. A relay sends it, then deletes it.
title: Transactional outbox

schema: |
  CREATE TABLE members (id bigserial PRIMARY KEY, name text NOT NULL);
  CREATE TABLE outbox (id bigserial PRIMARY KEY, member_id bigint NOT NULL REFERENCES members ON DELETE CASCADE);

queues:
  member_joined: { delivery: at-least-once }

operations:
  POST /members: |
    BEGIN
    INSERT INTO members (name) VALUES (:name) RETURNING id
    INSERT INTO outbox (member_id) VALUES (:id)
    COMMIT

  relay:
    trigger: poll
    steps: |
      for SELECT id, member_id FROM outbox ORDER BY id:
        publish member_joined(member_id = :member_id)
        DELETE FROM outbox WHERE id = :id
