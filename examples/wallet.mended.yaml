title: Prepaid wallets

schema: |
  CREATE TABLE wallets (
    id bigint PRIMARY KEY,
    balance int NOT NULL CHECK (balance >= 0)
  );

operations:
  # The database adds, so no other write can come between the read and the write.
  POST /wallets/:id/top-up: |
    require :amount > 0
    UPDATE wallets SET balance = balance + :amount WHERE id = :id
    require rows = 1

  # Both wallets are locked in the order of their ids, so opposite transfers queue up.
  POST /transfers: |
    require :amount > 0 AND :sender <> :receiver
    BEGIN
    SELECT id FROM wallets WHERE id IN (:sender, :receiver) ORDER BY id FOR UPDATE
    require rows = 2
    UPDATE wallets SET balance = balance - :amount WHERE id = :sender AND balance >= :amount
    require rows = 1
    UPDATE wallets SET balance = balance + :amount WHERE id = :receiver
    COMMIT
