# What a running system was seen to hold. Replace the examples, remove what you lack, then run:
#   logic-audit investigate evidence.yaml

# design: design.yaml       # its lifecycles and invariants are checked against the events and records

sources:                    # role: primary, replica, cache, service, worker or checkpoint
  main-db:
    role: primary
    # url_env: DATABASE_URL # the variable that holds its address, for --live
  read-db:
    role: replica
    window: 2s              # how long after a write it may be behind
    lag_sla: 2s
    lag_samples: [300ms, 450ms, 380ms]
  redis:
    role: cache
    ttl: 5m
    fills_from: read-db

observations:               # one entity as each source held it; version, at and written_at are optional
  - {entity: "customers:7:phone", source: main-db, value: "555-0102", version: 14, written_at: 2026-03-01T10:00:00Z}
  - {entity: "customers:7:phone", source: read-db, value: "555-0102", version: 14, at: 2026-03-01T10:00:05Z}
  - {entity: "customers:7:phone", source: redis, value: "555-0101", version: 13, at: 2026-03-01T10:00:05Z}
  # With --live, a SELECT or a Redis key takes the place of a value:
  # - {entity: "customers:8:phone", source: main-db, query: "SELECT phone, version FROM customers WHERE id = 8"}

# records:                  # rows as seen, by table; [] says that a table has no rows
#   orders: [{id: 41, status: completed}]
#   shipments: []

events:                     # or a file of JSON Lines or CSV: `events: events.csv`
  - event_id: e14
    entity: "customers:7:phone"
    operation: update
    worker_id: api-1
    previous_version: 13
    new_version: 14
    previous_value: "555-0101"
    new_value: "555-0102"
    result: success
    published_at: 2026-03-01T10:00:00Z
    consumed_at: 2026-03-01T10:00:00.200Z
