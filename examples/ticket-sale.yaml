title: Ticket sale with holds in Redis

schema: |
  CREATE TABLE tickets (
    seat int PRIMARY KEY,
    buyer text NOT NULL
  );

resources:
  hold: { in: cache, ephemeral: true }
  tries: { in: cache, ephemeral: true }

queues:
  hold_is_over: {}

operations:
  # At most five tries a minute for each buyer.
  POST /queue: |
    redis count = INCR tries:{buyer}
    if count = 1:
      redis EXPIRE tries:{buyer} 60
    require count <= 5

  # A seat is held for ten minutes. The message frees it on time, and the lifetime is there in case that is lost.
  POST /seats/:seat/hold: |
    redis holder = GET hold:{seat}
    require holder IS NULL
    redis SET hold:{seat} {buyer} EX 900
    publish hold_is_over(seat = :seat) after 10m

  DELETE /seats/:seat/hold: |
    redis DEL hold:{seat}

  POST /seats/:seat/buy: |
    redis holder = GET hold:{seat}
    require holder = :buyer
    INSERT INTO tickets (seat, buyer) VALUES (:seat, :buyer) ON CONFLICT DO NOTHING
    require rows = 1

  free the seat:
    trigger: { queue: hold_is_over }
    steps: |
      redis DEL hold:{seat}
