# A made-up incident. Order 41 was paid and still shows as pending; order 42 is completed and was never shipped.
#   logic-audit investigate examples/incident/evidence.yaml
design: design.yaml
sources:
  main-db: {role: primary}
  read-db: {role: replica, window: 2s, lag_sla: 2s, lag_samples: [200ms, 300ms, 250ms, 400ms, 4500ms]}
  redis: {role: cache, ttl: 5m, fills_from: read-db}
observations:
  - {entity: "orders:41", source: main-db, value: paid, version: 2, written_at: 2026-03-01T10:00:00Z}
  - {entity: "orders:41", source: read-db, value: paid, version: 2, at: 2026-03-01T10:02:00Z}
  - {entity: "orders:41", source: redis, value: pending, version: 1, at: 2026-03-01T10:02:00Z}
  - {entity: "orders:43", source: main-db, value: shipped, version: 3, written_at: 2026-03-01T10:01:59.700Z}
  - {entity: "orders:43", source: read-db, value: paid, version: 2, at: 2026-03-01T10:02:00Z}
records:
  orders:
    - {id: 41, status: paid}
    - {id: 42, status: completed}
    - {id: 43, status: shipped}
  shipments:
    - {id: 7, order_id: 43}
events: events.csv
