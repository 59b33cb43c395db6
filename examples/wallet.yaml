title: Prepaid wallets

schema: |
  CREATE TABLE wallets (
    id bigint PRIMARY KEY,
    balance int NOT NULL CHECK (balance >= 0)
  );

operations:
  POST /wallets/:id/top-up: |
    require :amount > 0
    SELECT balance FROM wallets WHERE id = :id
    require rows = 1
    UPDATE wallets SET balance = :balance + :amount WHERE id = :id

  POST /transfers: |
    require :amount > 0 AND :sender <> :receiver
    BEGIN
    UPDATE wallets SET balance = balance - :amount WHERE id = :sender AND balance >= :amount
    require rows = 1
    UPDATE wallets SET balance = balance + :amount WHERE id = :receiver
    require rows = 1
    COMMIT
