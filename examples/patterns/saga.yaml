# A seat is taken, then paid for. A trip that fails or stalls is marked, and a worker undoes both steps.
title: Saga with compensation

entities:
  flights:
    fields:
      id: bigint primary key
      free_seats: int not null check (free_seats >= 0)
  trips:
    fields:
      id: bigserial primary key
      flight_id: bigint not null references flights on delete restrict
      status: text not null default 'reserved'
      deadline: timestamp not null
    lifecycle:
      initial: reserved
      terminal: [ticketed, abandoned]
      transitions: [reserved -> ticketed, reserved -> undoing, undoing -> abandoned]

externals:
  cards.charge: { effect: payment, undo: cards.refund }
  cards.refund: { effect: payment }

operations:
  POST /flights/:flight_id/trips: |
    BEGIN
    UPDATE flights SET free_seats = free_seats - 1 WHERE id = :flight_id AND free_seats > 0
    require rows = 1
    INSERT INTO trips (flight_id, deadline) VALUES (:flight_id, now() + interval '5 minutes') RETURNING id
    COMMIT
    try:
      call cards.charge(:id) key :id
    catch:
      UPDATE trips SET status = 'undoing' WHERE id = :id AND status = 'reserved'
      fail
    UPDATE trips SET status = 'ticketed' WHERE id = :id AND status = 'reserved'
    if rows = 0:
      call cards.refund(:id)
      fail

  undo trips:
    trigger: poll
    singleton: true
    steps: |
      UPDATE trips SET status = 'undoing' WHERE status = 'reserved' AND deadline < now()
      for SELECT id, flight_id FROM trips WHERE status = 'undoing':
        call cards.refund(:id)
        BEGIN
        UPDATE trips SET status = 'abandoned' WHERE id = :id AND status = 'undoing'
        if rows = 1:
          UPDATE flights SET free_seats = free_seats + 1 WHERE id = :flight_id
        COMMIT
