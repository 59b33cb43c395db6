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
  # The counter gets its lifetime in the script that makes it.
  POST /queue: |
    atomic:
      redis count = INCR tries:{buyer}
      if count = 1:
        redis EXPIRE tries:{buyer} 60
    require count <= 5

  # One command takes the seat. The token tells this hold from any later one, also of the same buyer.
  POST /seats/:seat/hold: |
    let token = uuid()
    redis taken = SET hold:{seat} {token} NX EX 900
    require taken IS NOT NULL
    publish hold_is_over(seat = :seat, token = token) after 10m
    show "Token" = token

  DELETE /seats/:seat/hold: |
    atomic:
      redis holder = GET hold:{seat}
      if holder = :token:
        redis DEL hold:{seat}

  # A hold can end at any moment, so the primary key has the last word.
  POST /seats/:seat/buy: |
    redis holder = GET hold:{seat}
    require holder = :token
    INSERT INTO tickets (seat, buyer) VALUES (:seat, :buyer) ON CONFLICT DO NOTHING
    require rows = 1

  free the seat:
    trigger: { queue: hold_is_over }
    steps: |
      atomic:
        redis holder = GET hold:{seat}
        if holder = :token:
          redis DEL hold:{seat}
