database: postgres
entities:
  workshops:
    lines: 13
    fields: {id: int primary key, places_left: int not null}
    fed_by: staff
  bookings:
    lines: 13-14
    fields:
      id: serial primary key
      workshop_id: int not null
      member: int not null
      status: text not null default 'confirmed'
  waiting:
    lines: 14
    fields: {id: serial primary key, workshop_id: int not null, member: int not null}
externals:
  cards.charge: {lines: 21, effect: payment}
  cards.refund: {lines: 29, effect: payment}
unstated:
  place_locked:
    lines: 20-22
    ask: Is the workshop locked from the check for a place until the booking is recorded?
    if_yes: Booking locks the workshop in a transaction, from the checks until the booking is recorded.
    if_no: Booking takes no lock, and its writes are separate.
operations:
  Booking a place:
    lines: 18-24
    client_retries: false
    steps: |
      if place_locked:
        BEGIN   -- L20
        SELECT id AS locked FROM workshops WHERE id = :workshop FOR UPDATE   -- L20
      SELECT id FROM bookings WHERE workshop_id = :workshop AND member = :member AND status = 'confirmed'   -- L24
      require rows = 0   -- L24
      SELECT places_left FROM workshops WHERE id = :workshop   -- L20
      require places_left > 0   -- L20
      call cards.charge(:member, :workshop)   -- L21
      UPDATE workshops SET places_left = places_left - 1 WHERE id = :workshop   -- L21
      INSERT INTO bookings (workshop_id, member) VALUES (:workshop, :member)   -- L21-22
      if place_locked:
        COMMIT   -- L22
  Cancelling:
    lines: 26-29
    client_retries: false
    steps: |
      BEGIN   -- L28
      UPDATE bookings SET status = 'cancelled' WHERE id = :id AND status = 'confirmed' RETURNING workshop_id, member   -- L28-29
      require rows = 1   -- L28-29
      UPDATE workshops SET places_left = places_left + 1 WHERE id = :workshop_id   -- L29
      COMMIT   -- L29
      call cards.refund(:member, :workshop_id)   -- L29
  Joining the waiting list:
    lines: 35
    client_retries: false
    steps: INSERT INTO waiting (workshop_id, member) VALUES (:workshop, :member)
invariants:
  a workshop is never overbooked:
    lines: 16
    says: never have more confirmed bookings than it has places
    never: SELECT id FROM workshops WHERE places_left < 0
scenarios:
  someone who has cancelled can book again:
    lines: 31
    says: can book the same workshop again
    given:
      workshops: [{id: 1, places_left: 0}]
      bookings: [{id: 7, workshop_id: 1, member: 1, status: confirmed}]
    in_turn: true
    requests:
      - Cancelling: {id: 7}
      - Booking a place: {workshop: 1, member: 1}
    expect: [ok, ok]
skipped:
  - {lines: 1-9, why: status and background}
  - {lines: 38-41, why: a rejected design}
pinned: # Written by logic-audit: a hash of each line that was read.
  parts: |
    NUmwA 7bXOX BKgdZ XSuLA D8gZv jWmJn 64owY jy1KW Xb0YZ vLYrP krOkZ ZMYCp YNDJU -7OVI
  text:
    document: |
      2_Cc8 . 36M5x . nmRNi . ryy2_ BFskq 1punK . hk1Jx . Q0zt0 1Uxi9 . QiKHA . 89Xnw .
      WDaXi TxItu P0ELv . uFrYA . TOKf0 . Vwwzh yeFhS . krsXA . Fhgr4 . 6UG3z jYHkv . YRnir
      . cXs9P g1pbO
