# The message's id is stored in the transaction that does its work, so a redelivery does nothing.
title: Inbox consumer

schema: |
  CREATE TABLE travellers (id bigint PRIMARY KEY, miles int NOT NULL DEFAULT 0);
  CREATE TABLE inbox (message_id text PRIMARY KEY);

queues:
  flight_flown: { delivery: at-least-once }

operations:
  credit miles:
    trigger: { queue: flight_flown }
    steps: |
      BEGIN
      INSERT INTO inbox (message_id) VALUES (:message_id) ON CONFLICT DO NOTHING
      require rows = 1
      UPDATE travellers SET miles = miles + 500 WHERE id = :traveller_id
      COMMIT
