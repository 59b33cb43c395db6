# The client repeats the request until it gets an answer. The key makes every repeat the same charge.
title: Idempotent payment

entities:
  fines:
    fields:
      id: bigint primary key
      amount: int not null
      status: text not null default 'due'
    lifecycle:
      initial: due
      terminal: [paid, declined]
      transitions: [due -> paying, paying -> paid, paying -> declined]

externals:
  cards.charge: { effect: payment }

operations:
  POST /fines/:id/pay:
    client_retries: true
    steps: |
      UPDATE fines SET status = 'paying' WHERE id = :id AND status IN ('due', 'paying') RETURNING amount
      require rows = 1
      try:
        call cards.charge(:id, :amount) key :id
      catch refused:
        UPDATE fines SET status = 'declined' WHERE id = :id AND status = 'paying'
        reject
      UPDATE fines SET status = 'paid' WHERE id = :id AND status = 'paying'
